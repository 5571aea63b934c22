"""A user's own algorithm is any function that searches. plylab counts, limits and aids it."""
