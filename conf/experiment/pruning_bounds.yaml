# @package _global_
# plylab run pruning_bounds
description: How much does alpha-beta prune, in the best, a random and the worst order?
studies:
  built_orders:
    description: Uniform trees built so that the best move is always first, or nothing can be pruned.
    kind: search
    claims: pruning_bounds
    game: {name: uniform, branching: [2, 3, 4, 6, 8, 10], order: [best, worst]}
    agent: {algorithm: alphabeta, depth: "range(1,9)"}
    repeats: 3

  random_order:
    description: Uniform trees with independent leaves.
    kind: search
    claims: pruning_bounds
    game: {name: uniform, branching: [2, 3, 4, 6, 8, 10]}
    agent: {algorithm: alphabeta, depth: "range(1,9)"}
    repeats: 400
