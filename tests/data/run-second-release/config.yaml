name: second-release
description: A small run of the second release, kept as it was written.
studies:
  classics:
    kind: search
    game:
    - {name: chess, draws: true}
    - {name: othello, rows: 8, cols: 8, margin: false}
    - {name: go, size: 5, komi: 7.5}
    agent:
      algorithm: alphabeta
      depth: [1, 2]
      nodes: null
      time_ms: null
      deepening: null
      clock: cpu
      evaluator: null
      utility: distance
      ties: first
      ordering: full
      table_mb: null
      aspiration: 0.0
      quiescence: 0
      settle: null
      extra_depth: 0
      overtime: 1.0
      game_time_ms: null
      schedule: even
      exploration: 1.4142135623730951
    opening_plies: 4
    repeats: 2
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
  chess:
    kind: match
    game: {name: chess, draws: true}
    agent: {algorithm: alphabeta, depth: 2, nodes: null, time_ms: null, deepening: null, clock: cpu, evaluator: null,
      utility: distance, ties: random, ordering: full, table_mb: null, aspiration: 0.0, quiescence: 0,
      settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even, exploration: 1.4142135623730951}
    opponent: {algorithm: random, depth: null, nodes: null, time_ms: null, deepening: null, clock: cpu,
      evaluator: null, utility: distance, ties: random, ordering: null, table_mb: null, aspiration: 0.0,
      quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even,
      exploration: 1.4142135623730951}
    opening_plies: 2
    pairs: 2
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
    adjudicate.plies: 12
  count:
    kind: search
    game:
      name: uniform
      branching: [2, 3]
      height: null
      order: random
    agent:
      algorithm: minimax
      depth: [3, 2]
      nodes: null
      time_ms: null
      deepening: null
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
      exploration: [1, 2]
    opening_plies: 0
    repeats: 1
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
    zip: [game.branching, agent.depth]
    plot: {x: agent.depth, y: leaves}
  own:
    kind: match
    game: {name: isolation, rows: 5, cols: 5}
    agent:
      algorithm: own_code.py:textbook
      depth: [2, 3]
      nodes: null
      time_ms: null
      deepening: null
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
    opponent: {algorithm: alphabeta, depth: '${add:${agent.depth},-1}', nodes: null, time_ms: null, deepening: null,
      clock: cpu, evaluator: null, utility: distance, ties: first, ordering: null, table_mb: null, aspiration: 0.0,
      quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even,
      exploration: 1.4142135623730951}
    opening_plies: 0
    pairs: 3
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
  league:
    kind: tournament
    game: {name: isolation, rows: 5, cols: 5}
    agent: {algorithm: alphabeta, depth: null, nodes: null, time_ms: null, deepening: null, clock: null,
      evaluator: null, utility: distance, ties: random, ordering: null, table_mb: null, aspiration: 0.0,
      quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even,
      exploration: 1.4142135623730951}
    agents:
      sampler: {player: 'own_code.py:Sampler'}
      cheat: {player: 'own_code.py:Cheat'}
      plain: {depth: 2}
    gauntlet: null
    baseline: null
    opening_plies: 2
    pairs: 2
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
  test:
    kind: match
    game: {name: isolation, rows: 5, cols: 5}
    agent: {algorithm: alphabeta, depth: 5, nodes: null, time_ms: null, deepening: null, clock: cpu, evaluator: null,
      utility: distance, ties: random, ordering: null, table_mb: null, aspiration: 0.0, quiescence: 0,
      settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even, exploration: 1.4142135623730951}
    opponent: {algorithm: random, depth: null, nodes: null, time_ms: null, deepening: null, clock: cpu,
      evaluator: null, utility: distance, ties: random, ordering: null, table_mb: null, aspiration: 0.0,
      quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even,
      exploration: 1.4142135623730951}
    sprt: {elo0: 0.0, elo1: 200.0, alpha: 0.05, beta: 0.05}
    opening_plies: 2
    pairs: 40
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
  weights:
    kind: tune
    game: {name: isolation, rows: 5, cols: 5}
    agent:
      algorithm: alphabeta
      depth: 2
      nodes: null
      time_ms: null
      deepening: null
      clock: cpu
      evaluator: own_code.py:chase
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
      params: {weight: 'interval(0.0,3.0)'}
    opponent: {algorithm: alphabeta, depth: 2, nodes: null, time_ms: null, deepening: null, clock: cpu,
      evaluator: null, utility: distance, ties: random, ordering: null, table_mb: null, aspiration: 0.0,
      quiescence: 0, settle: null, extra_depth: 0, overtime: 1.0, game_time_ms: null, schedule: even,
      exploration: 1.4142135623730951}
    opening_plies: 4
    pairs: 2
    candidates: 3
    validation_pairs: 4
    seed: 0
    judge: false
    guard: {nodes: 1000000000}
plugins: {own_code.py: plugins/40f2a62c99f8/own_code.py}
hypotheses:
  exact: {study: count, measure: leaves, equals: game_branching ** agent_depth}
  deeper: {study: classics, measure: nodes, rises_with: agent.depth}
