"""Turn the points of a grid into checked, frozen studies."""
