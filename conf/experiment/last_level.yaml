# @package _global_
# plylab run last_level
description: Are most nodes on the last level?
studies:
  levels_of_trees:
    description: Minimax on uniform trees.
    kind: search
    claims: last_level
    game:
      - {name: uniform, branching: [2, 3, 4], height: 12}
      - {name: uniform, branching: [5, 6, 8, 12], height: 7}
      - {name: uniform, branching: [16, 24, 35], height: 4}
    agent: {algorithm: minimax}
    repeats: 1

  levels_of_tictactoe:
    description: The whole game, whose lines end at different depths.
    kind: search
    claims: last_level
    game: tictactoe
    agent: {algorithm: minimax}
    repeats: 1

  levels_of_boards:
    description: Minimax to a fixed depth, from random openings.
    kind: search
    claims: last_level
    game: [connect4, isolation]
    agent: {algorithm: minimax, depth: 7}
    opening_plies: 4
    repeats: 200

  levels_of_wide_boards:
    description: The same, in the middle game.
    kind: search
    claims: last_level
    game: [othello, chess, go]
    agent: {algorithm: minimax, depth: 3}
    opening_plies: 20
    repeats: 40
