"""The hypothesis that a measure, or its ratio between two kinds of cell, keeps within bounds."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.claims.outcomes import AVERAGE, Check, Outcome, overall
from analysis.claims.rules import INCONCLUSIVE, between, distinct
from analysis.claims.series import links_of
from analysis.facts import fact
from analysis.hypotheses.checks import selects
from analysis.hypotheses.reading import Hypothesis
from analysis.runs.factors import groups, overrides_of, plain_rows
from analysis.stats.cell_means import Weights
from analysis.stats.elo import elo
from analysis.stats.intervals import Interval
from analysis.tables.measures import Measured
from analysis.tables.summaries import with_interval


class _Case(NamedTuple):
    name: str
    sides: list[Weights]  # those of one cell; or of `of`, `to` and any `saving_on`


def judge_bounds(hypothesis: Hypothesis, measured: Measured) -> Outcome:
    is_ratio = bool(hypothesis.of)
    cases = list(_ratios(hypothesis, measured) if is_ratio else _cells(hypothesis, measured))
    values = [_estimate(measured, case.sides) for case in cases]
    tests = distinct(values)
    column, checks, table = "ratio" if is_ratio else hypothesis.measure, [], []
    for case, value in zip(cases, values, strict=True):
        checks.append(check := _check(hypothesis, measured, case, value, tests))
        if value:
            shown = value.map(functools.partial(_in_its_units, hypothesis, measured, case))
            judged = {"samples": check.samples, "verdict": check.verdict}
            table.append({"cells": case.name, **with_interval(column, shown), **judged})
    average = None
    if len(cases) > 1:
        mean = _Case(AVERAGE, list(np.mean([case.sides for case in cases], axis=0)))
        average = _check(hypothesis, measured, mean, _estimate(measured, mean.sides), 1)
    keys = list(dict.fromkeys([*hypothesis.of, *hypothesis.to, *hypothesis.saving_on]))
    links = links_of(measured.cells, keys, list(dict.fromkeys([*keys, *measured.axes(keys)])))
    return Outcome(overall("cell", checks, average, links), pd.DataFrame(table))


def _cells(hypothesis: Hypothesis, measured: Measured) -> Iterator[_Case]:
    axes = measured.axes()
    for cell, factors in enumerate(plain_rows(measured.cells)):
        yield _Case(overrides_of(factors, axes) or hypothesis.study, [measured.evenly([cell])])


def _ratios(hypothesis: Hypothesis, measured: Measured) -> Iterator[_Case]:
    """Pair each cell of `of` with the cells of `to` that are alike in every other axis."""
    firsts = measured.rows.drop_duplicates("cell").sort_values("cell")
    selectors = [hypothesis.of, hypothesis.to, *filter(None, [hypothesis.saving_on])]
    keys = list(dict.fromkeys(key for selector in selectors for key in selector))
    factors = plain_rows(firsts[keys])
    is_of, *others_chosen = (
        pd.Series([selects(selector, cell) for cell in factors]) for selector in selectors
    )
    axes = measured.axes(keys)
    others = [axis for axis in axes if axis not in keys]
    ours = measured.cells[is_of]
    told_apart = [axis for axis in axes if ours[axis].nunique(dropna=False) > 1]
    for fixed, alike in groups(ours, told_apart):
        is_alike = pd.Series(measured.cells.index.isin(alike.index))
        if weights := measured.matched([is_alike, *others_chosen], others):
            yield _Case(overrides_of(fixed, told_apart) or hypothesis.study, weights)


def _estimate(measured: Measured, sides: list[Weights]) -> Interval | None:
    """Return a cell's mean, the logarithm of a ratio, or a ratio of two savings."""
    if len(sides) == 1:
        return measured.raw.weighted_sum(sides[0])
    if len(sides) == 2 and measured.is_cost:
        return measured.scaled.weighted_sum(sides[0] - sides[1])
    if len(sides) == 2:
        return measured.raw.sum_of_logs(sides, [1, -1])
    saved, most = (sides[2] - side for side in sides[:2])
    if not (whole := measured.raw.weighted_sum(most)).low > 0:  # then there is no share to speak of
        return None
    share = float(saved @ measured.raw.means) / whole.estimate
    error = measured.raw.weighted_sum((saved - share * most) / whole.estimate)  # the delta method
    return error.shifted(share - error.estimate)


def _in_its_units(hypothesis: Hypothesis, measured: Measured, case: _Case, number: float) -> float:
    """Put what `_estimate` gives on the scale of the bounds."""
    if len(case.sides) > 1:
        return float(np.exp(number)) if len(case.sides) == 2 else number
    number = float(np.clip(number, 0, 1)) if measured.is_share else number
    return float(elo(number)) if hypothesis.measure == "elo" else number


def _check(
    hypothesis: Hypothesis, measured: Measured, case: _Case, value: Interval | None, tests: int
) -> Check:
    if not value:
        return Check(case.name, INCONCLUSIVE, 0, [fact("no_ratio")])
    in_its_units = functools.partial(_in_its_units, hypothesis, measured, case)
    samples = measured.samples_in(np.sum(case.sides, axis=0))
    verdict = between(value, hypothesis.at_least, hypothesis.at_most, tests, in_its_units)
    kind = "ratio" if hypothesis.of else "mean"
    found = fact(kind, measure=hypothesis.measure, value=value.map(in_its_units), samples=samples)
    return Check(case.name, verdict, samples, [found])
