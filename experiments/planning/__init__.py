"""A frozen study becomes a stream of trials here."""
