# @package _global_
# plylab run depth_wins
description: What does each further ply buy?
studies:
  depth_on_trees:
    description: Each depth against depth 4, on incremental trees.
    kind: match
    claims: depth_wins
    game: {name: incremental, branching: [2, 4, 8]}
    agent: {depth: "range(1,8)"}
    opponent: {depth: 4}
    pairs: 600

  depth_on_isolation:
    description: Each depth against depth 4.
    kind: match
    claims: depth_wins
    game: [isolation_5x5, isolation]
    agent: {depth: "range(1,11)"}
    opponent: {depth: 4}
    pairs: 600
