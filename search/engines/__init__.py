"""Other programs play through UCI or GTP."""
