"""Hydra configs: defaults, presets and experiments. No logic."""
