# @package _global_
# plylab run searches game=uniform game.branching=2,3,4 agent.depth='range(1,9)' repeats=10
description: Single searches, over a grid given on the command line.
studies:
  searches:
    kind: search
