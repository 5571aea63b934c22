# @package _global_
# plylab run time_beats_fixed_depth
description: For the same cost a game, is a time limit better than a fixed depth?
studies:
  time_against_depth:
    description: >-
      Isolation's branching falls as the board fills, which is what a time limit can use. The
      limits run from well under the opponent's cost to well over it.
    kind: match
    claims: time_beats_fixed_depth
    game: isolation
    agent:
      - {time_ms: [0.0625, 0.125, 0.25, 0.5, 1]}
      - {nodes: [8000, 16000, 32000, 64000]}
    opponent: {depth: 12}
    pairs: 1000

  time_against_depth_on_trees:
    description: A control, whose branching never changes.
    kind: match
    claims: time_beats_fixed_depth
    game: {name: incremental, branching: 4}
    agent: {nodes: [2000, 4000, 8000, 16000]}
    opponent: {depth: 8}
    pairs: 1000

  schedules:
    description: A clock for the whole game, against the same time for every move.
    kind: match
    claims: time_beats_fixed_depth
    game: isolation
    agent: {game_time_ms: [2, 4, 8], schedule: [early, middle, late]}
    opponent: {time_ms: 0.25}
    pairs: 600
