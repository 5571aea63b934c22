"""Plug-ins are the user's own games and evaluators, named as `FILE.py:name`."""
