description: All that the second release added, under depth and node limits.
guard: {nodes: 3000000}
studies:
  classics:
    kind: search
    game: [chess, othello, {name: go, size: 5}]
    agent:
      - {depth: [1, 3], ordering: [none, full], table_mb: [0, 1], quiescence: [0, 4]}
      - {algorithm: mcts, nodes: 2000}
    opening_plies: 6
    repeats: 3
  suite:
    kind: search
    game: chess
    agent: {depth: [1, 3]}
    positions:
      mates: ["6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1; bm a1a8", "e2e4 e7e5 d1h5 b8c6 f1c4 g8f6; bm h5f7"]
  classic_matches:
    kind: match
    game: [chess, othello, {name: go, size: 5}]
    agent: {depth: 2, ordering: full}
    opponent: [{depth: 1, ordering: static}, random]
    opening_plies: 4
    adjudicate: {plies: [null, 30]}
    pairs: 3
  balanced:
    kind: match
    game: chess
    agent: {depth: 2, ordering: full}
    opponent: {depth: 1, ordering: full}
    opening_plies: 4
    opening_balance: 60
    adjudicate: {lead: 400, plies: 80}
    pairs: 4
  own_algorithms:
    kind: search
    game: isolation_5x5
    agent:
      - {algorithm: ["own_code.py:textbook", "own_code.py:no_window"], depth: [2, 5], nodes: [null, 200], ties: [first, random]}
      - {algorithm: "own_code.py:reducing", depth: 6, options: {reduction: [1, 2]}}
    opening_plies: 2
    repeats: 5
  own_matches:
    kind: match
    game: isolation_5x5
    agent: {algorithm: "own_code.py:reducing", nodes: 300}
    opponent: {depth: 2, evaluator: random}
    pairs: 6
  players:
    kind: tournament
    game: isolation_5x5
    agents:
      sampler: {player: "own_code.py:Sampler", options: {tries: [1, 4]}}
      cheat: {player: "own_code.py:Cheat"}
      plain: {depth: 2}
    baseline: plain
    pairs: 4
  book:
    kind: match
    game: connect4
    agent: {depth: 3, ties: first}
    opponent: {depth: 2, ties: first}
    positions: {openings: ["44", "43", "34", "11", "47", "4453"]}
    shuffle_positions: [false, true]
    seed: [0, 1]
    pairs: 4
  linked:
    kind: match
    game: isolation_5x5
    agent: {nodes: "${mul:${depth},40}", evaluator: [open, improved]}
    depth: [2, 3]
    opponent: {depth: "${add:${depth},-1}"}
    zip: [depth, agent.evaluator, pairs]
    pairs: [3, 5]
  mirrored:
    kind: match
    game: isolation_5x5
    agent: {depth: [2, 4]}
    opponent: ${agent}
    opponent.evaluator: open
    pairs: 3
  drawn:
    kind: search
    game: {name: uniform, branching: "interval(2,6)"}
    agent: {nodes: "tag(log,interval(20,2000))"}
    sample: 8
    repeats: 2
