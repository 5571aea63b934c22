"""The hypothesis that a measure, or its ratio between two kinds of cell, keeps within bounds."""

import math
from collections.abc import Iterator
from typing import NamedTuple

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
from analysis.hypotheses.checks import selects
from analysis.hypotheses.reading import Hypothesis, selector_text
from analysis.runs.factors import groups, overrides_of, plain_rows, title
from analysis.stats.cell_means import Weights
from analysis.stats.intervals import Interval
from analysis.tables.measures import Measured
from analysis.tables.summaries import with_interval
from analysis.wording import factor_of, plural


class _Case(NamedTuple):
    name: str
    sides: list[Weights]  # those of one cell; or of `of`, `to` and any `saving_on`


def judge_bounds(hypothesis: Hypothesis, measured: Measured) -> Assessment:
    is_ratio, least, most = bool(hypothesis.of), hypothesis.at_least, hypothesis.at_most
    cases = list(_ratios(hypothesis, measured) if is_ratio else _cells(hypothesis, measured))
    judged = [found for case in cases if (found := _judged(hypothesis, measured, case, len(cases)))]
    parts, column = [part for part, _ in judged], "ratio" if is_ratio else hypothesis.measure
    table = pd.DataFrame(
        {"cells": part.scope, **with_interval(column, value), "samples": part.samples}
        | {"verdict": part.verdict}
        for part, value in judged
    )
    judged_names = {part.scope for part in parts}
    unjudged = (case.name for case in cases if case.name not in judged_names)
    parts += [Part(name, INCONCLUSIVE, "the ratio has no value", 0) for name in unjudged]
    if len(parts) > 1:
        mean = _Case("on average", list(np.mean([case.sides for case in cases], axis=0)))
        average = _judged(hypothesis, measured, mean, 1)
        parts = combined(parts, "cell", average[0] if average else None)
    subject = hypothesis.measure
    if is_ratio:
        sides = " to ".join(map(selector_text, (hypothesis.of, hypothesis.to)))
        subject = f"the ratio of {subject} at {sides}"
    if hypothesis.saving_on:
        subject = f"{subject}, in what each saves on {selector_text(hypothesis.saving_on)},"
    ends = {"at least": least, "at most": most}
    bounds = " and ".join(f"{word} {end:g}" for word, end in ends.items() if math.isfinite(end))
    method = (
        "A ratio of costs is a geometric mean, of paired positions where the game is the same. "
    )
    return Assessment(
        f"In {hypothesis.study}, {subject} is {bounds}.",
        f"{column} is {bounds}",
        (method if is_ratio and measured.is_cost and not hypothesis.saving_on else "")
        + "Holds if in every cell the 95% interval keeps within the bounds. Fails if in one it is "
        "wholly outside." + CAUTION,
        parts,
        table,
        [_chart(hypothesis, subject, table, column)] if judged else [],
        _also_differing(hypothesis, measured) if is_ratio else [],
    )


def _also_differing(hypothesis: Hypothesis, measured: Measured) -> list[str]:
    keys = [*hypothesis.of, *hypothesis.to, *hypothesis.saving_on]
    others = [*keys, *(axis for axis in measured.axes(keys) if axis not in keys)]
    notes = (
        note for key in dict.fromkeys(keys) for note in linked_note(measured.cells, key, others)
    )
    return list(notes)


def _chart(hypothesis: Hypothesis, subject: str, table: pd.DataFrame, column: str) -> Chart:
    points, x_title = points_of(table, "cells", column), ""
    parts = table["cells"].str.extract(r"^([\w.]+)=(\S+)$")
    if parts[0].nunique(dropna=False) == 1 and parts[0].notna().all():  # one key tells them apart
        points["x"], x_title = parts[1], title(factor_of(parts[0].iat[0]))
    return Chart(
        f"claim.{hypothesis.name}",
        f"This is {subject.rstrip(',')}, with its 95% interval. A bound is dotted.",
        points,
        x_title,
        title(column),
        references=tuple(filter(math.isfinite, (hypothesis.at_least, hypothesis.at_most))),
    )


def _cells(hypothesis: Hypothesis, measured: Measured) -> Iterator[_Case]:
    axes = measured.axes()
    for cell, factors in measured.cells.iterrows():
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
    for fixed, own in groups(ours, told_apart):
        is_own = pd.Series(measured.cells.index.isin(own.index))
        if weights := measured.matched([is_own, *others_chosen], others):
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


def _judged(
    hypothesis: Hypothesis, measured: Measured, case: _Case, tests: int
) -> tuple[Part, Interval] | None:
    used = np.sum(case.sides, axis=0)
    samples = measured.samples_in(used)
    if not (value := _estimate(measured, case.sides)):
        return None
    widened = cautious(value, samples, tests, measured.raw.is_exact(used))
    if len(case.sides) == 1:
        value, widened = (measured.shown(own, hypothesis.measure) for own in (value, widened))
    elif len(case.sides) == 2:
        value, widened = value.map(np.exp), widened.map(np.exp)
    verdict = between(value, widened, hypothesis.at_least, hypothesis.at_most)
    what = hypothesis.measure if len(case.sides) == 1 else "a ratio of"
    style = ",.0f" if abs(value.estimate) >= 100 else ".3g"
    measurement = f"{what} {spoken(value, style)}, over {plural(samples, 'sample')}"
    return Part(case.name, verdict, measurement, samples), value
