"""Synthetic trees, which let an experiment choose its branching factor."""
