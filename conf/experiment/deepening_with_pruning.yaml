# @package _global_
# plylab run deepening_with_pruning
description: Can deepening pay for itself?
studies:
  deepening_in_connect4:
    description: Alpha-beta with and without deepening, under the same aids.
    kind: search
    claims: deepening_with_pruning
    game: connect4
    agent:
      - &plain {depth: [2, 4, 6, 8, 10], deepening: [false, true]}
      - {<<: *plain, ordering: previous+killers+history}
      - {<<: *plain, ordering: previous+table+killers+history, table_mb: 16}
    opening_plies: 4
    repeats: 200

  deepening_in_isolation:
    description: The same.
    kind: search
    claims: deepening_with_pruning
    game: isolation
    agent:
      - &deeper {depth: [2, 5, 8, 11, 14], deepening: [false, true]}
      - {<<: *deeper, ordering: previous+killers+history}
      - {<<: *deeper, ordering: previous+table+killers+history, table_mb: 16}
    opening_plies: 4
    repeats: 200

  deepening_in_wide_games:
    description: The same, in the middle game.
    kind: search
    claims: deepening_with_pruning
    game: [othello, chess, {name: go, size: 7}]
    agent: {depth: [2, 4, 6], deepening: [false, true], ordering: full, table_mb: 16}
    opening_plies: 20
    repeats: 30
