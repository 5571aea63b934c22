# @package _global_
description: Is my evaluator better than the default, at equal depth?
studies:
  mine:
    kind: match
    game: isolation
    agent: mine # the preset in agent/mine.yaml
    agent.depth: [2, 4] # a list makes an axis of the grid
    agent.params.weight: [0, 1, 2]
    opponent:
      depth: ${agent.depth} # in each cell, the agent's
    pairs: 200
