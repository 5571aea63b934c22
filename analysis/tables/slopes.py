"""Fit the growth or the slope of a series: the cells that differ in one number."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.runs.factors import factors_of, groups, is_scale, steps_of
from analysis.runs.format import trial_kind_of
from analysis.stats.cell_means import Weights
from analysis.stats.intervals import Interval, exponential, slope_weights, t_quantile
from analysis.tables.measures import Measured

_FEWEST_DEPTHS = 4


class Growth(NamedTuple):
    base: Interval
    levels: list[float]  # those that it was fitted to
    weights: Any  # of the logarithm of each of their means
    #: The mean factors of a step to an odd and to an even depth, where the fit can tell them apart.
    by_parity: tuple[float, float] | None
    samples: int


def series_along(
    measured: Measured, axis: str, others: list[str]
) -> Iterator[tuple[dict[str, Any], pd.Series]]:
    """Yield the other axes' values for each series, and its levels in order, indexed by cell."""
    cells = measured.cells[measured.cells[axis].notna()]
    for fixed, own in groups(cells, others):
        if len(own) > 1 and own[axis].is_unique:
            yield fixed, own[axis].astype(float).sort_values()


def fit_growth(measured: Measured, levels: pd.Series) -> Growth | None:
    """Fit an exponential to the cells' means.

    Along a depth it takes the deeper half, where the lower terms have died out, and none past the
    end of the game. Pruning grows by turns fast and slowly, so odd depths get a term of their own.
    """
    is_depth = str(levels.name).endswith("_depth")
    if is_depth:
        if levels.name == "agent_depth" and trial_kind_of(measured.rows) == "search":
            deepest = measured.rows.groupby("cell")["depth"].max()
            levels = levels[levels <= deepest[levels.index]]
        if len(levels) < 2:
            return None
        levels = levels.tail(max(_FEWEST_DEPTHS, (len(levels) + 1) // 2))
    places, cells = levels.to_numpy(), [measured.evenly([cell]) for cell in levels.index]
    terms = np.column_stack([np.ones_like(places), places, places % 2])
    is_unbroken = len(places) > 2 and (np.diff(places) == 1).all()
    has_parity = is_depth and (is_unbroken or 2 <= (places % 2).sum() <= len(places) - 2)
    slope, odd = np.linalg.pinv(terms)[1:] if has_parity else (slope_weights(places), None)
    if not (logarithm := measured.raw.sum_of_logs(cells, slope)):
        return None
    base, by_parity = exponential(logarithm), None
    if odd is not None and is_unbroken:
        factor = float(np.exp(odd @ np.log(measured.raw.means[levels.index])))
        by_parity = base.estimate * factor, base.estimate / factor
    samples = int(measured.raw.samples[levels.index].min())
    return Growth(base, list(places), slope, by_parity, samples)


class Term(NamedTuple):
    """A number's slope, or else the step from a factor's first value to this `value`."""

    factor: str
    weights: Weights
    step: str = ""
    value: Any = None
    against: Any = None
    #: The cells' scatter about the fit leaves this much doubt, since another draw would differ.
    margin: float = 0

    def slope(self, measured: Measured) -> Interval:
        estimate, _, high = measured.scaled.weighted_sum(self.weights)
        margin = max(high - estimate, self.margin)
        return Interval(estimate, estimate - margin, estimate + margin)


def adjusted_terms(measured: Measured) -> list[Term]:
    """Fit all the factors at once, for cells that were drawn at random and so share no slices."""
    cells, terms = measured.cells, []
    columns = [np.ones(len(cells))]

    def add(term: Term, column: Any) -> None:
        column = np.asarray(column, dtype=float)
        column = column - column.mean()
        trial = np.column_stack([*columns, column])
        scaled = trial / np.maximum(np.linalg.norm(trial, axis=0), 1e-300)
        if np.linalg.matrix_rank(scaled, tol=1e-8) > len(columns):  # or it follows earlier ones
            terms.append(term)
            columns.append(column)

    for factor in (name for name in factors_of(cells) if cells[name].nunique() > 1):
        is_set = cells[factor].notna()
        if is_scale(numbers := cells.loc[is_set, factor]):
            places, step = steps_of(factor, numbers, by_spread=False)
            column = pd.Series(places, numbers.index).reindex(cells.index).fillna(places.mean())
            add(Term(factor, np.empty(0), step), column)
        else:
            first, *later = sorted(numbers.unique())
            for value in later:
                add(Term(factor, np.empty(0), "", value, first), cells[factor].isin([value]))
    design, means = np.column_stack(columns), measured.scaled.means
    weights, freedom = np.linalg.pinv(design), len(cells) - len(columns)
    scatter = math.inf
    if freedom:
        misfit = np.linalg.norm(means - design @ weights @ means)
        scatter = float(t_quantile(freedom) * misfit / math.sqrt(freedom))
    return [
        term._replace(weights=own, margin=scatter * float(np.linalg.norm(own)))
        for term, own in zip(terms, weights[1:], strict=True)
    ]
