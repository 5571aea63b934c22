"""The contract that a game meets, and the built-in games."""
