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

  same_values_with_dice:
    description: Minimax, alpha-beta, Star1 and Star2 on the same positions of games of chance.
    kind: search
    claims: pruning_exact
    game: [einstein, {name: uniform, outcomes: 3}, {name: incremental, outcomes: 4}]
    agent:
      - {algorithm: minimax, depth: "range(1,6)"}
      - {algorithm: alphabeta, depth: "range(1,6)", chance_pruning: [none, star1, star2]}
    opening_plies: [2, 22]
    repeats: 50
