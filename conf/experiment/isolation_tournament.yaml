# @package _global_
# plylab run isolation_tournament
# plylab run isolation_tournament agents.mine.evaluator=my_eval.py:score
description: Random play, fixed-depth minimax and deepening alpha-beta, across the evaluators.
studies:
  isolation:
    kind: tournament
    game: [isolation_5x5, isolation]
    agent: {time_ms: 0.1} # what every agent starts from, a new one too
    agents:
      random: random
      minimax: {algorithm: minimax, depth: 3, time_ms: null, evaluator: [center, open, improved, aggressive]}
      center: {evaluator: center}
      open: {evaluator: open}
      improved: {evaluator: improved}
      aggressive: {evaluator: aggressive}
    baseline: improved
    pairs: 200
