"""The claims on how many nodes a search visits."""
