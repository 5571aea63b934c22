# @package _global_
# plylab run matches game=isolation agent.time_ms=1,4 opponent.depth=3 pairs=200
description: Paired games, over a grid given on the command line.
studies:
  matches:
    kind: match
