"""Put a study's findings into words and figures."""
