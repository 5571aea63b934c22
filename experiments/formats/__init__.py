"""The formats of files of positions and games, each with its reader beside its writer."""
