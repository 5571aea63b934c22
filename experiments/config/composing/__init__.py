"""Turn files and overrides into one tree of values, by Hydra's rules."""
