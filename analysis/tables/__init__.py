"""These modules summarise a run's rows as tables."""
