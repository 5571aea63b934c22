"""The hypothesis that a measure rises, or falls, along an axis. This is the one trend test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.claims.outcomes import AVERAGE, Check, Outcome, overall
from analysis.claims.rules import NO_EFFECT, NO_SAVING, distinct, rises
from analysis.claims.series import links_of
from analysis.facts import Fact, fact
from analysis.hypotheses.reading import Hypothesis
from analysis.runs.factors import overrides_of, steps_of
from analysis.stats.cell_means import Weights
from analysis.stats.intervals import Interval, slope_weights
from analysis.stats.levelling import levelling_off
from analysis.tables.measures import Measured
from analysis.tables.slopes import adjusted_terms, series_along
from analysis.tables.summaries import with_interval
from analysis.vocabulary import SHARES

#: This change is too small to matter in a measure that is neither a share nor a cost.
_NO_CHANGE = 0.01


class Trend(NamedTuple):
    """The least-squares slope of a measure, along one series or on average over several."""

    name: str
    measured: Measured
    weights: Weights
    gain: Interval  # for one step; of a cost, in its logarithm
    step: str  # such as `ply`
    places: NDArray[np.floating]  # of the levels, counted in steps
    levels: pd.Series | None = None  # by cell, if it is one series

    @classmethod
    def along(cls, name: str, measured: Measured, levels: pd.Series) -> "Trend":
        axis = str(levels.name)
        every = np.unique(measured.cells[axis].dropna().astype(float))
        scale, step = steps_of(axis, every)
        places = scale[every.searchsorted(levels.to_numpy(float))]
        weights = measured.weighing(levels.index, slope_weights(places))
        gain = measured.scaled.weighted_sum(weights)
        return cls(name, measured, weights, gain, step, places, levels)

    @property
    def elo(self) -> Interval | None:
        has_elo = self.measured.measure == "score" and self.levels is not None
        return self.measured.elo_change(self.weights) if has_elo else None

    def sum_of_elos(self, weights: NDArray[np.floating]) -> Interval | None:
        """`weights` has one for each level."""
        assert self.levels is not None
        return self.measured.elo_change(self.measured.weighing(self.levels.index, weights))

    @property
    def size(self) -> Interval:
        """Return the gain as it is shown: of a cost, as a factor."""
        return self.gain.map(np.exp) if self.measured.is_cost else self.gain

    def check(self, hypothesis: Hypothesis, among: int) -> Check:
        measured = self.measured
        effect = self.gain if hypothesis.form == "rises_with" else self.gain.negated()
        margin = margin_of(measured.measure, measured.is_cost) / np.ptp(self.places)
        samples = measured.samples_in(self.weights)
        numbers = {"measure": measured.measure, "step": self.step, "samples": samples}
        if measured.is_cost:
            found = fact("factor_a_step", factor=self.size, **numbers)
        elif rating := self.elo:
            found = fact("elo_a_step", slope=self.gain, elo=rating, **numbers)
        else:
            found = fact("change_a_step", slope=self.gain, **numbers)
        return Check(self.name, rises(effect, margin, among), samples, [found])

    @property
    def levelling(self) -> list[Fact]:
        """Find where a gain in Elo levels off, if it clearly does."""
        if self.levels is None or self.measured.measure != "score":
            return []
        if not (found := levelling_off(self.places, self.sum_of_elos)):
            return []
        where = {"axis": self.levels.name, "level": self.levels.iat[found.place]}
        gains = {"before": found.before.estimate, "after": found.after}
        return [fact("levels_off", series=self.name, step=self.step, **gains, **where)]


def margin_of(measure: str, is_cost: bool) -> float:
    """Return the change, over a whole range, that is too small to matter."""
    return NO_EFFECT if measure in SHARES else NO_SAVING if is_cost else _NO_CHANGE


def on_average(trends: Sequence[Trend]) -> Trend:
    """Average the trends of several series of one grid."""
    widest = max(trends, key=lambda trend: np.ptp(trend.places))
    weights = np.mean([trend.weights for trend in trends], axis=0)
    gain = widest.measured.scaled.weighted_sum(weights)
    return widest._replace(name=AVERAGE, weights=weights, gain=gain, levels=None)


def judge_direction(hypothesis: Hypothesis, measured: Measured, is_sampled: bool) -> Outcome:
    axis = str(hypothesis.axis)
    cells = measured.cells.dropna(subset=axis)
    others = [other for other in measured.axes([axis]) if other != axis]
    if is_sampled:  # the cells form no series, so one fit takes them all
        places, step = steps_of(axis, np.unique(cells[axis].astype(float)), by_spread=False)
        terms = [term for term in adjusted_terms(measured) if term.factor == axis]
        trends = [
            Trend("all cells", measured, term.weights, term.slope(measured), step, places)
            for term in terms
        ]
        links = [
            fact("linked", axis=axis, linked=list(term.linked)) for term in terms if term.linked
        ]
    else:
        trends = [
            Trend.along(overrides_of(fixed, others) or hypothesis.study, measured, levels)
            for fixed, levels in series_along(measured, axis, others)
        ]
        links = links_of(cells, [axis], others)
    tests = distinct(trend.gain for trend in trends)
    checks = [trend.check(hypothesis, tests) for trend in trends]
    column = "factor" if measured.is_cost else "slope"
    table = pd.DataFrame(
        {"series": check.scope, **with_interval(column, trend.size)}
        | {"samples": check.samples, "verdict": check.verdict}
        for trend, check in zip(trends, checks, strict=True)
    )
    average = on_average(trends).check(hypothesis, 1) if len(trends) > 1 else None
    return Outcome(
        overall("series", checks, average, links),
        table,
        notes=[found for trend in trends for found in trend.levelling],
        plotted={"cells": cells.join(measured.cell_intervals(hypothesis.measure))},
    )
