"""Choose which of a grid's axes a figure shows, by how much each moves the measure."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.runs.axes import ranges_along
from analysis.runs.factors import group_numbers, labels, title
from analysis.wording import listed

MOST_PANELS = 6
#: An axis is merged if, on average and at most, it moves a point by less of the figure's height.
_MEAN_MOVE, _GREATEST_MOVE = 0.01, 0.08


class Simplified(NamedTuple):
    cells: pd.DataFrame
    axes: list[str]  # those that are left, with the one that matters most first
    note: str  # on those that are not


def simplified(
    cells: pd.DataFrame, axes: list[str], placed: list[str], is_log: bool, cost: str = ""
) -> Simplified:
    """Merge the axes that do nothing, and hold the least of the rest fixed if they are too many.

    `cells` has the factors, and the columns of a chart's points. The `placed` axes all stay.
    """
    moves = _moves(cells, axes, placed, cells["y"], is_log)
    if cost:
        across = _moves(cells, axes, placed, cells[cost], is_log=True)
        moves = {axis: moves[axis].clip(lower=across[axis]) for axis in axes}
    idle = [axis for axis in axes if _is_idle(moves[axis])]
    if len(axes) < 2:  # colours alone can show that one axis does nothing
        idle = []
    axes = sorted(
        (axis for axis in axes if axis not in idle),
        key=lambda axis: (axis == "seed", -moves[axis].mean() if len(moves[axis]) else -1),
    )
    notes = []
    if idle:
        same = cells.groupby(group_numbers(cells, [*placed, *axes]))
        means = same[["y", "predicted", *filter(None, [cost])]].transform("mean")
        low, high = same[["low"]].transform("min"), same[["high", "cut_at"]].transform("max")
        cells = cells.assign(**means, **low, **high)[same.cumcount() == 0].drop(columns=idle)
        names = (title(axis).partition(" (")[0] for axis in idle)
        notes.append(f"pooled over {listed(names, most=9)}, of little or no effect")
    held = []
    while len(axes) > 2 and group_numbers(cells, axes[1:]).nunique() > MOST_PANELS:
        # The value that has the most theory to show is kept, or else the first.
        value = group_numbers(cells, [axis := axes.pop()])
        cells = cells[value == cells["predicted"].notna().groupby(value).sum().idxmax()]
        held.append(axis)
    if held:
        notes.append(f"only {labels(cells.head(1), held)[0]}")
    return Simplified(cells, axes, "; ".join(notes))


def _is_idle(moves: pd.Series) -> bool:
    return bool(moves.mean() < _MEAN_MOVE and moves.max() < _GREATEST_MOVE)


def _moves(
    cells: pd.DataFrame, axes: list[str], placed: list[str], values: pd.Series, is_log: bool
) -> dict[str, pd.Series]:
    """Return how far each axis moves the values in each slice, as a share of their whole range."""
    values = values.astype(float)
    values = values.where(values > 0).apply(np.log) if is_log else values
    finite = values[np.isfinite(values)]
    values = values.clip(finite.min(), finite.max()) / (finite.max() - finite.min() or 1)
    ranges = ranges_along(cells, [*placed, *axes], values)
    return {axis: ranges[axis].clip(upper=1) for axis in axes}
