"""A count is exact only if nothing in it is random. One search then says all there is to know."""

import numpy as np
import pandas as pd

from analysis.runs import early_releases
from analysis.runs.factors import NO_BUDGETS, factors_of, plain_rows
from analysis.stats.arrays import Bools
from analysis.traits import Cell, Traits

#: These may have any value. Any other key, even one added later, must be at its default or off.
_FREE = ("algorithm", "depth", "deepening", "clock", "evaluator", "utility", "ties", "ordering")


def is_plain(cell: Cell) -> bool:
    """Say whether the agent is the textbook's, with no limit but a depth."""
    return all(
        value == early_releases.SETTINGS.get(factor, {}).get("default")
        or value in (None, 0, "none")
        for factor, value in cell.items()
        if factor.startswith("agent_")
        and not factor.removeprefix("agent_").startswith((*_FREE, "params_"))
    )


def has_one_count(searches: pd.DataFrame, traits: Traits) -> Bools:
    """Say of each search whether any other of its cell would give the same counts."""
    cells = plain_rows(searches.reindex(columns=[*factors_of(searches), "tree_seed", "has_dice"]))
    # A node limit always ends a search at the same node, and a time limit matters only if it does.
    for cell, is_timed_out in zip(cells, searches["stop"].isin(["time"]), strict=True):
        cell |= {} if is_timed_out else NO_BUDGETS
    return np.array([_has_one_count(cell, traits) for cell in cells], bool)


def _has_one_count(cell: Cell, traits: Traits) -> bool:
    is_steady = traits.uses_chance(cell, ["agent"]) is False
    if cell["tree_seed"] is None:
        is_steady = is_steady and not cell["has_dice"]  # which each repeat may roll anew
        return is_steady and cell.get("positions") is None and not cell.get("opening_plies")
    if not traits.is_regular(cell) or cell["judge"] or not is_plain(cell):
        return False
    return cell["agent_algorithm"] in traits.full_width or (
        is_steady
        and cell.get("game_order") in ("best", "worst")
        and cell["agent_algorithm"] in traits.plain_pruning
        and cell["agent_evaluator"] in traits.evaluators(is_exact=True)
        and cell["agent_ordering"] == "none"
    )
