"""Compute intervals, ratings and sequential tests."""
