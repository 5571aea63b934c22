"""The names that a config may use for claims, studies and measures."""

import re

_COST_CLAIMS = (
    "tree_size",
    "exponential_growth",
    "last_level",
    "deepening_cost",
    "depth_from_time",
    "pruning_exact",
    "pruning_bounds",
    "move_ordering",
    "deepening_with_pruning",
)
_STRENGTH_CLAIMS = (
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
#: The claims are in the report's order. Each is a module in its family's folder of
#: `analysis/claims`, and a packaged experiment.
CLAIM_FAMILIES = dict.fromkeys(_COST_CLAIMS, "cost") | dict.fromkeys(_STRENGTH_CLAIMS, "strength")
CLAIM_IDS = tuple(CLAIM_FAMILIES)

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
SHARES = ("score", "draws", "mistake", "solved")
#: A study's figure can show any of these columns of its table, or a search's counters.
PLOTTED = {
    "search": ("nodes", "leaves", "depth", "seconds", "mistake_rate", "solved"),
    "match": ("score", "elo", "nelo", "wins", "draws", "losses", "mistake_rate", *MOVE_COSTS),
}
