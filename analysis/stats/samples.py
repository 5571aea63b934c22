"""Turn trials into one value for each sample and cell. Every interval rests on these.

Among searches, a sample is a board: its repeats, and other move orders that reach it, are averaged
into one. Among games it is a pair, unless that only replays another.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.stats.arrays import Bools, Ints
from analysis.stats.cell_means import CellMeans
from analysis.stats.intervals import Interval

#: A search with one of these as its `stop` has no result.
VOID_STOPS = ("guard", "error")


def start_column(rows: pd.DataFrame) -> str:
    """Name the column that has the moves before each of these trials."""
    return "opening" if "pair" in rows else "position"


def start_numbers(rows: pd.DataFrame) -> pd.Series:
    """Number the boards on which these trials of one game start."""
    boards = pd.factorize(rows["start_key"], sort=True)[0]
    if (is_early := boards < 0).any():  # a row from the first release has only its moves
        boards[is_early] = len(rows) + 1 + pd.factorize(rows[start_column(rows)][is_early])[0]
    if is_early.any() or rows["tree_seed"].notna().any():
        trees = pd.factorize(rows["tree_seed"], sort=True)[0]
        return pd.Series(_numbered(trees, boards)[0], rows.index, copy=False)
    return pd.Series(boards.astype(np.int32), rows.index, copy=False)


def is_void(trials: pd.DataFrame) -> pd.Series:
    """Say which of these searches, or pairs, have no result."""
    return trials["score"].isna() if "pair" in trials else trials["stop"].isin(VOID_STOPS)


class Samples:
    """These are the samples among some searches or pairs. `cell` numbers each one's, from 0."""

    def __init__(self, trials: pd.DataFrame, cell: ArrayLike = 0) -> None:
        cell = np.broadcast_to(np.asarray(cell, np.int32), len(trials))
        self._cell_count = cell.max(initial=0) + 1
        self._are_pairs, self._is_void = "pair" in trials, is_void(trials).to_numpy(bool)
        board = start_numbers(trials).to_numpy()
        # Samples keep the order of their rows, so that sums round alike whatever their names.
        name = pd.factorize(trials["sample"])[0].astype(np.int32) if self._are_pairs else board
        self._sample, firsts = _numbered(cell, name)
        self._cells, self._blocks = cell[firsts], board[firsts]
        if self._are_pairs:  # where a board has several samples, cells share them in their order
            turn = _turns(trials, firsts, self._cells, self._blocks)
            self._blocks = _numbered(turn, self._blocks)[0]

    def means(
        self,
        values: pd.Series | Sequence[float | None],
        *,
        are_shares: bool = False,
        are_costs: bool = False,
        is_exact: bool | Bools = False,
        also_void: bool | pd.Series = False,
    ) -> CellMeans:
        """`values` has one for each trial. A gap in a trial that is not void is passed over."""
        numbers = pd.Series(values).to_numpy(float, na_value=np.nan)
        is_lost = self._is_void | np.asarray(also_void, bool)
        has_value = ~(is_lost | np.isnan(numbers))
        trials = np.bincount(self._sample[has_value], minlength=len(self._cells))
        numbers = np.where(has_value, numbers, 0)
        means = np.bincount(self._sample, numbers, len(self._cells)) / np.maximum(trials, 1)
        chosen: Ints | slice = slice(None)  # which copies nothing
        if not has_value.all():
            # A sample with trials of both kinds counts once with its value, and once as void.
            lost = np.bincount(self._sample[is_lost], minlength=len(self._cells))
            with_value, without = np.flatnonzero(trials), np.flatnonzero(lost)
            chosen = np.concatenate([with_value, without])
            means = np.append(means[with_value], np.full(len(without), np.nan))
            trials = np.append(trials[with_value], lost[without])
        return CellMeans(
            self._cells[chosen],
            self._blocks[chosen],
            means,
            # A score is the mean of all pairs.
            trials.astype(np.int32) if self._are_pairs else np.broadcast_to(1, len(means)),
            np.broadcast_to(is_exact, self._cell_count),
            are_shares=are_shares,
            are_costs=are_costs,
        )


def _numbered(major: Ints, minor: Ints) -> tuple[Ints, Ints]:
    """Number the distinct pairs of values in order. Also return the first place of each.

    On millions of trials, `np.unique` would need twice the memory.
    """
    order = np.lexsort([minor, major])
    is_new = np.ones(len(order), bool)
    is_new[1:] = np.diff(major[order]).astype(bool) | np.diff(minor[order]).astype(bool)
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return numbers, order[is_new].astype(np.int32)


def _turns(pairs: pd.DataFrame, firsts: Ints, cells: Ints, boards: Ints) -> Ints:
    """Count the samples that come before each one, on its board and in its cell."""
    group = _numbered(cells, boards)[0]
    seeds, numbers = (pairs[name].to_numpy()[firsts] for name in ("trial_seed", "pair"))
    order = np.lexsort([seeds, numbers, group])
    sizes = np.bincount(group)
    turns = np.empty(len(order), np.int32)
    turns[order] = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return turns


def mean_of(
    trials: pd.DataFrame,
    values: pd.Series | Sequence[float | None],
    *,
    are_shares: bool = False,
    is_exact: bool = False,
) -> Interval:
    """Return the mean of one cell. `values` has one for each trial."""
    return Samples(trials).means(values, are_shares=are_shares, is_exact=is_exact).mean()
