# @package _global_
# plylab run
description: What search costs, and what depth, time and a better evaluator buy.
studies:
  minimax_cost:
    description: Minimax on uniform trees, in one pass and by iterative deepening.
    kind: search
    game: {name: uniform, branching: [2, 3, 4, 6, 8]}
    agent: {algorithm: minimax, depth: "range(1,9)", deepening: [false, true]}
    repeats: 10

  binary_trees:
    description: Narrow trees must be deep before their lower terms die out.
    kind: search
    game: {name: uniform, branching: 2}
    agent: {algorithm: minimax, depth: "range(9,23)", deepening: [false, true]}
    repeats: 10

  narrow_trees:
    description: The same, a little wider.
    kind: search
    game: {name: uniform, branching: [3, 4]}
    agent: {algorithm: minimax, depth: "range(9,13)", deepening: [false, true]}
    repeats: 10

  wide_trees:
    description: Up to the branching factor of chess.
    kind: search
    game: {name: uniform, branching: [16, 35]}
    agent: {algorithm: minimax, depth: "range(1,6)", deepening: [false, true]}
    repeats: 6

  pruning:
    description: Alpha-beta on uniform trees, with moves in the best, random and worst order.
    kind: search
    game: {name: uniform, branching: [2, 3, 4, 6, 8], order: [best, random, worst]}
    agent: {algorithm: alphabeta, depth: "range(1,9)"}
    repeats: 40

  real_games:
    description: Minimax and alpha-beta on the same positions.
    kind: search
    game: [incremental, tictactoe, mnk, isolation_5x5, isolation]
    agent: {algorithm: [minimax, alphabeta], depth: "range(1,9)"}
    opening_plies: 4
    repeats: 20

  depth_on_trees:
    description: Each depth against depth 2, on incremental trees.
    kind: match
    game: {name: incremental, branching: [2, 4, 8]}
    agent: {depth: "range(1,7)"}
    opponent: {depth: 2}
    pairs: 150

  depth_on_isolation:
    description: Each depth against depth 3.
    kind: match
    game: [isolation_5x5, isolation]
    agent: {depth: "range(1,9)"}
    opponent: {depth: 3}
    pairs: 200

  time_on_isolation:
    description: Each time limit against 0.05 ms.
    kind: match
    game: isolation
    agent: {time_ms: [0.0125, 0.02, 0.032, 0.05, 0.08, 0.125, 0.2, 0.32]}
    opponent: {time_ms: 0.05}
    pairs: 300

  evaluators:
    description: Each evaluator against improved, at equal depth.
    kind: match
    game: [isolation_5x5, isolation]
    agent: {depth: 4, evaluator: [zero, center, open, improved, aggressive]}
    opponent: {depth: 4, evaluator: improved}
    pairs: 500

hypotheses:
  evaluators_help:
    statement: At equal depth, an agent with no evaluator loses to one with a simple guess.
    study: evaluators
    measure: score
    where: {agent.evaluator: zero}
    at_most: 0.5
