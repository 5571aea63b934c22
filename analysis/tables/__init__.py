"""Summarise a run's rows as tables."""
