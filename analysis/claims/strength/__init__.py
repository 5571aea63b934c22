"""The claims on how well a search plays."""
