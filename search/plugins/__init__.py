"""Plug-ins are the user's own games, evaluators, algorithms and players: `FILE.py:name`."""
