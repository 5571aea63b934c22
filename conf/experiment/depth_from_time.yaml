# @package _global_
# plylab run depth_from_time
description: How deep does a search get in a given time?
studies:
  rate_of_2: &calibration
    description: Fixed-depth searches of a million nodes or more, which measure the rate.
    kind: search
    claims: depth_from_time
    game: {name: uniform, branching: 2}
    agent: {algorithm: minimax, depth: 20}
    repeats: 60
  rate_of_4:
    <<: *calibration
    game: {name: uniform, branching: 4}
    agent: {algorithm: minimax, depth: 10}
  rate_of_8:
    <<: *calibration
    game: {name: uniform, branching: 8}
    agent: {algorithm: minimax, depth: 7}
  rate_of_35:
    <<: *calibration
    game: {name: uniform, branching: 35}
    agent: {algorithm: minimax, depth: 4}

  depths_reached:
    description: Deepening against the clock.
    kind: search
    claims: depth_from_time
    game: {name: uniform, branching: [2, 4, 8, 35]}
    agent:
      algorithm: [minimax, alphabeta]
      time_ms: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100]
    repeats: 40
