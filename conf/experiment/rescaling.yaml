# @package _global_
# plylab run rescaling
description: Does the scale of an evaluator matter, or only its order?
studies:
  rescaling:
    description: A node's value and its cube, on the same trees, with and without dice.
    kind: search
    claims: rescaling
    game: {name: uniform, branching: 3, outcomes: [null, 2, 4, 8]}
    agent: {algorithm: minimax, depth: [2, 3, 4], evaluator: [node_value, cubed]}
    repeats: 300
