"""The hypothesis that a measure grows exponentially along an axis, with a given base."""

import math

import numpy as np
import pandas as pd

from analysis.claims.outcomes import Check, Outcome, overall
from analysis.claims.rules import INCONCLUSIVE, all_of, distinct, near
from analysis.claims.series import links_of
from analysis.facts import fact
from analysis.hypotheses.reading import Hypothesis
from analysis.runs.factors import overrides_of, plain_rows
from analysis.tables.measures import Measured
from analysis.tables.slopes import Growth, fit_growth, series_along
from analysis.tables.summaries import with_interval

_DEFAULT_TOLERANCE = 0.05


def judge_growth(hypothesis: Hypothesis, measured: Measured) -> Outcome | None:
    axis = str(hypothesis.axis)
    others = [other for other in measured.axes([axis]) if other != axis]
    fits = [
        (overrides_of(fixed, others), levels, growth)
        for fixed, levels in series_along(measured, axis, others)
        if (growth := fit_growth(measured, levels))
    ]
    tests, checks, rows, means = distinct(growth.base for *_, growth in fits), [], [], []
    for name, levels, growth in fits:
        base = _stated_base(hypothesis, measured.cells.loc[levels.index])
        checks.append(check := _check(name or hypothesis.study, hypothesis, base, growth, tests))
        fitted = {"fitted_from": growth.levels.iat[0], "fitted_to": growth.levels.iat[-1]}
        rows.append(
            {"series": check.scope, **fitted, **with_interval("base", growth.shown_base)}
            | {"predicted": base, "verdict": check.verdict}
        )
        means.append(_means(measured, levels, growth, base).assign(series=name))
    if not fits:
        return None
    links = links_of(measured.cells.dropna(subset=axis), [axis], others)
    plotted = {"means": pd.concat(means, ignore_index=True)}
    return Outcome(overall("series", checks, links=links), pd.DataFrame(rows), plotted=plotted)


def tolerance_of(hypothesis: Hypothesis) -> float:
    """Return the share by which a fitted base may differ from the stated one."""
    return hypothesis.tolerance or _DEFAULT_TOLERANCE


def _stated_base(hypothesis: Hypothesis, cells: pd.DataFrame) -> float:
    """Return NaN unless the formula gives one positive number in all these cells."""
    assert hypothesis.formula
    base, *others = {hypothesis.formula.value(cell) for cell in plain_rows(cells)}
    return float(base) if base and base > 0 and not others else math.nan


def _check(scope: str, hypothesis: Hypothesis, base: float, growth: Growth, among: int) -> Check:
    if math.isnan(base):
        return Check(scope, INCONCLUSIVE, growth.samples, [growth.fact, fact("no_stated_base")])
    verdict = grows_by(growth, base, tolerance_of(hypothesis), among)
    return Check(scope, verdict, growth.samples, [growth.fact, fact("stated_base", predicted=base)])


def grows_by(growth: Growth, base: float, tolerance: float, among: int = 1) -> str:
    """Judge one series. Where no one base fits, each step must be the stated one."""
    tests = among * len(growth.factors)
    return all_of(near(factor, base, tolerance, tests) for factor in growth.factors)


def _means(measured: Measured, levels: pd.Series, growth: Growth, base: float) -> pd.DataFrame:
    """Return each level's mean, and a line with the stated base through those that were fitted."""
    means = measured.cell_intervals("mean").loc[levels.index].assign(level=levels)
    if math.isnan(base):
        return means
    fitted = means.loc[growth.levels.index]
    steps = fitted["level"] - fitted["level"].mean()
    logs = np.log(fitted["mean"]).mean() + math.log(base) * steps
    return means.assign(predicted=np.exp(logs.clip(-700, 700)))
