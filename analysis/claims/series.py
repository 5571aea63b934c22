"""A series is a set of cells that differ in one thing, and share their openings or positions."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from analysis.claims.selections import named_groups
from analysis.facts import Fact, fact
from analysis.runs.axes import linked_to
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.tables.measures import Measured, gathered
from analysis.tables.move_sums import moves_of
from analysis.tables.search_costs import efforts
from analysis.tables.summaries import score_and_elo


def series_of(run: Run, trials: pd.DataFrame, measure: str, factor: str) -> Measured | None:
    """Gather a measure at each level of a factor, from the lowest up, if two have a value."""
    series = gathered(trials, measure, [factor], run.traits)
    return series if series and len(series.cells) > 1 else None


def each_series(
    run: Run, trials: pd.DataFrame, measure: str, factor: str
) -> list[tuple[str, Measured]]:
    """Return, with its name, each series of these trials along a factor."""
    groups = named_groups(run, trials, [factor])
    found = ((name, series_of(run, same, measure, factor)) for name, same in groups)
    return [(name, series) for name, series in found if series]


def score_at(series: Measured, places: Sequence[float], target: float) -> Interval | None:
    """Interpolate the score between the first two neighbouring cells around `target`."""
    for cell in range(len(places) - 1):
        before, after = places[cell : cell + 2]
        is_around = min(before, after) <= target <= max(before, after)
        if is_around and 0 < abs(after - before) < math.inf:
            share = (target - before) / (after - before)
            weights = series.weighing([cell, cell + 1], [1 - share, share])
            return series.raw.weighted_sum(weights).clipped(0, 1)
    return None


def strengths(series: Measured) -> pd.DataFrame:
    """Return the columns of each match in a table."""
    return pd.DataFrame(
        {"pairs": series.rows.groupby("cell").size(), **score_and_elo(series.raw.each)}
    )


def efforts_by_cell(run: Run, series: Measured) -> dict[str, pd.DataFrame]:
    """Return each side's sums in each match, with its mean `depth`."""
    return efforts(moves_of(run), series.rows["trial"], series.rows["cell"].to_numpy())


def links_of(cells: pd.DataFrame, axes: Iterable[str], others: list[str]) -> list[Fact]:
    """Find the keys, outside the `others`, that change together with each of these axes.

    The rows cannot tell such keys apart, so a verdict names them all.
    """
    found = {axis: linked_to(cells, axis, others) for axis in axes}
    return [fact("linked", axis=axis, linked=linked) for axis, linked in found.items() if linked]
