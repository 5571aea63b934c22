"""Say what a user's hypothesis states and how it is judged, and draw its figures."""

import dataclasses
import math
from collections.abc import Iterator

import pandas as pd

from analysis.claims.forms.grows import tolerance_of
from analysis.claims.forms.moves_with import margin_of
from analysis.claims.outcomes import Outcome
from analysis.claims.rules import SAMPLES_TO_FAIL
from analysis.figures.charts import Chart, points_of
from analysis.figures.study_charts import grid_chart
from analysis.hypotheses.reading import Hypothesis, Published, selector_text
from analysis.report.claims.texts import ClaimText
from analysis.row_types import Row
from analysis.runs.factors import title
from analysis.runs.format import Layout
from analysis.tables.measures import COSTS
from analysis.wording import factor_of, key_of

#: This ends the rule of whatever is judged by an interval.
_CAUTION = (
    " To fail, an interval is first widened for the number of tests (Bonferroni), and doubled if "
    f"it has under {SAMPLES_TO_FAIL} samples."
)


def text_of(hypothesis: Hypothesis) -> ClaimText:
    expected, rule = _expected_and_rule(hypothesis)
    words = hypothesis.name.replace("_", " ")
    return ClaimText(
        title=words[0].upper() + words[1:],
        label=f"{hypothesis.name}: {hypothesis.statement.removesuffix('.') or expected}",
        statement=hypothesis.statement or f"In {hypothesis.study}, {expected}.",
        prediction=expected,
        rule=rule,
    )


def _expected_and_rule(hypothesis: Hypothesis) -> tuple[str, str]:
    measure, key = hypothesis.measure, key_of(hypothesis.axis or "")
    if formula := hypothesis.formula:
        tolerance = f"{tolerance_of(hypothesis) * 100:.3g}%"
        if hypothesis.form == "grows_with":
            return f"each step of {key} multiplies {measure} by {formula.text}", (
                "An exponential is fitted to the means of each series. Along a depth it takes the "
                "deeper half, and at least four, with a term for odd depths. Holds if the 95% "
                f"interval of every base is within {tolerance} of the stated one. Fails if one is "
                "wholly outside. Where no exponential fits, each step is judged." + _CAUTION
            )
        if hypothesis.tolerance:
            return f"{measure} is within {tolerance} of {formula.text}", (
                f"Holds if in every cell the 95% interval of the mean is within {tolerance} of the "
                "formula's value. Fails if in one it is wholly outside." + _CAUTION
            )
        rule = "Holds if every completed trial equals the formula. Fails if any does not."
        return f"{measure} equals {formula.text}", rule
    if hypothesis.axis:
        direction = hypothesis.form.removesuffix("_with")
        margin = margin_of(measure.replace("elo", "score"), measure in COSTS)
        return f"{measure} {direction} with {key}", (
            "Each series of cells gives a least-squares slope. Holds if the 95% interval of every "
            f"slope is {'above' if direction == 'rises' else 'below'} zero. Fails if one is on the "
            f"other side, or if its whole change is within {margin:g} of none." + _CAUTION
        )
    ends = {"at least": hypothesis.at_least, "at most": hypothesis.at_most}
    bounds = " and ".join(f"{word} {end:g}" for word, end in ends.items() if math.isfinite(end))
    rule = (
        "Holds if in every cell the 95% interval keeps within the bounds. Fails if in one it is "
        "wholly outside." + _CAUTION
    )
    if hypothesis.of and measure in COSTS and not hypothesis.saving_on:
        paired = "of paired positions where the game is the same"
        rule = f"A ratio of costs is a geometric mean, {paired}. {rule}"
    return f"{_subject(hypothesis)} is {bounds}", rule


def _subject(hypothesis: Hypothesis) -> str:
    if not hypothesis.of:
        return hypothesis.measure
    sides = " to ".join(map(selector_text, (hypothesis.of, hypothesis.to)))
    saving = f", in what each saves on {selector_text(hypothesis.saving_on)},"
    return f"the ratio of {hypothesis.measure} at {sides}" + saving * bool(hypothesis.saving_on)


def notes_on(hypothesis: Hypothesis) -> Iterator[str]:
    if hypothesis.where:
        yield f"It is about the cells with {selector_text(hypothesis.where)}."
    if published := hypothesis.published:
        figures = (
            f"{value:g} at {level}" if level else f"{value:g}"
            for level, value in published.values.items()
        )
        yield f"Published, by {published.source}: {', '.join(figures)}."


def hypothesis_charts(hypothesis: Hypothesis, outcome: Outcome) -> list[Chart]:
    if outcome.table.empty:
        return []
    first, *others = _charts(hypothesis, outcome, f"claim.{hypothesis.name}")
    return [_with_published(first, hypothesis.published), *others]


def _charts(hypothesis: Hypothesis, outcome: Outcome, name: str) -> Iterator[Chart]:
    table, measure = outcome.table, hypothesis.measure
    caption = f"The mean of {measure}, with its 95% interval."
    if hypothesis.form == "grows_with":
        if hypothesis.published:
            bases = points_of(table, "series", "base").drop(columns="series")
            of_bases = "The fitted base, with its 95% interval, and the stated one as a dash."
            yield Chart(f"{name}.base", of_bases, bases, "", "base")
        caption += " A dashed line has the stated base, over the range that was fitted."
        points = points_of(outcome.plotted["means"], "level", "mean")
        yield Chart(name, caption, points, title(str(hypothesis.axis)), measure, log_y=True)
    elif (cells := outcome.plotted.get("cells")) is not None:
        caption += " The formula is dashed." * bool(hypothesis.formula)
        is_cost = measure in COSTS and bool((cells[measure] > 0).all())
        layout = Layout(x=hypothesis.axis)
        yield grid_chart(
            name, caption, cells, measure, layout, predicted="predicted", log_y=is_cost
        )
    else:
        column = "ratio" if hypothesis.of else measure
        points, x_title = points_of(table, "cells", column), ""
        parts = table["cells"].str.extract(r"^([\w.]+)=(\S+)$")
        if parts[0].notna().all() and parts[0].nunique() == 1:  # one key tells them apart
            points["x"], x_title = parts[1], title(factor_of(parts[0].iat[0]))
        subject = _subject(hypothesis).rstrip(",")
        caption = f"This is {subject}, with its 95% interval. A bound is dotted."
        bounds = tuple(filter(math.isfinite, (hypothesis.at_least, hypothesis.at_most)))
        yield Chart(name, caption, points, x_title, title(column), references=bounds)


def _with_published(chart: Chart, published: Published | None) -> Chart:
    """Draw the published figures beside ours: as a series if they are by x, or else as a level."""
    if not published or chart.points.empty:
        return chart
    points = chart.points.assign(series=chart.points.get("series", ""))
    points["series"] = points["series"].replace("", "plylab")
    is_quantity = pd.api.types.is_numeric_dtype(points["x"])
    theirs: list[Row] = []
    for level, value in published.values.items():
        if not level:
            theirs += [{"x": x, "y": value} for x in points["x"].unique()]
        elif not is_quantity:  # a cell's name ends in its value, as in `agent.depth=5`
            names = [x for x in points["x"].unique() if x == level or x.endswith(f"={level}")]
            theirs += [{"x": x, "y": value} for x in names or [level]]
        elif pd.notna(number := pd.to_numeric(level, errors="coerce")):
            theirs.append({"x": number, "y": value})
    drawn = pd.DataFrame(theirs, columns=["x", "y"]).assign(series="published")
    panels = points["panel"].unique() if "panel" in points else [""]
    ours = points.assign(panel=points.get("panel", ""))
    both = [ours, *(drawn.assign(panel=panel) for panel in panels if theirs)]
    return dataclasses.replace(
        chart,
        points=pd.concat(both, ignore_index=True),
        caption=f"{chart.caption} The published figures are from {published.source}.",
        ordered_series=False,
    )
