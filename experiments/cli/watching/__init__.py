"""These commands show one search or one game."""
