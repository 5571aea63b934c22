name: format-1
description: A small run, kept as it was written.
studies:
  cost:
    kind: search
    game: {name: uniform, branching: 3, height: null, order: random}
    agent:
      algorithm: [minimax, alphabeta]
      depth: [1, 2, 3]
      nodes: null
      time_ms: null
      deepening: [false, true]
      clock: cpu
      evaluator: null
      utility: distance
      ties: first
      ordering: null
      table_mb: null
      aspiration: 0.0
      quiescence: 0
      settle: null
      extra_depth: 0
      overtime: 1.0
      game_time_ms: null
      schedule: even
      exploration: 1.4142135623730951
    opening_plies: 0
    repeats: 1
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
  play:
    kind: match
    game: {name: isolation, rows: 5, cols: 5}
    agent: {algorithm: alphabeta, depth: null, nodes: null, time_ms: 0.05, deepening: null, clock: cpu,
      evaluator: 'my_eval.py:score', utility: distance, ties: random, ordering: null, table_mb: null,
      aspiration: 0.0, quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null,
      schedule: even, exploration: 1.4142135623730951}
    opponent: {algorithm: alphabeta, depth: 2, nodes: null, time_ms: null, deepening: null, clock: cpu,
      evaluator: null, utility: distance, ties: random, ordering: null, table_mb: null, aspiration: 0.0,
      quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even,
      exploration: 1.4142135623730951}
    opening_plies: 2
    pairs: 3
    seed: 0
    judge: true
    guard: {nodes: 1000000000}
plugins: {my_eval.py: plugins/328e217a67b2/my_eval.py}
