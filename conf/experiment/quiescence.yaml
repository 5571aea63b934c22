# @package _global_
# plylab run quiescence
description: Is a best move that keeps changing worth more search?
studies:
  unsettled_trees:
    description: Deepening, judged against the solved tree.
    kind: search
    claims: quiescence
    game: {name: incremental, branching: 3, height: 14}
    agent: {depth: 6, deepening: true}
    judge: true
    opening_plies: 2
    repeats: 10000

  unsettled_isolation:
    description: Deepening, judged against the solved game.
    kind: search
    claims: quiescence
    game: isolation_5x5
    agent: {depth: 6, deepening: true}
    judge: true
    opening_plies: [4, 5]
    repeats: 5000

  remedies:
    description: Each remedy against the same agent without it.
    kind: match
    claims: quiescence
    game: [connect4, isolation]
    agent:
      - {depth: 5, deepening: true, settle: 3}
      - {depth: 5, deepening: true, extra_depth: 2}
      - {depth: 5, deepening: true, quiescence: 2}
    opponent: {depth: 5, deepening: true}
    opening_plies: 6
    pairs: 2000
