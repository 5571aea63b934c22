"""Turn axes, references, `zip` and `sample` into the points of a grid."""
