# @package _global_
# plylab run depth_ladder
description: What does each depth gain on the one before it?
studies:
  depth_ladder:
    description: Each depth against one ply less.
    kind: match
    game: [{name: incremental, branching: 4}, isolation]
    agent: {depth: "range(2,9)"}
    opponent:
      depth: ${add:${agent.depth},-1}
    pairs: 400
