# @package _global_
# plylab run classics
# The published figures are from the papers' abstracts, and from the Chess Programming Wiki.
description: Published experiments on chess, Othello and dice, run again. Compare shapes, not Elo, since a ply differs from program to program.
studies:
  chess_ladder:
    description: Each depth against one ply less, from balanced openings.
    kind: match
    claims: []
    game: chess
    agent: &engine {depth: [2, 3, 4, 5, 6], deepening: true, ordering: full, table_mb: 4, quiescence: 8}
    opponent: {<<: *engine, depth: "${add:${agent.depth},-1}"}
    opening_plies: 6
    opening_balance: 40
    adjudicate: &resigning {lead: 700, plies: 240}
    pairs: 100

  othello_ladder:
    description: The same in Othello.
    kind: match
    claims: []
    game: othello
    agent: &reversi {depth: "range(2,9)", deepening: true, ordering: full, table_mb: 4}
    opponent: {<<: *reversi, depth: "${add:${agent.depth},-1}"}
    opening_plies: 6
    pairs: 200

  doubling:
    description: Twice the nodes against half as many. Nodes stand for time, so that it reproduces.
    kind: match
    claims: []
    game: chess
    agent: {<<: *engine, depth: null, nodes: "${mul:${opponent.nodes},2}"}
    opponent: {<<: *engine, depth: null, nodes: [1000, 2000, 4000, 8000, 16000, 32000, 64000]}
    opening_plies: 6
    opening_balance: 40
    adjudicate: *resigning
    pairs: 60

  ordering:
    description: No ordering, history with a table, and everything, on the same positions.
    kind: search
    claims: []
    game: chess
    agent:
      - &counting {depth: 6, deepening: true}
      - {<<: *counting, ordering: table+history, table_mb: 16}
      - {<<: *counting, ordering: full, table_mb: 16}
    opening_plies: 16
    repeats: 40

  null_windows:
    description: MTD(f) and PVS, with the same aids.
    kind: search
    claims: []
    game: [chess, othello]
    agent: {algorithm: [pvs, mtdf], depth: 7, deepening: true, ordering: full, table_mb: 64}
    opening_plies: 16
    repeats: 100

  best_first:
    description: SSS*, DUAL* and MTD(f), which differ only in where they start, beside alpha-beta.
    kind: search
    claims: []
    game: [chess, othello]
    agent:
      - &remembering {algorithm: alphabeta, depth: 6, deepening: true, ordering: full, table_mb: 64}
      - {<<: *remembering, algorithm: mtdf, first_guess: [null, inf, -inf]}
    opening_plies: 16
    repeats: 60

  random_leaves:
    description: Leaves scored at random, against a search as deep with zero at its leaves.
    kind: match
    claims: []
    game: chess
    agent: {depth: [1, 2, 3, 4], evaluator: random, ordering: full}
    opponent: {depth: "${agent.depth}", evaluator: zero, ordering: full}
    adjudicate: {plies: 300}
    pairs: 50

  random_term:
    description: Material with a random term of under half a pawn, against material alone.
    kind: match
    claims: []
    game: chess
    agent: {<<: *engine, depth: 5, quiescence: [0, 8], evaluator: material, params: {noise: 40}}
    opponent: {<<: *engine, depth: 5, quiescence: "${agent.quiescence}", evaluator: material}
    adjudicate: *resigning
    pairs: 40

  star:
    description: Two moves with a roll between them, with as many outcomes as moves, as Ballard had.
    kind: search
    claims: []
    game: {name: incremental, branching: [10, 20, 30], outcomes: "${game.branching}"}
    agent:
      - {algorithm: minimax, depth: 2}
      - {depth: 2, chance_pruning: [star1, star2]}
      - {depth: 2, chance_pruning: star2, ordering: evaluator}
    repeats: 200

hypotheses:
  legal_moves:
    statement: A chess position has about 30 legal moves.
    study: chess_ladder
    measure: legal_moves
    where: {agent.depth: [5, 6]}
    at_least: 25
    at_most: 35
    published: {source: "a count over 2.5 million games; Shannon (1950) has about 30", value: 31}
  a_ply_in_chess:
    statement: One more ply wins at least 70% in chess.
    study: chess_ladder
    measure: score
    at_least: 0.7
    published:
      source: Thompson (1982), and Condon and Thompson (1983)
      values: {5: 0.75, 6: 0.825, 7: 0.8, 8: 0.75, 9: 0.725}
  returns_fall_in_chess:
    statement: In chess each further ply gains less.
    study: chess_ladder
    measure: elo
    falls_with: agent.depth
    published: {source: Heinz (2000), values: {6: 169, 10: 115, 11: 92, 12: 84}}
  draws_rise:
    statement: Deeper searchers draw more often, as Heinz (2000) found.
    study: chess_ladder
    measure: draws
    rises_with: agent.depth
  returns_fall_in_othello:
    statement: In Othello each further ply gains less, as Junghanns and others (1997) found.
    study: othello_ladder
    measure: elo
    falls_with: agent.depth
  doubling_gains_less:
    statement: Each doubling of the search gains less than the last.
    study: doubling
    measure: elo
    falls_with: agent.nodes
    published:
      source: Komodo 9.3, whose doublings from 10 s a game are set beside ours in order
      values: {2000: 144, 4000: 133, 8000: 112, 16000: 101, 32000: 93, 64000: 73, 128000: 59, 256000: 51}
  history_and_table:
    statement: History and a table give 99% of what all the ordering saves.
    study: ordering
    measure: nodes
    of: {agent.ordering: table+history}
    to: {agent.ordering: full}
    saving_on: {agent.ordering: none}
    at_least: 0.99
    published: {source: Schaeffer (1989), value: 0.99}
  mtdf_against_pvs:
    statement: MTD(f) scores fewer leaves than PVS, but not a fifth fewer, as Plaat and others (1996) found.
    study: null_windows
    measure: leaves
    of: {agent.algorithm: mtdf}
    to: {agent.algorithm: pvs}
    at_least: 0.8
    at_most: 1
  sss_against_alphabeta:
    statement: With the same table and ordering, SSS* scores about as many leaves as alpha-beta, as Plaat and others (1996) found.
    study: best_first
    measure: leaves
    of: {agent.algorithm: mtdf, agent.first_guess: inf}
    to: {agent.algorithm: alphabeta, agent.first_guess: null}
    at_least: 0.8
    at_most: 1.25
  random_leaves_gain_with_depth:
    statement: With leaves scored at random, deeper search still plays better, as Beal and Smith (1994) found.
    study: random_leaves
    measure: score
    rises_with: agent.depth
  a_random_term_helps:
    statement: A random term makes a count of material stronger.
    study: random_term
    measure: score
    at_least: 0.5
    published: {source: Beal and Smith (1994), values: {0: 0.63, 8: 0.97}}
  star1_saves:
    statement: Star1 saves 25% to 30% of an exhaustive search.
    study: star
    measure: leaves
    of: {agent.algorithm: alphabeta, agent.chance_pruning: star1}
    to: {agent.algorithm: minimax, agent.chance_pruning: none}
    at_least: 0.7
    at_most: 0.75
    published: {source: "Ballard (1983), the middle of his range", value: 0.725}
  star2_saves:
    statement: Star2 saves over half, with moves in random order.
    study: star
    measure: leaves
    of: {agent.algorithm: alphabeta, agent.chance_pruning: star2, agent.ordering: none}
    to: {agent.algorithm: minimax, agent.chance_pruning: none, agent.ordering: none}
    at_most: 0.5
    published: {source: Ballard (1983), value: 0.5}
  ordered_star2_saves:
    statement: With the best moves first, Star2 saves an order of magnitude.
    study: star
    measure: leaves
    of: {agent.algorithm: alphabeta, agent.chance_pruning: star2, agent.ordering: evaluator}
    to: {agent.algorithm: minimax, agent.chance_pruning: none, agent.ordering: none}
    at_most: 0.1
    published: {source: Ballard (1983), value: 0.1}
