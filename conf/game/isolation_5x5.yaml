# Isolation, small enough to solve
name: isolation
rows: 5
cols: 5
