# @package _global_
# plylab run tree_size
description: Does minimax visit S(d) nodes?
studies:
  tree_size:
    description: Minimax on whole uniform trees, of up to half a billion nodes.
    kind: search
    claims: tree_size
    game:
      - {name: uniform, branching: 2, height: "range(1,27)"}
      - {name: uniform, branching: 3, height: "range(1,18)"}
      - {name: uniform, branching: 4, height: "range(1,15)"}
      - {name: uniform, branching: 6, height: "range(1,12)"}
      - {name: uniform, branching: 8, height: "range(1,10)"}
      - {name: uniform, branching: 12, height: "range(1,9)"}
      - {name: uniform, branching: 16, height: "range(1,8)"}
      - {name: uniform, branching: 24, height: "range(1,7)"}
      - {name: uniform, branching: 35, height: "range(1,6)"}
    agent: {algorithm: minimax}
    repeats: 2
