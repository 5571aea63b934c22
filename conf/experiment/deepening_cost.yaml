# @package _global_
# plylab run deepening_cost
description: What does iterative deepening add to the cost of one search?
studies:
  deepening:
    description: Minimax on uniform trees, to depth 1, 2, ... in turn.
    kind: search
    claims: deepening_cost
    game:
      - {name: uniform, branching: 2, height: "range(1,24)"}
      - {name: uniform, branching: 3, height: "range(1,16)"}
      - {name: uniform, branching: 4, height: "range(1,13)"}
      - {name: uniform, branching: 6, height: "range(1,10)"}
      - {name: uniform, branching: 10, height: "range(1,8)"}
      - {name: uniform, branching: 16, height: "range(1,7)"}
      - {name: uniform, branching: 35, height: "range(1,6)"}
    agent: {algorithm: minimax, deepening: true}
    repeats: 20
