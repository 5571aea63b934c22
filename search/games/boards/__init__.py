"""Each board game is one module: its rules, its evaluators and its builder."""
