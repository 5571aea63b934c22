# @package _global_
# plylab run chance
description: What do dice cost a search, and what do they do to its strength?
studies:
  dice_cost:
    description: Minimax on uniform trees that have a roll before each move but the first.
    kind: search
    claims: []
    game: {name: uniform, branching: [2, 3, 5], outcomes: [1, 2, 3, 6]}
    agent: {algorithm: minimax, depth: "range(1,7)"}
    repeats: 2

  random_opponent:
    description: Expectimax and alpha-beta, at one depth, against a random mover.
    kind: match
    claims: []
    game: [einstein, tictactoe]
    agent: {algorithm: [alphabeta, expectimax], depth: 3}
    opponent: random
    opening_plies: 0
    pairs: 10000

  good_opponent:
    description: The same two, against alpha-beta at their own depth.
    kind: match
    claims: []
    game: [einstein, tictactoe]
    agent: {algorithm: [alphabeta, expectimax], depth: 3}
    opponent: {depth: 3}
    opening_plies: 0
    pairs: 10000

  luck:
    description: Depth 2 against depth 1, as a roll comes to add more than a move does.
    kind: match
    claims: []
    game: {name: incremental, branching: 3, outcomes: 3, luck: [0, 1, 2, 4, 8]}
    agent: {depth: 2}
    opponent: {depth: 1}
    opening_plies: 0
    pairs: 5000

hypotheses:
  a_ply_costs_b_times_n:
    statement: With n outcomes, minimax visits (1 + b)(1 + bn + ... + (bn)^(d-1)) nodes, so a ply costs b × n.
    study: dice_cost
    measure: nodes
    equals: "(1 + game.branching) * ((game.branching * game.outcomes) ** depth - 1) / (game.branching * game.outcomes - 1)"
  expectimax_beats_random_more:
    statement: Expectimax scores more against a random opponent than minimax does.
    study: random_opponent
    measure: score
    of: {agent.algorithm: expectimax}
    to: {agent.algorithm: alphabeta}
    at_least: 1
  expectimax_does_worse_against_skill:
    statement: Expectimax scores less against a good opponent than minimax does.
    study: good_opponent
    measure: score
    of: {agent.algorithm: expectimax}
    to: {agent.algorithm: alphabeta}
    at_most: 1
  luck_devalues_a_ply:
    statement: A ply is worth less as luck grows.
    study: luck
    measure: elo
    falls_with: game.luck
