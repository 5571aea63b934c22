"""The axes of a grid are the factors that tell its cells apart. Others may move with them."""

import math
from collections.abc import Container, Iterable

import numpy as np
import pandas as pd

from analysis.runs.compact import varies
from analysis.runs.factors import (
    BOARD_FACTORS,
    combined,
    factors_of,
    group_numbers,
    independent,
    is_moot_if_unset,
    ranks_of,
)
from analysis.stats.arrays import Bools, Ints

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
    """Put the favourites first, if they are among these names."""
    return list(dict.fromkeys([*(name for name in favourites if name in names), *names]))


class Grid:
    """The factors that vary among some cells, as numbers. Questions about them are then quick."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._size = len(table)
        self._slices: dict[tuple[str, ...], Ints] = {}
        self._ranks: dict[str, Ints] = {}
        self._is_set: dict[str, Bools] = {}
        names = factors_of(table)
        # All at once, since most never vary, and pandas is slow to hand out a column.
        values = table[names].to_numpy(object, copy=True)
        values[is_gap := pd.isna(values)] = None
        for place in np.flatnonzero((values != values[:1]).any(axis=0)):
            self._ranks[names[place]] = ranks_of(table[names[place]])
            self._is_set[names[place]] = ~is_gap[:, place]

    def slices(self, names: Iterable[str]) -> Ints:
        """Return each cell's combination of these factors, numbered in order."""
        if (varying := tuple(name for name in names if name in self._ranks)) not in self._slices:
            self._slices[varying] = combined(map(self._ranks.__getitem__, varying), self._size)
        return self._slices[varying]

    def is_set_in_any(self, name: str, cells: Bools) -> bool | None:
        """Say whether any of these cells has the factor. None if all cells are alike in it."""
        return bool(self._is_set[name][cells].any()) if name in self._is_set else None

    def axes(self, first: Iterable[str] = (), hidden: Container[str] = ()) -> list[str]:
        """Return the axes. A factor that follows one of the `first` is none."""
        names = preferring(
            [*first, *_LEADING], [name for name in self._ranks if name not in hidden]
        )
        return independent({name: self._ranks[name] for name in names}, self._size)

    def linked_to(self, axis: str, axes: Iterable[str], among: Bools | bool = True) -> list[str]:
        """Return the factors that are no axes, and change where only this axis does."""
        others = [name for name in axes if name != axis]
        hidden = (axis, *others, "seed", *(BOARD_FACTORS if "game" in (axis, *others) else ()))
        slices, cells = self.slices(others), np.broadcast_to(among, self._size)

        def changes(name: str) -> bool:
            counted = cells & self._is_set[name] if is_moot_if_unset(name) else cells
            return self.varies_within(slices, name, counted)

        return [name for name in self._ranks if name not in hidden and changes(name)]

    def varies_within(self, slices: Ints, name: str, among: Bools) -> bool:
        """Say whether a factor has several values `among` the cells of any one slice."""
        slices, ranks = slices[among], self._ranks[name][among]
        example = np.zeros(self._size, np.int64)
        example[slices] = ranks
        return bool((example[slices] != ranks).any())


def study_axes(table: pd.DataFrame, first: Iterable[str] = ()) -> list[str]:
    """Return the axes of cells with game labels. A key that follows one of the `first` is none."""
    return Grid(table).axes(first)


def linked_to(table: pd.DataFrame, axis: str, axes: Iterable[str]) -> list[str]:
    """Return the factors that are no axes of their own, and change where only this axis does."""
    return Grid(table).linked_to(axis, axes)


def ranges_along(cells: pd.DataFrame, axes: list[str], values: pd.Series) -> dict[str, pd.Series]:
    """For each axis, return how far the cells' values range in each slice that has several."""
    ranges, numbers = {}, values.astype(float).set_axis(cells.index)
    for axis in axes:
        slices = numbers.groupby(group_numbers(cells, [name for name in axes if name != axis]))
        sizes, known = slices.size(), slices.count()
        spans = (slices.max() - slices.min()).fillna(0)
        spans[(known > 0) & (known < sizes)] = math.inf  # a value against none is a change
        ranges[axis] = spans[sizes > 1]
    return ranges


def varying(table: pd.DataFrame) -> list[str]:
    """Return the axes of cells with game labels, and then all that changes with them."""
    axes = (grid := Grid(table)).axes()
    linked = (name for axis in axes for name in grid.linked_to(axis, axes))
    # A limit may follow from several axes at once, and a cell without it would look unlimited.
    limits = (name for name in LIMITS if name in table and varies(table[name]))
    return list(dict.fromkeys([*axes, *linked, *limits]))


def entangled(table: pd.DataFrame, section: str) -> list[str]:
    """Return the axes of an agent or a game that form no grid, and so have no effects of their own.

    An axis stands alone if two of its values are met with every combination of the others.
    """
    axes = (grid := Grid(table[factors_of(table, section)])).axes()

    def stands_alone(axis: str) -> bool:
        others = grid.slices(name for name in axes if name != axis)
        firsts = np.unique(grid.slices(axes), return_index=True)[1]
        met = np.bincount(grid.slices([axis])[firsts])
        return bool((met == others.max() + 1).sum() > 1)

    found = [axis for axis in axes if not stands_alone(axis)]
    return found if len(found) > 1 else []
