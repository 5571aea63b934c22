"""Gather one measure of a study, such as its nodes or its score, cell by cell."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.runs.axes import study_axes
from analysis.runs.factors import (
    BOARD_FACTORS,
    factors_of,
    game_labels,
    group_numbers,
    has_budget,
    only,
    plain_rows,
)
from analysis.runs.format import SHARES, trial_kind_of
from analysis.runs.loading import Run
from analysis.runs.twins import without_twins
from analysis.stats.cell_means import CellMeans, Weights
from analysis.stats.intervals import Interval, exponential
from analysis.stats.matches import elo_interval, scored_pairs
from analysis.stats.samples import start_numbers
from analysis.tables.search_costs import efforts_in
from analysis.tables.summaries import completed, with_given_positions, with_interval
from analysis.traits import Traits

#: These span decades, so two cells are compared by a ratio, not by a difference.
COSTS = ("nodes", "leaves", "seconds")
#: A study may have a million searches, so only these columns are copied with the factors.
_FOR_SAMPLES = ("trial", "stop", "depth", "tree_seed", "start_key")


@dataclasses.dataclass(frozen=True)
class Measured:
    """`cells` has the factors of each cell that has any value. Seeds are pooled, as replicates."""

    measure: str
    cells: pd.DataFrame
    rows: pd.DataFrame  # its searches or pairs, each with the number of its `cell`
    _samples: pd.DataFrame  # each has a cell, a block and a value
    _is_exact: pd.Series
    traits: Traits

    @cached_property
    def raw(self) -> CellMeans:
        return self._means(self._samples["value"])

    @cached_property
    def is_cost(self) -> bool:
        return self.measure in COSTS and bool((self._samples["value"] > 0).all())

    @property
    def is_share(self) -> bool:
        return self.measure in SHARES

    @cached_property
    def scaled(self) -> CellMeans:
        """Return the means on the scale on which cells are compared: for a cost, its logarithm."""
        return self._means(np.log(self._samples["value"])) if self.is_cost else self.raw

    def change(self, weights: Weights) -> Interval:
        """Return a difference between cells; for a cost, the ratio of their geometric means."""
        difference = self.scaled.weighted_sum(weights)
        if self.is_share:
            return Interval(*map(float, np.clip(difference, -1, 1)))
        return exponential(difference) if self.is_cost else difference

    def shown(self, mean: Interval, name: str) -> Interval:
        """Keep a share's interval within 0 and 1. Under the name `elo`, a score becomes one."""
        if self.is_share:
            mean = Interval(*map(float, np.clip(mean, 0, 1)))
        return elo_interval(mean) if name == "elo" else mean

    def cell_intervals(self, name: str) -> pd.DataFrame:
        """Return each cell's mean and its interval, in columns of this name."""
        means = (self.raw.weighted_sum(self.evenly([cell])) for cell in self.cells.index)
        return pd.DataFrame(with_interval(name, self.shown(mean, name)) for mean in means)

    def axes(self, first: Iterable[str] = ()) -> list[str]:
        first = list(first)
        hidden = [name for name in BOARD_FACTORS if name not in first]
        return study_axes(self.cells.drop(columns=hidden, errors="ignore"), first)

    def evenly(self, cells: Iterable[int]) -> Weights:
        """Return the weights of the mean of these cells."""
        weights = np.zeros(len(self.cells))
        places = list(cells)
        weights[places] = 1 / len(places)
        return weights

    def samples_in(self, weights: Weights) -> int:
        return int(self.raw.samples[weights != 0].min())

    def matched(self, groups: Sequence[pd.Series], others: Iterable[str]) -> list[Weights] | None:
        """Weigh each group of cells over the slices of the other axes that they all have.

        An axis that one group has no use for, such as another evaluator's parameter, is averaged.
        """
        shared = [
            axis
            for axis in others
            if all(self.cells.loc[group, axis].notna().any() for group in groups)
        ]
        slices = group_numbers(self.cells, shared).to_numpy()
        sizes = [np.bincount(slices[group], minlength=slices.max() + 1) for group in groups]
        if not (is_common := np.all(sizes, axis=0)).any():
            return None
        return [
            group.to_numpy() * (is_common / np.maximum(size, 1))[slices] / is_common.sum()
            for group, size in zip(groups, sizes, strict=True)
        ]

    def _means(self, values: pd.Series) -> CellMeans:
        cells, blocks = self._samples["cell"], self._samples["block"]
        return CellMeans(cells, blocks, values, self._is_exact, are_shares=self.is_share)


def _values(run: Run, rows: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """Return the completed searches, or the scored pairs, with a column for each measure."""
    rows = without_twins(rows, run.traits)
    if trial_kind_of(rows) == "search":
        return completed(rows)
    pairs = scored_pairs(rows, run.traits)
    if "draws" in measures:
        draws = (rows["score"] == 0.5).groupby(rows["trial"], observed=True).mean()
        pairs["draws"] = pairs["trial"].map(draws)
    if "legal_moves" in measures:
        moves = run.columns("moves", "trial", "legal_moves").astype({"legal_moves": float})
        means = moves.groupby("trial", observed=True)["legal_moves"].mean()
        pairs["legal_moves"] = pairs["trial"].map(means)
    if costs := [name for name in measures if name in ("nodes", "seconds", "depth")]:
        effort = efforts_in(run, pairs["trial"]).reset_index()
        effort = effort[effort["side"] == "agent"].set_index("trial")
        for name in costs:
            total, count = ("plies", "unproven") if name == "depth" else (name, "moves")
            pairs[name] = pairs["trial"].map(effort[total] / effort[count])
    return pairs


def measured(
    run: Run, rows: pd.DataFrame, measure: str, also: Iterable[str] = ()
) -> Measured | None:
    """Gather a measure from one study's searches or games. Return None if no cell has a value.

    Its `rows` have the factors, and `also` these other measures.
    """
    if rows.empty:
        return None
    kept = [*factors_of(rows), *_FOR_SAMPLES, measure, *also]
    is_search = trial_kind_of(rows) == "search"
    if is_search:
        rows = with_given_positions(rows[rows.columns.intersection(kept, sort=False)])
    # The trials that got past the guard are the cheap ones, and no fair sample of their cell.
    cell = group_numbers(rows, _pooled_factors(rows))
    if len(cut_short := cell[rows["stop" if is_search else "ending"] == "guard"]):
        rows = rows[~cell.isin(cut_short)]
    if rows.empty:
        return None
    rows = _values(run, rows, [measure, *also])
    if (rows := only(rows, rows[measure].notna())).empty:
        return None
    cell = group_numbers(rows, _pooled_factors(rows))
    firsts = rows.loc[cell.drop_duplicates().sort_values().index].reset_index(drop=True)
    samples = pd.DataFrame({"cell": cell, "value": rows[measure].astype(float)})
    if is_search:  # each board is one sample, however often it was searched
        samples["block"] = rows["start"]
        samples = samples.groupby(["cell", "block"], as_index=False).mean()
        is_exact = _has_one_count(firsts, run.traits) & (measure != "seconds")
    else:
        samples["block"], is_exact = _blocks(rows, cell), pd.Series(False, firsts.index)
    cells = firsts[_pooled_factors(rows)].assign(game=game_labels(firsts))
    for name in cells.select_dtypes("category"):
        cells[name] = cells[name].astype(object)
    return Measured(measure, cells, rows.assign(cell=cell), samples, is_exact, run.traits)


def _pooled_factors(rows: pd.DataFrame) -> list[str]:
    return [name for name in factors_of(rows) if name != "seed"]


def _blocks(pairs: pd.DataFrame, cell: pd.Series) -> pd.Series:
    """Cells share the opening of each seed. Where pairs replay one another, so does a board."""
    is_replay = pd.DataFrame({"cell": cell, "sample": pairs["sample"]}).duplicated()
    by_seed = pairs.groupby("trial_seed").ngroup()
    return by_seed.where(~cell.isin(cell[is_replay]), -1 - start_numbers(pairs))


def _has_one_count(cells: pd.DataFrame, traits: Traits) -> pd.Series:
    """Say in which cells any further search would give the same counts, as one sample does."""
    agents = plain_rows(cells[traits.chance_factors(["agent"])])
    is_steady = pd.Series([traits.uses_chance(agent, ["agent"]) is False for agent in agents])
    is_one_board = cells["tree_seed"].isna() & (
        cells["position"].notna() | cells["opening_plies"].isin([0])
    )
    is_built = cells.reindex(columns=["game_order"])["game_order"].isin(["best", "worst"])
    follows_the_order = (
        cells["agent_evaluator"].isin(traits.evaluators(is_exact=True))
        & (cells["agent_ordering"] == "none")
        & cells["agent_algorithm"].isin(traits.plain_pruning)
    )
    is_one_shape = (
        cells["game"].isin(traits.regular_trees)
        & (cells["agent_algorithm"].isin(traits.full_width) | is_built & follows_the_order)
        & ~has_budget(cells)
        & ~cells["judge"].astype(bool)
    )
    return (is_steady & (is_one_board | is_one_shape)).astype(bool)
