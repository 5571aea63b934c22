"""The built-in games. Each module holds one game's rules, its evaluators and its builder."""
