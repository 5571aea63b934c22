"""A figure is described as data first, and then drawn with Matplotlib."""
