name: third
description: ''
studies:
  passes:
    kind: search
    game: {name: uniform, branching: 3, height: null, order: random}
    agent:
      algorithm: minimax
      depth: [3, 4]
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
    repeats: 2
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
  play:
    kind: match
    game: {name: incremental, branching: 3, height: 6}
    agent:
      algorithm: minimax
      depth: [1, 3]
      nodes: null
      time_ms: null
      deepening: true
      clock: cpu
      evaluator: null
      utility: distance
      ties: random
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
    opponent: {algorithm: alphabeta, depth: 2, nodes: null, time_ms: null, deepening: null, clock: cpu,
      evaluator: 'weighted.py:score', utility: distance, ties: random, ordering: null, table_mb: null,
      aspiration: 0.0, quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null,
      schedule: even, exploration: 1.4142135623730951}
    opening_plies: 2
    pairs: 6
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
plugins: {weighted.py: plugins/35cf9f21f3d8/weighted.py}
hypotheses:
  exact:
    study: passes
    measure: leaves
    equals: 3 ** agent_depth
    where: {agent.deepening: false}
