# The move that the evaluator likes best
depth: 1
