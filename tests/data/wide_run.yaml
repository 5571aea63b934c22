description: Every algorithm, technique, game and kind of study, under depth and node limits.
guard: {nodes: 3000000}
studies:
  algorithms:
    kind: search
    game: [uniform, {name: uniform, order: [best, worst], height: 7}, incremental, pgame, tree, tictactoe, mnk, isolation, isolation_5x5, connect4, {name: isolation, rows: 9, cols: 11}]
    agent: {algorithm: [minimax, alphabeta, pvs, mtdf], depth: [2, 5], nodes: [null, 700], ties: [first, random], utility: [distance, flat]}
    opening_plies: 1
    repeats: 2
  others:
    kind: search
    game: [{name: uniform, height: 6}, {name: incremental, height: 9}, pgame, tree, tictactoe, mnk, isolation_5x5, {name: connect4, rows: 4, cols: 5}]
    agent: [{algorithm: solve, utility: [distance, flat], ordering: [null, evaluator], nodes: [null, 300]}, {algorithm: mcts, nodes: 800, depth: [null, 3], exploration: [0.5, 2]}, random]
    opening_plies: 1
    judge: true
    repeats: 3
  techniques:
    kind: search
    game: [isolation, connect4, incremental]
    agent:
      - {algorithm: [alphabeta, pvs, mtdf, minimax], depth: 5, deepening: [false, true], ordering: [none, previous, table, killers, evaluator, history, static, shuffled, full], table_mb: [0, 0.01]}
      - {depth: 6, deepening: true, aspiration: [0, 1], quiescence: [0, 2], settle: [null, 2], extra_depth: [0, 2], algorithm: [alphabeta, minimax, pvs]}
      - {nodes: 3000, overtime: 2}
    opening_plies: 4
    repeats: 2
  evaluators:
    kind: search
    game: isolation
    agent: {depth: 5, algorithm: [minimax, alphabeta], evaluator: [improved, open, aggressive, center, zero, "plugins.py:improved", "plugins.py:idiomatic", "plugins.py:with_text"], params: {weight: [1, 2.5]}}
    positions: {starts.txt: [d4c3, a1g7b3]}
  plugin_games:
    kind: search
    game: ["plugins.py:Nim", "plugins.py:WordyNim", "plugins.py:HookedNim"]
    agent: [{depth: 4, quiescence: [0, 1], ordering: [none, full]}, {algorithm: solve}, {algorithm: mcts, nodes: 200}]
    opening_plies: 1
    repeats: 2
  spiel:
    kind: search
    game: {name: openspiel, spec: [chess, mancala, dots_and_boxes, othello]}
    agent: [{algorithm: [minimax, alphabeta, pvs, mtdf], depth: 2, quiescence: [0, 2], ordering: [none, full]}, {algorithm: mcts, nodes: 300}]
    opening_plies: 6
    repeats: 2
  matches:
    kind: match
    game: [tictactoe, mnk, isolation_5x5, {name: connect4, rows: 4, cols: 5}, {name: incremental, height: 8}, pgame]
    agent: [{depth: [1, 3], ties: [first, random]}, {nodes: 150, algorithm: [pvs, mcts]}, {algorithm: solve}, random]
    opponent: [greedy, random]
    judge: true
    pairs: 6
  wide_boards:
    kind: match
    game: [{name: connect4, cols: 11}, {name: isolation, rows: 4, cols: 11}, {name: mnk, rows: 11, cols: 3}]
    agent: {depth: 2}
    opponent: random
    pairs: 4
  guarded:
    kind: match
    game: isolation
    agent: {depth: 1}
    guard: {nodes: 500}
    pairs: 2
  plugin_matches:
    kind: match
    game: ["plugins.py:Nim", "plugins.py:WordyNim", {name: openspiel, spec: dots_and_boxes}]
    agent: {depth: 3}
    opponent: random
    opening_plies: 1
    pairs: 4
  league:
    kind: tournament
    game: [isolation_5x5, isolation]
    agent: {depth: 3}
    agents: {random: random, plain: {}, deep: {depth: [4, 6]}, mine: {evaluator: "plugins.py:improved"}}
    baseline: plain
    pairs: 20
  gauntlet:
    kind: tournament
    game: isolation_5x5
    agents: {a: {depth: 1}, b: {depth: 5}, c: random}
    gauntlet: b
    sprt: {elo1: 60}
    pairs: 300
  sequential:
    kind: match
    game: isolation_5x5
    agent: {depth: [1, 6]}
    opponent: {depth: 3}
    sprt: {elo1: 50}
    pairs: 2000
