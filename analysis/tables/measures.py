"""Gather one measure of some trials, such as their nodes or their score, cell by cell."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.runs.axes import Grid, ranges_along
from analysis.runs.compact import only
from analysis.runs.exact_counts import has_one_count
from analysis.runs.factors import (
    BOARD_FACTORS,
    factors_of,
    first_of_each,
    game_labels,
    group_numbers,
    is_moot_if_unset,
)
from analysis.runs.format import trial_kind_of
from analysis.runs.loading import Run
from analysis.runs.twins import without_twins
from analysis.stats.arrays import Bools
from analysis.stats.cell_means import CellMeans, Weights
from analysis.stats.elo import elo
from analysis.stats.intervals import End, Interval
from analysis.stats.samples import Samples, is_void
from analysis.tables.move_sums import by_trial, moves_of
from analysis.tables.search_costs import move_costs
from analysis.tables.summaries import is_unjudged, with_given_positions, with_interval
from analysis.traits import Traits
from analysis.vocabulary import MOVE_COSTS, SHARES

#: These span decades, so two cells are compared by a ratio, not by a difference.
COSTS = ("nodes", "leaves", "seconds", *(name for name in MOVE_COSTS if "depth" not in name))
#: A study may have a million searches, so only these columns are copied with the factors.
_FOR_SAMPLES = ("trial", "stop", "depth", "tree_seed", "start_key", "has_dice")


@dataclasses.dataclass(frozen=True)
class Measured:
    """`cells` has the factors of each cell that has any value, in the order of their numbers."""

    measure: str
    cells: pd.DataFrame
    traits: Traits
    #: These are the factors of every cell that was run, even one that had to be left out.
    design: pd.DataFrame
    lost_cells: int  # those that were left out for their void trials
    trials: pd.DataFrame  # its searches or pairs, each with its `cell` and whether it `is_void`
    _is_exact: bool | Bools

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Return the searches or pairs that have a value."""
        return only(self.trials, ~self.trials["is_void"])

    def rows_in(self, cell: int) -> pd.DataFrame:
        return only(self.rows, self.rows["cell"] == cell)

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.cells)

    @cached_property
    def raw(self) -> CellMeans:
        return Samples(self.trials, self.trials["cell"]).means(
            self.trials[self.measure],
            are_shares=self.is_share,
            are_costs=self.measure in COSTS,
            is_exact=self._is_exact,
            also_void=self.trials["is_void"],
        )

    @cached_property
    def scaled(self) -> CellMeans:
        """Return the means on the scale on which cells are compared: for a cost, its logarithm."""
        return self.raw.of_logarithms() if self.is_cost else self.raw

    @cached_property
    def is_cost(self) -> bool:
        return self.measure in COSTS and bool((self.rows[self.measure] > 0).all())

    @property
    def is_share(self) -> bool:
        return self.measure in SHARES

    def change(self, weights: Weights) -> Interval:
        """Return a difference between cells; for a cost, the ratio of their geometric means."""
        difference = self.scaled.weighted_sum(weights)
        if self.is_share:
            return difference.clipped(-1, 1)
        return difference.map(np.exp) if self.is_cost else difference

    def elo_change(self, weights: Weights) -> Interval | None:
        """Return the same sum of the cells' Elo, if that is finite."""
        used = np.flatnonzero(weights).tolist()
        return self.raw.sum_of_elos([self.evenly([cell]) for cell in used], weights[used])

    def shown(self, mean: Interval[End], name: str) -> Interval[End]:
        """Keep a share's interval within 0 and 1. Under the name `elo`, a score becomes one."""
        mean = mean.clipped(0, 1) if self.is_share else mean
        return mean.map(elo) if name == "elo" else mean

    def cell_intervals(self, name: str) -> pd.DataFrame:
        """Return each cell's mean and its interval, in columns of this name."""
        return pd.DataFrame(with_interval(name, self.shown(self.raw.each, name)))

    def axes(self, first: Iterable[str] = ()) -> list[str]:
        first = list(first)
        hidden = [name for name in BOARD_FACTORS if name not in first]
        return self.grid.axes(first, hidden)

    def idle_axes(self, axes: Sequence[str]) -> list[str]:
        """Return those along which no cell's mean changes at all."""
        present = [axis for axis in axes if axis in self.cells]
        ranges = ranges_along(self.cells, present, pd.Series(self.raw.means))
        return [axis for axis, spans in ranges.items() if len(spans) and not spans.any()]

    def weighing(self, cells: Iterable[int], weights: ArrayLike) -> Weights:
        """Give these cells these weights, and the others none."""
        every = np.zeros(len(self.cells))
        np.add.at(every, list(cells), weights)
        return every

    def evenly(self, cells: Iterable[int]) -> Weights:
        """Return the weights of the mean of these cells."""
        return self.weighing(cells := list(cells), 1 / len(cells))

    def between(self, first: int, second: int) -> Weights:
        return self.weighing([first, second], [-1, 1])

    def samples_in(self, weights: Weights) -> int:
        return int(self.raw.samples[weights != 0].min())

    def matched(self, groups: Sequence[pd.Series], others: Iterable[str]) -> list[Weights] | None:
        """Weigh each group of cells over the slices of the other axes that they all have.

        An axis that one group has no use for, such as another evaluator's parameter, is averaged.
        """
        chosen = [group.to_numpy() for group in groups]
        shared = [
            axis
            for axis in others
            if len({self.grid.is_set_in_any(axis, group) for group in chosen}) == 1
            or not is_moot_if_unset(axis)
        ]
        slices = self.grid.slices(shared)
        sizes = [np.bincount(slices[group], minlength=slices.max() + 1) for group in chosen]
        if not (is_common := np.all(sizes, axis=0)).any():
            return None
        return [
            group * (is_common / np.maximum(size, 1))[slices] / is_common.sum()
            for group, size in zip(chosen, sizes, strict=True)
        ]

    def with_cells(self, cells: pd.DataFrame) -> "Measured":
        """Describe the same cells by other factors."""
        changed = dataclasses.replace(self, cells=cells)
        vars(changed)["raw"] = self.raw  # which may be large
        return changed


def gathered(
    trials: pd.DataFrame, measure: str, by: Sequence[str], traits: Traits, *, is_exact: bool = False
) -> Measured | None:
    """Gather a column of searches or pairs, in the cells that these columns tell apart.

    Return None if no cell has a value. `is_exact` is for counts that are known to have no chance.
    """
    if trials.empty:
        return None
    cell, is_lost = group_numbers(trials, by), is_void(trials)
    if measure == "mistake":
        is_lost |= is_unjudged(trials)
    has_value = trials[measure].notna() & ~is_lost
    is_kept = (has_value | is_lost) & cell.isin(cell[has_value].unique())
    if measure not in SHARES:  # the trials that got past the guard are just the cheap ones
        is_cut = trials.filter(["stop", "ending", "ending_2"]).isin(["guard"]).any(axis=1)
        is_kept &= ~cell.isin(cell[is_cut].unique())
    if not is_kept.any():
        return None
    design = None if is_kept.all() else _cells(first_of_each(trials, cell), by)
    lost_cells = cell[is_lost & ~is_kept].nunique()
    trials = only(trials.assign(is_void=is_lost), is_kept)
    trials = trials.assign(cell=pd.factorize(cell[is_kept], sort=True)[0].astype(np.int32))
    firsts = first_of_each(trials, trials["cell"])
    may_be_exact = not is_exact and trial_kind_of(trials) == "search" and measure != "seconds"
    exact_cells = has_one_count(firsts, traits) if may_be_exact else is_exact
    cells = _cells(firsts, by)
    design = cells if design is None else design
    return Measured(measure, cells, traits, design, lost_cells, trials, exact_cells)


def _cells(firsts: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    def values(column: pd.Series) -> object:
        if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype == object:
            return pd.Series(column.to_numpy(object), dtype=object)
        return column.array

    cells = pd.DataFrame({name: values(firsts[name]) for name in by}, pd.RangeIndex(len(firsts)))
    return cells.assign(game=game_labels(cells)) if "game" in cells else cells


def trials_of(rows: pd.DataFrame, traits: Traits, columns: Iterable[str] = ()) -> pd.DataFrame:
    """Return one row for each trial of a study: its pairs, or its searches with these columns."""
    if trial_kind_of(rows) == "match":
        return without_twins(rows, traits)
    kept = [*factors_of(rows), *_FOR_SAMPLES, *columns]
    kept += ["move"] if "mistake" in kept else []
    rows = with_given_positions(rows[rows.columns.intersection(kept, sort=False)])
    return without_twins(rows, traits)


def each_gathered(trials: pd.DataFrame, measures: Sequence[str], traits: Traits) -> list[Measured]:
    """Gather those of the measures that have any value. Seeds are pooled, as replicates."""
    by = [name for name in factors_of(trials) if name != "seed"]
    return [found for name in measures if (found := gathered(trials, name, by, traits))]


def measured(
    run: Run, rows: pd.DataFrame, measure: str, also: Iterable[str] = ()
) -> Measured | None:
    """Gather a measure from one study's searches or pairs. Its `rows` `also` have these others."""
    if rows.empty:
        return None
    trials = with_move_measures(run, trials_of(rows, run.traits, names := [measure, *also]), names)
    return next(iter(each_gathered(trials, [measure], run.traits)), None)


def with_move_measures(run: Run, trials: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """Add those of the measures that come from a match's moves. A plain cost is the agent's."""
    if trial_kind_of(trials) == "search":
        return trials
    if "legal_moves" in measures:
        sums = by_trial(run, trials, "legal_moves")
        trials = trials.assign(legal_moves=sums["sum"] / sums["known"])
    columns = {name: f"{name.removesuffix('_per_move')}_per_move" for name in measures}
    if wanted := {name: column for name, column in columns.items() if column in MOVE_COSTS}:
        costs = move_costs(moves_of(run), trials, np.arange(len(trials))).set_axis(trials.index)
        trials = trials.assign(**{name: costs[column] for name, column in wanted.items()})
    return trials
