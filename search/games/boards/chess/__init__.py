"""Chess: its geometry, its moves, its rules, its evaluators and its notation."""
