"""This package holds the contract that a game meets, and the built-in games."""
