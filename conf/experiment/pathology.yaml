# @package _global_
# plylab run pathology
description: Does deeper search always decide better?
studies:
  pearls_game:
    description: The first move at each depth, judged against the solved tree.
    kind: search
    claims: pathology
    game: {name: pgame, branching: 2, height: 11}
    agent: {depth: "range(1,10)"}
    judge: true
    repeats: 30000

  related_leaves:
    description: The same shape of tree, with leaves that resemble their neighbours.
    kind: search
    claims: pathology
    game: {name: incremental, branching: 2, height: 11}
    agent: {depth: "range(1,10)"}
    judge: true
    repeats: 4000
