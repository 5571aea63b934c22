"""These modules define the format of a run folder, and read it."""
