"""The theory has a formula for the nodes of some cells. They get its value, for a figure's line."""

import math
from collections.abc import Callable

import pandas as pd

from analysis.claims import theory
from analysis.runs.exact_counts import is_plain
from analysis.runs.factors import NO_BUDGETS, factors_of, plain_rows, reached_depth_limit
from analysis.traits import Cell, Traits

#: Beyond this, the expectation's integral takes over a second, or a count overflows.
_MAX_BRANCHING_TIMES_DEPTH = 400

_NO_FORMULA = math.nan, math.nan

#: Alpha-beta's leaves for a branching factor and a depth, by the order of the tree's moves.
_LEAVES: dict[str, Callable[[int, int], float]] = {"best": theory.fewest_leaves, "worst": pow}


def with_predictions(table: pd.DataFrame, traits: Traits) -> pd.DataFrame:
    """Add `predicted_nodes` and `predicted_leaves` to a table of searches."""
    if "game_branching" not in table or "nodes" not in table:
        return table
    is_whole = reached_depth_limit(table)  # no other limit ended any
    counts = [
        predicted_counts(cell | NO_BUDGETS if whole else cell, traits)
        for cell, whole in zip(plain_rows(table[factors_of(table)]), is_whole, strict=True)
    ]
    nodes, leaves = zip(*counts, strict=True)
    return table.assign(predicted_nodes=list(nodes), predicted_leaves=list(leaves))


def predicted_counts(cell: Cell, traits: Traits) -> tuple[float, float]:
    """Return a cell's mean nodes and leaves, or NaNs if no formula applies."""
    b, d = int(cell.get("game_branching") or 0), int(cell["agent_depth"] or 0)
    if not (b and d and traits.is_regular(cell) and is_plain(cell)):
        return _NO_FORMULA
    height, opening = cell.get("game_height"), cell.get("opening_plies")
    may_end_sooner = height and (opening is None or d > int(height) - int(opening))
    if may_end_sooner or b * d > _MAX_BRANCHING_TIMES_DEPTH:
        return _NO_FORMULA
    if cell["agent_algorithm"] in traits.full_width:
        passes = range(1, d + 1) if cell["agent_deepening"] else [d]
        nodes = sum(theory.tree_size(b, depth) for depth in passes)
        return float(nodes), float(sum(b**depth for depth in passes))
    order = cell.get("game_order")
    if not (
        cell["agent_algorithm"] in traits.plain_pruning
        and cell["agent_evaluator"] in traits.evaluators(is_exact=True)
        and cell["agent_ordering"] == "none"
        and (cell["agent_ties"] == "first" or order == "random")
        and not cell["agent_deepening"]
    ):
        return _NO_FORMULA
    leaves = _LEAVES.get(str(order), theory.expected_leaves)
    # A node at ply k is visited just when a search to depth k would score it as a leaf.
    return float(1 + sum(leaves(b, ply) for ply in range(1, d + 1))), float(leaves(b, d))
