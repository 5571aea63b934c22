# @package _global_
# plylab run exponential_growth
description: Does each ply multiply the nodes by the branching factor?
studies:
  growth_on_trees:
    description: Minimax on uniform trees that are large enough for the lower terms to die out.
    kind: search
    claims: exponential_growth
    game:
      - {name: uniform, branching: 2, height: "range(9,23)"}
      - {name: uniform, branching: 3, height: "range(6,15)"}
      - {name: uniform, branching: [4, 5], height: "range(4,11)"}
      - {name: uniform, branching: [8, 12], height: "range(3,8)"}
      - {name: uniform, branching: [16, 24, 35], height: "range(2,6)"}
    agent: {algorithm: minimax}
    repeats: 1

  growth_in_isolation:
    description: Minimax from random openings.
    kind: search
    claims: exponential_growth
    game: [isolation_5x5, isolation]
    agent: {algorithm: minimax, depth: "range(4,11)"}
    opening_plies: 4
    repeats: 200

  growth_on_wide_boards:
    description: The same, in games with more moves.
    kind: search
    claims: exponential_growth
    game: [connect4, {name: mnk, rows: 4, cols: 4, k: 4}]
    agent: {algorithm: minimax, depth: "range(3,7)"}
    opening_plies: 4
    repeats: 200

  pruned_growth:
    description: Alpha-beta on the same boards.
    kind: search
    claims: exponential_growth
    game: [isolation_5x5, isolation, connect4, {name: mnk, rows: 4, cols: 4, k: 4}]
    agent: {depth: "range(3,10)"}
    opening_plies: 4
    repeats: 50

  growth_in_othello:
    description: Minimax and alpha-beta in the middle game.
    kind: search
    claims: exponential_growth
    game: othello
    agent: {algorithm: [minimax, alphabeta], depth: "range(3,7)"}
    opening_plies: 20
    repeats: 40

  growth_in_chess_and_go:
    description: The same in the widest games.
    kind: search
    claims: exponential_growth
    game: [chess, go]
    agent: {algorithm: [minimax, alphabeta], depth: "range(2,5)"}
    opening_plies: 20
    repeats: 20
