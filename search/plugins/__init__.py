"""The user's own games and evaluators, named as `FILE.py:name`."""
