# @package _global_
# plylab run time_wins
description: What does each doubling of time buy?
studies:
  doubling_time:
    description: Each time limit against an eighth of a millisecond.
    kind: match
    claims: time_wins
    game: [{name: incremental, branching: 4}, isolation]
    agent: {time_ms: [0.015625, 0.03125, 0.0625, 0.125, 0.25, 0.5, 1, 2]}
    opponent: {time_ms: 0.125}
    pairs: 600
