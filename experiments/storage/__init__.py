"""Write a run folder, and decide whether a run may resume in it."""
