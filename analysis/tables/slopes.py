"""Fit the growth or the slope of a series: the cells that differ in one number."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.facts import Fact, fact
from analysis.row_types import Record, Scalar
from analysis.runs.factors import factors_of, groups, is_scale, steps_of
from analysis.runs.format import trial_kind_of
from analysis.stats.arrays import Floats
from analysis.stats.cell_means import Weights
from analysis.stats.intervals import Interval, simultaneous, slope_weights, t_quantile
from analysis.tables.measures import Measured

_FEWEST_DEPTHS = 4
#: No one base describes counts that clearly lie further than this share from the best fit.
MOST_MISFIT = 0.05


class Growth(NamedTuple):
    """The exponential that was fitted to a series. Its `base` is the factor for one step."""

    base: Interval
    levels: pd.Series  # those that it was fitted to, by cell
    weights: Floats  # of the logarithm of each of their means
    #: The mean factors of a step to an odd and to an even depth, where they really go by turns.
    by_parity: tuple[float, float] | None
    samples: int
    #: Where no exponential fits, the factor for one step between each level and the next.
    steps: Sequence[Interval] = ()

    @property
    def factors(self) -> Sequence[Interval]:
        """Return the base, or else the steps."""
        return self.steps or [self.base]

    @property
    def shown_base(self) -> Interval:
        return Interval(math.nan, math.nan, math.nan) if self.steps else self.base

    @property
    def fact(self) -> Fact:
        if self.steps:
            return fact("steps", steps=[step.estimate for step in self.steps], span=self.span)
        return fact("base", base=self.base, span=self.span)

    @property
    def span(self) -> str:
        return f"{self.levels.iat[0]:g} to {self.levels.iat[-1]:g}"

    def base_of(self, counts: Sequence[float]) -> float:
        """Fit other counts at the same levels in the same way, such as a theory's."""
        return float(np.exp(self.weights @ np.log(np.asarray(counts, dtype=float))))


def series_along(
    measured: Measured, axis: str, others: list[str]
) -> Iterator[tuple[Record, pd.Series]]:
    """Yield the other axes' values for each series, and its levels in order, indexed by cell."""
    cells = measured.cells[measured.cells[axis].notna()]
    for fixed, series in groups(cells, others):
        if len(series) > 1 and series[axis].is_unique:
            yield fixed, series[axis].astype(float).sort_values()


def fit_growth(measured: Measured, levels: pd.Series) -> Growth | None:
    """Fit an exponential to the cells' means.

    Along a depth it takes the deeper half, where the lower terms have died out, and none past the
    end of the game. Pruning grows by turns fast and slowly, so odd depths get a term of their own.
    """
    is_depth = str(levels.name).endswith("depth")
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
    base, by_parity = logarithm.map(np.exp), None
    logs = np.log(measured.raw.means[levels.index])
    bends = np.sign(np.diff(logs, 2))  # steps that fall steadily always bend the same way
    if odd is not None and is_unbroken and len(bends) > 1 and (bends[1:] * bends[:-1] < 0).all():
        factor = float(np.exp(odd @ logs))
        by_parity = base.estimate * factor, base.estimate / factor
    growth = Growth(base, levels, slope, by_parity, measured.samples_in(np.sum(cells, axis=0)))
    misfit = worst_misfit(measured, levels, has_parity)
    if not simultaneous(misfit, len(levels)).low > math.log1p(MOST_MISFIT):
        return growth
    stride = 2 if by_parity else 1  # steps that go by turns are taken two at a time
    steps = (
        measured.raw.sum_of_logs(
            [cells[at - stride], cells[at]], np.array([-1, 1]) / (places[at] - places[at - stride])
        )
        for at in range(stride, len(cells))
    )
    return growth._replace(by_parity=None, steps=[step.map(np.exp) for step in steps if step])


def worst_misfit(measured: Measured, levels: pd.Series, has_parity: bool = False) -> Interval:
    """Return the logarithm of the factor by which a mean lies furthest from an exponential."""
    places, cells = levels.to_numpy(), [measured.evenly([cell]) for cell in levels.index]
    terms = np.column_stack(
        [np.ones_like(places), places - places.mean(), has_parity * (places % 2)]
    )
    residuals = (np.eye(len(places)) - terms @ np.linalg.pinv(terms)).round(9)
    misfits = (measured.raw.sum_of_logs(cells, weights) for weights in residuals if weights.any())
    worst = max(filter(None, misfits), key=lambda gap: abs(gap.estimate), default=Interval(0, 0, 0))
    return worst if worst.estimate > 0 else worst.negated()


class Term(NamedTuple):
    """A number's slope, or else the step from a factor's first value to this `value`."""

    factor: str
    weights: Weights
    step: str = ""
    value: Scalar = None
    against: Scalar = None
    #: The cells' scatter about the fit leaves this much doubt, since another draw would differ.
    margin: float = 0
    #: These factors change with it, so that the fit cannot tell their effects apart.
    linked: tuple[str, ...] = ()

    def slope(self, measured: Measured) -> Interval:
        slope = measured.scaled.weighted_sum(self.weights)
        low, high = slope.estimate - self.margin, slope.estimate + self.margin
        if slope.has_voids:
            void_low, void_high = min(slope.void_low, low), max(slope.void_high, high)
            slope = slope._replace(void_low=void_low, void_high=void_high)
        return slope._replace(low=min(slope.low, low), high=max(slope.high, high))


def adjusted_terms(measured: Measured) -> list[Term]:
    """Fit all the factors at once, for cells that were drawn at random and so share no slices."""
    cells = measured.cells
    terms: list[Term] = []
    columns = [np.ones(len(cells))]

    def add(term: Term, values: pd.Series) -> None:
        column = values.to_numpy(float)
        column = column - column.mean()
        trial = np.column_stack([*columns, column])
        scaled = trial / np.maximum(np.linalg.norm(trial, axis=0), 1e-300)
        if np.linalg.matrix_rank(scaled, tol=1e-8) > len(columns):
            terms.append(term)
            columns.append(column)
            return
        shares = np.linalg.lstsq(scaled[:, :-1], scaled[:, -1])[0][1:]  # it follows earlier ones
        for place in np.flatnonzero(np.abs(shares) > 1e-6):
            if term.factor not in (terms[place].factor, *terms[place].linked):
                terms[place] = terms[place]._replace(linked=(*terms[place].linked, term.factor))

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
        term._replace(weights=row, margin=scatter * float(np.linalg.norm(row)))
        for term, row in zip(terms, weights[1:], strict=True)
    ]
