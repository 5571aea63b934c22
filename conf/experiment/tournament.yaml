# @package _global_
# plylab run tournament game=isolation 'agents=submissions/*.py:Player' agent.time_ms=150
description: A round robin of your own agents, or of a folder of them.
studies:
  tournament:
    kind: tournament
    agents: {random: random, greedy: greedy}
    pairs: 10
