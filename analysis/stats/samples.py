"""Turn trials into one value for each sample and cell. Every interval rests on these.

Among searches, a sample is a board: its repeats, and other move orders that reach it, are averaged
into one. Among games it is a pair, unless that only replays another.
"""

from typing import Any

import numpy as np
import pandas as pd

from analysis.stats.cell_means import CellMeans
from analysis.stats.intervals import Interval

#: A search with one of these as its `stop` has no result.
VOID_STOPS = ("guard", "error")


def start_column(rows: pd.DataFrame) -> str:
    return "opening" if "pair" in rows else "position"


def start_numbers(rows: pd.DataFrame) -> pd.Series:
    """Number the boards on which these trials of one game start."""
    keys = [rows["tree_seed"], rows["start_key"]]
    if rows["start_key"].isna().any():  # a row from the first release has only its moves
        keys.append(rows[start_column(rows)].where(rows["start_key"].isna()))
    return rows.groupby(keys, dropna=False, observed=True).ngroup()


def is_void(trials: pd.DataFrame) -> pd.Series:
    """Say which of these searches, or pairs, have no result."""
    return trials["score"].isna() if "pair" in trials else trials["stop"].isin(VOID_STOPS)


class Samples:
    """These are the samples among some searches or pairs. `cell` numbers each one's, from 0."""

    def __init__(self, trials: pd.DataFrame, cell: Any = 0, cell_count: int = 0) -> None:
        cell = np.broadcast_to(np.asarray(cell, np.int64), len(trials))
        self._cell_count = max(cell_count, cell.max(initial=0) + 1)
        self._are_pairs, self._is_void = "pair" in trials, is_void(trials).to_numpy(bool)
        board = start_numbers(trials).to_numpy(np.int64)
        name = pd.factorize(trials["sample"])[0] if self._are_pairs else board
        _, firsts, self._sample = np.unique(
            cell * (name.max(initial=0) + 1) + name, return_index=True, return_inverse=True
        )
        self._cells, self._blocks = cell[firsts], board[firsts]
        if self._are_pairs:  # where a board has several samples, cells share them in their order
            samples = trials[["pair", "trial_seed"]].iloc[firsts].reset_index(drop=True)
            ordered = samples.assign(cell=self._cells, board=self._blocks).sort_values([*samples])
            turn = ordered.groupby(["cell", "board"]).cumcount().sort_index().to_numpy()
            self._blocks = self._blocks + turn * (board.max(initial=0) + 1)

    def means(
        self,
        values: Any,
        *,
        are_shares: bool = False,
        is_exact: Any = False,
        also_void: Any = False,
    ) -> CellMeans:
        """`values` has one for each trial. A gap in a trial that is not void is passed over."""
        values = pd.Series(values).to_numpy(float, na_value=np.nan)
        is_lost = self._is_void | np.asarray(also_void, bool)
        has_value = ~(is_lost | np.isnan(values))
        known, lost, totals = (
            np.bincount(self._sample, terms, len(self._cells))
            for terms in (has_value, is_lost, np.where(has_value, values, 0))
        )
        # A sample with trials of both kinds counts once with its value, and once as void.
        with_value, without = np.flatnonzero(known), np.flatnonzero(lost)
        chosen = np.concatenate([with_value, without])
        values = np.append(totals[with_value] / known[with_value], np.full(len(without), np.nan))
        trials = np.append(known[with_value], lost[without])
        return CellMeans(
            self._cells[chosen],
            self._blocks[chosen],
            values,
            trials if self._are_pairs else np.ones(len(chosen)),  # a score is the mean of all pairs
            np.broadcast_to(is_exact, self._cell_count),
            are_shares=are_shares,
        )


def mean_of(trials: pd.DataFrame, values: Any, **kind: Any) -> Interval:
    """Return the mean of one cell. `kind` is as for `Samples.means`."""
    return Samples(trials).means(values, **kind).mean()
