name: counts
description: ''
studies:
  counts:
    kind: search
    game: {name: isolation, rows: 7, cols: 7}
    agent:
    - algorithm: alphabeta
      depth: null
      nodes: 200
      time_ms: null
      deepening: null
      clock: cpu
      evaluator: null
      utility: distance
      ties: first
      ordering: [evaluator, static]
      table_mb: null
      aspiration: 0.0
      quiescence: 0
      settle: null
      extra_depth: 0
      overtime: 1.0
      game_time_ms: null
      schedule: even
      exploration: 1.4142135623730951
    - {algorithm: alphabeta, depth: 3, nodes: null, time_ms: null, deepening: null, clock: cpu, evaluator: null,
      utility: distance, ties: first, ordering: evaluator, table_mb: null, aspiration: 0.0, quiescence: 0,
      settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even, exploration: 1.4142135623730951}
    - {algorithm: 'sorter.py:sorting', depth: 3, nodes: null, time_ms: null, deepening: null, clock: cpu,
      evaluator: null, utility: distance, ties: first, ordering: null, table_mb: null, aspiration: 0.0,
      quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even,
      exploration: 1.4142135623730951}
    opening_plies: 2
    repeats: 4
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
plugins: {sorter.py: plugins/4367f4e0e2af/sorter.py}
