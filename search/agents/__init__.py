"""An agent's settings become a player here: a search, a user's class or an engine."""
