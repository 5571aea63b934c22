"""A user's own algorithm is a recursive function, whose calls plylab counts and limits."""
