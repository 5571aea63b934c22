"""These claims are hypotheses, in a user's terms. Each one's module only chooses its rows."""

from typing import Any

from analysis.hypotheses.reading import Hypothesis, read_hypothesis

FIELDS: dict[str, dict[str, Any]] = {
    "tree_size": {
        "measure": "nodes",
        "equals": "(game.branching ** (depth + 1) - 1) / (game.branching - 1)",
    },
    "exponential_growth": {
        "measure": "nodes",
        "grows_with": "agent.depth",
        "base": "game.branching",
        "tolerance": 0.01,
    },
    "last_level": {
        "measure": "leaves",
        "equals": "nodes * (game.branching - 1) / game.branching",
        "tolerance": 0.01,
    },
    "deepening_cost": {
        "measure": "nodes",
        "equals": (
            "((game.branching ** (depth + 2) - game.branching ** 2) / (game.branching - 1) - depth)"
            " / (game.branching - 1)"
        ),
    },
    "depth_wins": {"measure": "score", "rises_with": "agent.depth"},
    "time_wins": {"measure": "score", "rises_with": "agent.time_ms"},
    "pathology": {"measure": "mistake", "falls_with": "agent.depth"},
}


def hypothesis_of(claim_id: str) -> Hypothesis:
    return read_hypothesis("built_in", FIELDS[claim_id] | {"study": "any"})
