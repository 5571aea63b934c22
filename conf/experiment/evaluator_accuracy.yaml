# @package _global_
# plylab run evaluator_accuracy
description: Does a more accurate evaluator win more?
studies:
  accuracy_on_trees:
    description: The running sum with added noise, judged against the solved tree.
    kind: search
    claims: evaluator_accuracy
    game: &tree {name: incremental, branching: 3, height: 12}
    agent: {depth: 1, ties: random, params: &noises {noise: [0, 0.25, 0.5, 1, 2, 4]}}
    judge: true
    opening_plies: 2
    repeats: 3000

  strength_on_trees:
    description: The same evaluators against a noise of 1, at equal depth.
    kind: match
    claims: evaluator_accuracy
    game: *tree
    agent: {depth: 3, params: *noises}
    opponent: {depth: 3, params: {noise: 1}}
    pairs: 1000

  accuracy_in_isolation:
    description: Each evaluator, judged against the solved game.
    kind: search
    claims: evaluator_accuracy
    game: isolation_5x5
    agent: {depth: 1, ties: random, evaluator: &names [zero, center, open, improved, aggressive]}
    judge: true
    opening_plies: [4, 5, 8, 9]
    repeats: 1500

  strength_in_isolation:
    description: The same evaluators against improved, at equal depth.
    kind: match
    claims: evaluator_accuracy
    game: isolation_5x5
    agent: {depth: 3, evaluator: *names}
    opponent: {depth: 3, evaluator: improved}
    opening_plies: 4
    pairs: 2000
