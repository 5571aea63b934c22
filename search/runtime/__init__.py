"""Count a running search and hold it to its limits."""
