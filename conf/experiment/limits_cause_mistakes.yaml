# @package _global_
# plylab run limits_cause_mistakes
description: Under which limits do mistakes begin?
studies:
  mistakes_in_tictactoe:
    description: Each move is judged against the solved game.
    kind: search
    claims: limits_cause_mistakes
    game: tictactoe
    agent:
      - &unlimited {ties: random}
      - {<<: *unlimited, depth: "range(1,7)"}
      - {<<: *unlimited, nodes: [3, 10, 30, 100, 300, 1000, 3000]}
      - {<<: *unlimited, time_ms: [0.008, 0.012, 0.016, 0.024, 0.032]}
    judge: true
    opening_plies: [2, 3, 4]
    repeats: 250

  mistakes_in_isolation:
    description: The same.
    kind: search
    claims: limits_cause_mistakes
    game: isolation_5x5
    agent:
      - *unlimited
      - {<<: *unlimited, depth: "range(1,18,2)"}
      - {<<: *unlimited, nodes: [3, 10, 30, 100, 300, 1000, 3000, 10000, 30000]}
      - {<<: *unlimited, time_ms: [0.008, 0.016, 0.032, 0.064, 0.128, 0.256, 0.512]}
    judge: true
    opening_plies: [2, 3, 4, 5]
    repeats: 400
