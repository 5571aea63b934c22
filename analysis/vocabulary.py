"""The names that a config may use for claims, studies and measures."""

import re

#: The built-in claims, in the report's order. Each is a module of `analysis/claims/built_in`, one
#: of `analysis/report/claims/built_in`, and a packaged experiment.
CLAIM_IDS = (
    "tree_size",
    "exponential_growth",
    "last_level",
    "deepening_cost",
    "depth_from_time",
    "pruning_exact",
    "pruning_bounds",
    "move_ordering",
    "deepening_with_pruning",
    "perfect_play_draws",
    "limits_cause_mistakes",
    "depth_wins",
    "time_wins",
    "time_beats_fixed_depth",
    "evaluator_accuracy",
    "evaluator_speed",
    "quiescence",
    "pathology",
    "rescaling",
)

#: A study's name is also a file name.
STUDY_NAME = re.compile(r"\w[\w-]{0,79}")

#: What a move costs each side of a match, on average.
MOVE_COSTS = tuple(
    f"{side}{cost}_per_move" for side in ("", "opponent_") for cost in ("nodes", "depth", "seconds")
)
#: A hypothesis or a finding can be about these, and about a search's counters. A match's nodes,
#: seconds and depth are the agent's, a move.
MEASURES = {
    "search": ("nodes", "leaves", "seconds", "depth", "mistake", "solved"),
    "match": (
        "score",
        "elo",
        "draws",
        "plies",
        "nodes",
        "seconds",
        "depth",
        "legal_moves",
        *MOVE_COSTS,
    ),
}
#: These measures lie from 0 to 1.
SHARES = ("score", "draws", "mistake", "solved")
#: A study's figure can show any of these columns of its table, or a search's counters.
PLOTTED = {
    "search": ("nodes", "leaves", "depth", "seconds", "mistake_rate", "solved"),
    "match": ("score", "elo", "nelo", "wins", "draws", "losses", "mistake_rate", *MOVE_COSTS),
}
