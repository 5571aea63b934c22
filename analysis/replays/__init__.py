"""Turn a game into a record that the terminal and the viewer can show."""
