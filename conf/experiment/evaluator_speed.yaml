# @package _global_
# plylab run evaluator_speed
description: How much depth is a better evaluator worth?
studies:
  costly_against_noisy:
    description: An exact running sum of rising cost against a cheap and noisy one, at equal time.
    kind: match
    claims: evaluator_speed
    game: {name: incremental, branching: 4}
    agent: {time_ms: 0.25, params: {cost: [0, 4, 16, 64, 256, 1024]}}
    opponent: {time_ms: 0.25, params: {noise: [0.125, 0.5, 1, 2]}}
    pairs: 1200
