# @package _global_
# plylab run stockfish
description: Stockfish beside plylab's alpha-beta. It needs the program stockfish.
studies:
  growth:
    description: The nodes that each needs to complete a depth, on the same positions.
    kind: search
    claims: []
    game: chess
    agent:
      - {player: "uci:stockfish", depth: "range(2,13)"}
      - &ours {depth: "range(2,8)", deepening: true, ordering: full, table_mb: 16, quiescence: 8}
    opening_plies: 8
    opening_balance: 40
    repeats: 40

  its_doubling:
    description: Stockfish with twice the nodes, against itself.
    kind: match
    claims: []
    game: chess
    agent: {player: "uci:stockfish", nodes: "${mul:${opponent.nodes},2}"}
    opponent: {player: "uci:stockfish", nodes: [500, 1000, 2000]}
    opening_plies: 6
    opening_balance: 40
    adjudicate: &resigning {lead: 700, plies: 240}
    pairs: 30

  our_doubling:
    description: Alpha-beta with twice the nodes, against itself.
    kind: match
    claims: []
    game: chess
    agent: {<<: *ours, depth: null, nodes: "${mul:${opponent.nodes},2}"}
    opponent: {<<: *ours, depth: null, nodes: [10000, 20000, 40000]}
    opening_plies: 6
    opening_balance: 40
    adjudicate: *resigning
    pairs: 30

  placing:
    description: Our best chess agent, at 200,000 nodes a move, against Stockfish at a range of limits.
    kind: match
    claims: []
    game: chess
    agent: {<<: *ours, depth: null, algorithm: pvs, nodes: 200000}
    opponent: {player: "uci:stockfish", nodes: [125, 250, 500, 1000, 2000, 4000]}
    opening_plies: 6
    opening_balance: 40
    adjudicate: *resigning
    pairs: 15

hypotheses:
  stockfish_gains:
    statement: Stockfish gains from twice the nodes.
    study: its_doubling
    measure: score
    at_least: 0.5
  alphabeta_gains:
    statement: Alpha-beta gains from twice the nodes.
    study: our_doubling
    measure: score
    at_least: 0.5
  placing:
    statement: Our agent scores less as Stockfish gets more nodes.
    study: placing
    measure: score
    falls_with: opponent.nodes
