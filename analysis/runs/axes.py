"""The axes of a grid are the factors that tell its cells apart. Others may move with them."""

import math
from collections.abc import Iterable

import pandas as pd

from analysis.runs.factors import (
    BOARD_FACTORS,
    axes_of,
    factors_of,
    group_numbers,
    is_moot_if_unset,
)

LIMITS = ["agent_depth", "agent_time_ms", "agent_nodes", "agent_game_time_ms"]
#: The factors from which others tend to follow, such as a game's default evaluator.
_LEADING = [
    "run",
    "game",
    "agent_name",
    "opponent_name",
    "agent_player",
    "opponent_player",
    "agent_algorithm",
    "agent_evaluator",
    "opponent_algorithm",
    *LIMITS,
]


def preferring(favourites: Iterable[str], names: list[str]) -> list[str]:
    return list(dict.fromkeys([*(name for name in favourites if name in names), *names]))


def study_axes(table: pd.DataFrame, first: Iterable[str] = ()) -> list[str]:
    """Return the axes of cells with game labels. A key that follows one of the `first` is none."""
    return axes_of(table, preferring([*first, *_LEADING], factors_of(table)))


def linked_to(table: pd.DataFrame, axis: str, axes: Iterable[str]) -> list[str]:
    """Return the factors that are no axes of their own, and change where only this axis does."""
    others = [name for name in axes if name != axis]
    slices = group_numbers(table, others)

    def changes(column: pd.Series) -> bool:
        gaps = {"dropna": is_moot_if_unset(str(column.name))}
        return bool(column.nunique(**gaps) > 1 and column.groupby(slices).nunique(**gaps).max() > 1)

    hidden = (axis, *others, "seed", *(BOARD_FACTORS if "game" in (axis, *others) else ()))
    return [name for name in factors_of(table) if name not in hidden and changes(table[name])]


def ranges_along(cells: pd.DataFrame, axes: list[str], values: pd.Series) -> dict[str, pd.Series]:
    """For each axis, return how far the cells' values range in each slice that has several."""
    ranges = {}
    for axis in axes:
        slices = values.groupby(group_numbers(cells, [name for name in axes if name != axis]))
        has_gap = slices.count().between(1, slices.size() - 1)  # a value against none is a change
        own = (slices.max() - slices.min()).fillna(0).mask(has_gap, math.inf)
        ranges[axis] = own[slices.size() > 1]
    return ranges


def varying(table: pd.DataFrame) -> list[str]:
    """Return the axes of cells with game labels, and then all that changes with them."""
    axes = study_axes(table)
    linked = (name for axis in axes for name in linked_to(table, axis, axes))
    # A limit may follow from several axes at once, and a cell without it would look unlimited.
    limits = (name for name in table.filter(LIMITS) if table[name].nunique(dropna=False) > 1)
    return list(dict.fromkeys([*axes, *linked, *limits]))


def entangled(table: pd.DataFrame, section: str) -> list[str]:
    """Return the axes of an agent or a game that form no grid, and so have no effects of their own.

    An axis stands alone if two of its values are met with every combination of the others.
    """
    axes = study_axes(table[factors_of(table, section)])
    whole = table[axes].drop_duplicates()

    def stands_alone(axis: str) -> bool:
        others = group_numbers(whole, [name for name in axes if name != axis])
        met = others.groupby(group_numbers(whole, [axis])).nunique()
        return bool((met == others.nunique()).sum() > 1)

    found = [axis for axis in axes if not stands_alone(axis)]
    return found if len(found) > 1 else []
