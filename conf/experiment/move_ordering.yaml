# @package _global_
# plylab run move_ordering
description: What does each technique of ordering save?
studies:
  ladder_in_connect4:
    description: One technique a rung, under deepening, on the same positions.
    kind: search
    claims: move_ordering
    game: connect4
    agent:
      - &rung {depth: 9, deepening: true}
      - {<<: *rung, ordering: static}
      - {<<: *rung, ordering: static+previous}
      - {<<: *rung, ordering: static+previous+killers+history}
      - <<: *rung
        algorithm: [alphabeta, pvs, mtdf]
        ordering: static+previous+killers+history+table
        table_mb: 16
    opening_plies: 4
    repeats: 400

  ladder_in_isolation:
    description: The same ladder.
    kind: search
    claims: move_ordering
    game: isolation
    agent:
      - &deeper {depth: 14, deepening: true}
      - {<<: *deeper, ordering: static}
      - {<<: *deeper, ordering: static+previous}
      - {<<: *deeper, ordering: static+previous+killers+history}
      - <<: *deeper
        algorithm: [alphabeta, pvs, mtdf]
        ordering: static+previous+killers+history+table
        table_mb: 16
    opening_plies: 4
    repeats: 400

  ordered_minimax:
    description: Minimax with and without ordering.
    kind: search
    claims: move_ordering
    game: [connect4, isolation]
    agent: {algorithm: minimax, depth: 5, ordering: [none, static]}
    opening_plies: 4
    repeats: 100

  ladder_in_wide_games:
    description: A shorter ladder, in the middle game.
    kind: search
    claims: move_ordering
    game: [othello, chess, {name: go, size: 7}]
    agent:
      - &wide {depth: 5, deepening: true}
      - {<<: *wide, ordering: static}
      - {<<: *wide, ordering: static+previous+killers+history}
      - {<<: *wide, ordering: static+previous+killers+history+table, table_mb: 16}
    opening_plies: 20
    repeats: 40
