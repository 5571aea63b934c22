"""Hydra turns the user's files, and plylab's own, into one config here."""
