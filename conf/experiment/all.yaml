# @package _global_
# plylab run all
defaults:
  - tree_size
  - exponential_growth
  - last_level
  - deepening_cost
  - depth_from_time
  - pruning_exact
  - pruning_bounds
  - move_ordering
  - deepening_with_pruning
  - perfect_play_draws
  - limits_cause_mistakes
  - depth_wins
  - time_wins
  - time_beats_fixed_depth
  - evaluator_accuracy
  - evaluator_speed
  - quiescence
  - pathology
  - rescaling
  - chance
  - _self_

description: Every claim about game-tree search, checked.
