"""These modules compute intervals, ratings and sequential tests."""
