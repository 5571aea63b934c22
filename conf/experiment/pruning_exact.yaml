# @package _global_
# plylab run pruning_exact
description: Does alpha-beta return minimax's value?
studies:
  same_values:
    description: Minimax and alpha-beta on the same positions of every game that compiles.
    kind: search
    claims: pruning_exact
    game: [uniform, incremental, pgame, tictactoe, mnk, isolation_5x5, isolation, connect4]
    agent: {algorithm: [minimax, alphabeta], depth: "range(1,8)"}
    opening_plies: [2, 5]
    repeats: 100
