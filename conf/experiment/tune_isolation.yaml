# @package _global_
# plylab run tune_isolation
description: Which weights make the best evaluator for Isolation, and how much do they gain?
studies:
  weights:
    description: Four weights, against the evaluator improved at the same depth. Only ratios matter, so own stays 1.
    kind: tune
    game: isolation
    agent:
      depth: 4
      evaluator: weighted
      params:
        theirs: interval(0,3)
        own_reach: interval(-0.5,2)
        their_reach: interval(-0.5,2)
        center: interval(-0.2,0.2)
    opponent: {depth: 4, evaluator: improved}
    candidates: 200
    pairs: 800
    validation_pairs: 10000
