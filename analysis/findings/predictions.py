"""The theory has a formula for the nodes of some cells. They get its value, for a figure's line."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis.claims import theory
from analysis.runs.exact_counts import is_plain
from analysis.runs.factors import NO_BUDGETS, factors_of, plain_rows, reached_depth_limit
from analysis.traits import Traits

#: Beyond this, the expectation's integral takes over a second, or a count overflows.
_MAX_BRANCHING_TIMES_DEPTH = 400


def with_predictions(table: pd.DataFrame, traits: Traits) -> pd.DataFrame:
    """Add `predicted_nodes` and `predicted_leaves` to a table of searches."""
    if "game_branching" not in table or "nodes" not in table:
        return table
    is_whole = reached_depth_limit(table)  # no other limit ended any
    counts = [
        predicted_counts(cell | NO_BUDGETS if whole else cell, traits)
        for cell, whole in zip(plain_rows(table[factors_of(table)]), is_whole, strict=True)
    ]
    return table.assign(
        predicted_nodes=[own[0] if own else math.nan for own in counts],
        predicted_leaves=[own[1] if own else math.nan for own in counts],
    )


def predicted_counts(cell: Mapping[str, Any], traits: Traits) -> tuple[float, float] | None:
    """Return a cell's mean nodes and leaves, if a formula applies."""
    b, d = cell.get("game_branching"), cell["agent_depth"]
    if not traits.is_regular(cell) or not (b and d and is_plain(cell)):
        return None
    height, opening = cell.get("game_height"), cell.get("opening_plies")
    may_end_sooner = height and (opening is None or d > height - opening)
    if may_end_sooner or b * d > _MAX_BRANCHING_TIMES_DEPTH:
        return None
    if cell["agent_algorithm"] in traits.full_width:
        return _minimax(b, d, cell)
    return _alphabeta(b, d, cell, traits)


def _minimax(b: int, d: int, cell: Mapping[str, Any]) -> tuple[float, float]:
    passes = range(1, d + 1) if cell["agent_deepening"] else [d]
    nodes = sum(theory.tree_size(b, depth) for depth in passes)
    return float(nodes), float(sum(b**depth for depth in passes))


def _alphabeta(
    b: int, d: int, cell: Mapping[str, Any], traits: Traits
) -> tuple[float, float] | None:
    """A node at ply k is visited just when a search to depth k would score it as a leaf."""
    order = cell.get("game_order")
    if not (
        cell["agent_algorithm"] in traits.plain_pruning
        and cell["agent_evaluator"] in traits.evaluators(is_exact=True)
        and cell["agent_ordering"] == "none"
        and (cell["agent_ties"] == "first" or order == "random")
        and not cell["agent_deepening"]
    ):
        return None
    leaves: Any = {"best": theory.fewest_leaves, "worst": pow}.get(
        str(order), theory.expected_leaves
    )
    return float(1 + sum(leaves(b, ply) for ply in range(1, d + 1))), float(leaves(b, d))
