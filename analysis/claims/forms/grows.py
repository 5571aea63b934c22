"""The hypothesis that a measure grows exponentially along an axis, with a given base."""

import math

import numpy as np
import pandas as pd

from analysis.claims.forms.assessments import (
    CAUTION,
    Assessment,
    between,
    cautious,
    combined,
    linked_note,
)
from analysis.claims.verdicts import INCONCLUSIVE, Part, spoken
from analysis.figures.charts import Chart, points_of
from analysis.hypotheses.reading import Hypothesis
from analysis.runs.factors import overrides_of, plain_rows, title
from analysis.tables.measures import Measured
from analysis.tables.slopes import Growth, fit_growth, series_along
from analysis.tables.summaries import with_interval
from analysis.wording import key_of

DEFAULT_TOLERANCE = 0.05


def judge_growth(hypothesis: Hypothesis, measured: Measured) -> Assessment:
    axis, formula, measure = hypothesis.axis, hypothesis.formula, measured.measure
    assert axis
    assert formula
    tolerance = hypothesis.tolerance or DEFAULT_TOLERANCE
    others = [other for other in measured.axes([axis]) if other != axis]
    fits = [
        (overrides_of(fixed, others), levels, growth)
        for fixed, levels in series_along(measured, axis, others)
        if (growth := fit_growth(measured, levels))
    ]
    parts, rows, points = [], [], []
    for name, levels, growth in fits:
        bases = {formula.value(cell) for cell in plain_rows(measured.cells.loc[levels.index])}
        base = float(bases.pop() or math.nan) if len(bases) == 1 else math.nan
        is_exact = measured.raw.is_exact(measured.evenly(levels.index))
        part = _part(name or hypothesis.study, growth, base, tolerance, len(fits), is_exact)
        parts.append(part)
        rows.append(
            {
                "series": part.scope,
                "fitted_from": growth.levels.iat[0],
                "fitted_to": growth.levels.iat[-1],
            }
            | with_interval("base", growth.base)
            | {"predicted": base, "verdict": part.verdict}
        )
        points.append(_points(measured, levels, growth, base).assign(series=name))
    caption = (
        f"The mean of {measure}, with its 95% interval. A dashed line has the stated base, over "
        "the range that was fitted."
    )
    charts = [
        Chart(
            f"claim.{hypothesis.name}", caption, pd.concat(points), title(axis), measure, log_y=True
        )
        for _ in points[:1]
    ]
    if hypothesis.published and rows:
        bases_found = points_of(pd.DataFrame(rows), "series", "base").drop(columns="series")
        caption = "The fitted base, with its 95% interval, and the stated one as a dash."
        charts.insert(0, Chart(f"claim.{hypothesis.name}.base", caption, bases_found, "", "base"))
    key = key_of(axis)
    return Assessment(
        f"In {hypothesis.study}, each step of {key} multiplies {measure} by {formula.text}.",
        f"{measure} ∝ ({formula.text}) ** {key}",
        "An exponential is fitted to the means of each series. Along a depth it takes the deeper "
        "half, and at least four, with a term for odd depths. Holds if the 95% interval of every "
        f"base is within {tolerance * 100:.3g}% of the stated one. Fails if one is wholly outside."
        + CAUTION,
        combined(parts, "series") if parts else [],
        pd.DataFrame(rows),
        charts,
        linked_note(measured.cells.dropna(subset=axis), axis, others),
    )


def _part(
    name: str, growth: Growth, base: float, tolerance: float, tests: int, is_exact: bool
) -> Part:
    fitted = f"base {spoken(growth.base, '.3f')} from {growth.span}"
    if not base > 0:
        reason = f"{fitted}; the stated base is not one positive number along this series"
        return Part(name, INCONCLUSIVE, reason, growth.samples)
    widened = cautious(growth.base, growth.samples, tests, is_exact)
    verdict = between(growth.base, widened, base * (1 - tolerance), base * (1 + tolerance))
    return Part(name, verdict, f"{fitted}, against {base:.4g}", growth.samples)


def _points(measured: Measured, levels: pd.Series, growth: Growth, base: float) -> pd.DataFrame:
    cells = measured.cell_intervals("y").loc[levels.index].assign(level=levels)
    points = points_of(cells, "level", "y").reset_index(drop=True)
    if not base > 0:
        return points
    fitted = points[points["x"].isin(growth.levels)]
    logs = np.log(fitted["y"]).mean() + math.log(base) * (fitted["x"] - fitted["x"].mean())
    return points.assign(predicted=np.exp(logs.clip(-700, 700)))
