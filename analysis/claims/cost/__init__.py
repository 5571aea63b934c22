"""These claims say how many nodes a search visits."""
