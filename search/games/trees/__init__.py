"""These synthetic trees let an experiment choose its branching factor."""
