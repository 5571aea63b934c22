"""Compile a user's functions so that they compute what Python would, or else refuse."""
