"""The hypothesis that a measure rises, or falls, along an axis."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.claims.forms.assessments import (
    CAUTION,
    Assessment,
    cautious,
    combined,
    linked_note,
)
from analysis.claims.series import NO_EFFECT
from analysis.claims.trends import Trend
from analysis.claims.verdicts import FAILS, INCONCLUSIVE, NO_SAVING, Part, rises, spoken
from analysis.figures.charts import Chart
from analysis.figures.study_charts import grid_chart
from analysis.hypotheses.reading import Hypothesis
from analysis.runs.factors import overrides_of, steps_of
from analysis.runs.format import Layout
from analysis.stats.cell_means import Weights
from analysis.stats.intervals import Interval, slope_weights
from analysis.tables.measures import Measured
from analysis.tables.slopes import adjusted_terms, series_along
from analysis.tables.summaries import with_interval
from analysis.wording import key_of, listed

#: This change is too small to matter in a measure that is neither a share nor a cost.
_NO_CHANGE = 0.01


class _Slope(NamedTuple):
    name: str
    weights: Weights
    span: float  # from the lowest level to the highest, in steps
    gain: Interval
    trend: Trend | None = None  # of a score, which has its Elo too


def judge_direction(hypothesis: Hypothesis, measured: Measured, is_sampled: bool) -> Assessment:
    axis = hypothesis.axis
    assert axis
    others = [other for other in measured.axes([axis]) if other != axis]
    levels = np.unique(measured.cells[axis].dropna().astype(float))
    places, step = steps_of(axis, levels, by_spread=not is_sampled)
    steps = pd.Series(places, levels)
    if is_sampled:
        terms = [term for term in adjusted_terms(measured) if term.factor == axis]
        linked = [
            f"{key_of(axis)} changes together with {listed(map(key_of, term.linked))}"
            for term in terms
            if term.linked
        ]
        slopes = [
            _Slope("all cells", term.weights, np.ptp(places), term.slope(measured))
            for term in terms
        ]
    else:
        slopes = list(_slopes(hypothesis, measured, others, steps))
        linked = linked_note(measured.cells.dropna(subset=axis), axis, others)
    judged = [_judged(hypothesis, measured, slope, step, len(slopes)) for slope in slopes]
    parts = [part for part, _ in judged]
    if len(slopes) > 1:
        weights = np.mean([slope.weights for slope in slopes], axis=0)
        span = max(slope.span for slope in slopes)
        average = _Slope("on average", weights, span, measured.scaled.weighted_sum(weights))
        parts = combined(parts, "series", _judged(hypothesis, measured, average, step, 1)[0])
    direction, key = hypothesis.form.removesuffix("_with"), key_of(axis)
    side = "above" if direction == "rises" else "below"
    return Assessment(
        f"In {hypothesis.study}, {hypothesis.measure} {direction} with {key}.",
        f"{hypothesis.measure} {direction} with {key}",
        f"Each series of cells gives a least-squares slope, a {step}. Holds if the 95% interval of "
        f"every slope is {side} zero. Fails if one is on the other side, or if its whole change is "
        f"within {_margin(measured):g} of none." + CAUTION,
        parts,
        pd.DataFrame(row for _, row in judged),
        [_chart(hypothesis, measured)],
        linked,
        [
            f"{slope.name}: {slope.trend.levelling(step)}."
            for slope in slopes
            if slope.trend and slope.trend.levelling(step)
        ],
    )


def _slopes(
    hypothesis: Hypothesis, measured: Measured, others: list[str], steps: pd.Series
) -> Iterator[_Slope]:
    axis = str(hypothesis.axis)
    for fixed, levels in series_along(measured, axis, others):
        places, name = steps[levels].to_numpy(), overrides_of(fixed, others) or hypothesis.study
        weights = measured.weighing(levels.index, slope_weights(places))
        trend = Trend.of(name, measured, levels, places) if measured.measure == "score" else None
        gain = measured.scaled.weighted_sum(weights)
        yield _Slope(name, weights, np.ptp(places), gain, trend)


def _margin(measured: Measured) -> float:
    return NO_EFFECT if measured.is_share else NO_SAVING if measured.is_cost else _NO_CHANGE


def _judged(
    hypothesis: Hypothesis, measured: Measured, slope: _Slope, step: str, tests: int
) -> tuple[Part, dict[str, object]]:
    gain = slope.gain
    effect = gain if hypothesis.form == "rises_with" else gain.negated()
    samples, margin = measured.samples_in(slope.weights), _margin(measured) / slope.span
    verdict = rises(effect, margin, tests)
    widened = cautious(effect, samples, tests, measured.raw.is_exact(slope.weights))
    if verdict == FAILS and rises(widened, margin) != FAILS:
        verdict = INCONCLUSIVE
    if measured.is_cost:
        gain = gain.map(np.exp)
        text = f"{measured.measure} ×{spoken(gain, '.4g')}"
    else:
        text = slope.trend.gain if slope.trend else f"{measured.measure} {spoken(gain, '+z.3g')}"
    row = {"series": slope.name, **with_interval("factor" if measured.is_cost else "slope", gain)}
    part = Part(slope.name, verdict, f"{text} a {step}, over {samples:,} samples a cell", samples)
    return part, row | {"samples": samples, "verdict": verdict}


def _chart(hypothesis: Hypothesis, measured: Measured) -> Chart:
    table = measured.cells.join(measured.cell_intervals(hypothesis.measure))
    return grid_chart(
        f"claim.{hypothesis.name}",
        f"The mean of {hypothesis.measure}, with its 95% interval.",
        table[table[hypothesis.axis].notna()],
        hypothesis.measure,
        Layout(x=hypothesis.axis),
        log_y=measured.is_cost,
    )
