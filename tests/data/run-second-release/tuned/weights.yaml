# The winner of weights, among 3 candidates.
depth: 2
evaluator: ../plugins/40f2a62c99f8/own_code.py:chase
params:
  weight: 2.3011
ties: random
