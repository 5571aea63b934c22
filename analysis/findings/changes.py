"""Compare two groups of cells, and say if their difference depends on some other axis."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.row_types import Record
from analysis.runs.factors import overrides_of, plain_rows
from analysis.stats.cell_means import Weights
from analysis.stats.intervals import Interval, simultaneous
from analysis.tables.measures import Measured
from analysis.tables.summaries import with_interval
from analysis.vocabulary import MOVE_COSTS
from analysis.wording import key_of

#: Parts disagree if they clearly differ by at least this, and by a third of the greater.
_LEAST_SHARE, _LEAST_RATIO, _LEAST_PLIES = 0.05, 1.25, 0.5


class Change(NamedTuple):
    """How one measure differs from one group of cells to another."""

    measured: Measured
    size: Interval  # a difference; or for a cost, a ratio
    elo: Interval | None = None
    #: If it is an average of parts that disagree: their axes, and the two that lie furthest apart.
    depends_on: Sequence[str] = ()
    extremes: Sequence[tuple[str, "Change"]] = ()

    @property
    def strength(self) -> float:
        return abs(math.log(self.size.estimate) if self.measured.is_cost else self.size.estimate)

    @property
    def columns(self) -> Record:
        kind = "ratio" if self.measured.is_cost else "change"
        columns = with_interval(f"{self.measured.measure}_{kind}", self.size)
        return {**columns, **(with_interval("elo_change", self.elo) if self.elo else {})}


def change_between(
    measured: Measured, first: Weights, second: Weights, others: Sequence[str] = ()
) -> Change:
    """`first` and `second` each weigh a mean of cells, which are matched in the `others`."""
    elo = None
    if measured.measure == "score":
        elo = measured.raw.sum_of_elos([first, second], [-1, 1])
    change = Change(measured, measured.change(second - first), elo)
    if measured.measure in MOVE_COSTS[1:]:  # these are given only as averages
        return change
    # Axes may also act only together, which shows in single cells alone.
    splits = [[axis] for axis in others] + ([list(others)] if len(others) > 1 else [])
    found = [_disagreement(change, first, second, axes, others) for axes in splits]
    gaps = [
        (-len(axes), gap, split) for axes, (gap, split) in zip(splits, found, strict=True) if gap
    ]
    return max(gaps, key=lambda item: item[:2])[2] if gaps else change


def _disagreement(
    change: Change, first: Weights, second: Weights, axes: list[str], others: Sequence[str]
) -> tuple[float, Change]:
    """Return the gap between the change's extreme parts, or 0 unless that is clear and strong."""
    measured = change.measured
    part = measured.grid.slices(axes)
    shares = np.bincount(part, first)
    if len(parts := np.flatnonzero(shares * np.bincount(part, second))) < 2:
        return 0, change
    sizes = np.bincount(part, (second - first) * measured.scaled.means)[parts] / shares[parts]
    ends = sorted(parts[[sizes.argmin(), sizes.argmax()]])
    weights = [(second - first) * (part == end) / shares[end] for end in ends]
    least = _LEAST_SHARE if measured.is_share else _LEAST_PLIES
    least = math.log(_LEAST_RATIO) if measured.is_cost else least
    if np.ptp(sizes) < max(least, np.abs(sizes).max() / 3):
        return 0, change
    gap = measured.scaled.weighted_sum(weights[1] - weights[0])
    _, low, high, *_ = simultaneous(gap, (len(others) + 1) * math.comb(len(parts), 2))
    if low <= 0 <= high:
        return 0, change
    cells, grid, is_compared = measured.cells, measured.grid, first > 0
    linked = itertools.chain(*(grid.linked_to(axis, others, is_compared) for axis in axes))
    # A part is named only by keys that have one value throughout it.
    naming = [name for name in linked if not grid.varies_within(part, name, is_compared)]
    axes = list(dict.fromkeys([*axes, *naming]))
    places = [int(np.argmax(is_compared & (part == end))) for end in ends]
    extremes = [
        (overrides_of(example, axes), Change(measured, measured.change(of_part)))
        for example, of_part in zip(plain_rows(cells[axes].iloc[places]), weights, strict=True)
    ]
    return np.ptp(sizes), change._replace(depends_on=axes, extremes=extremes)


def columns_of(changes: Sequence[Change]) -> Record:
    """Return the changes as a row of a table."""
    row = {name: value for change in changes for name, value in change.columns.items()}
    axes = dict.fromkeys(key_of(axis) for change in changes for axis in change.depends_on)
    return row | ({"depends_on": " ".join(axes)} if axes else {})
