"""The commands that show one search or one game."""
