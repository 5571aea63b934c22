"""Define the format of a run folder, and read it."""
