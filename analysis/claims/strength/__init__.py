"""These claims say how well a search plays."""
