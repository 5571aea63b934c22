"""Trials run here, in this process or on Ray."""
