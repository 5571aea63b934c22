"""A hypothesis is judged in each series or cell, and holds only if it does in all of them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from analysis.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, SAMPLES_TO_FAIL, Part, overall
from analysis.figures.charts import Chart
from analysis.hypotheses.reading import Published
from analysis.runs.axes import linked_to
from analysis.stats.intervals import Interval, simultaneous
from analysis.wording import key_of, listed

_MOST_PARTS = 12
_VERDICT_ORDER = [FAILS, INCONCLUSIVE, HOLDS]
CAUTION = (
    " To fail, the interval is first widened for the number of tests (Bonferroni), and doubled if "
    f"it has under {SAMPLES_TO_FAIL} samples."
)


class Assessment(NamedTuple):
    """What one form of hypothesis found."""

    statement: str
    prediction: str
    rule: str
    parts: list[Part]
    table: pd.DataFrame
    charts: list[Chart]
    linked: Sequence[str] = ()  # notes on the settings that change with those that it names
    findings: Sequence[str] = ()


def combined(parts: list[Part], what: str, average: Part | None = None) -> list[Part]:
    """Put the verdict on them all first. Of many, only the worst are listed; the table has all."""
    if len(parts) == 1:
        return parts
    whole, *each = overall(f"every {what}", parts)
    if len(each) > _MOST_PARTS:
        each = sorted(each, key=lambda part: _VERDICT_ORDER.index(part.verdict))[:_MOST_PARTS]
    return [whole, *filter(None, [average]), *each]


def cautious(interval: Interval, samples: int, among: int, is_exact: bool = False) -> Interval:
    """Widen an interval until it may contradict a hypothesis. A few samples understate a spread."""
    if is_exact:
        return interval
    if samples < 3:
        return Interval(interval.estimate, -math.inf, math.inf)
    return simultaneous(interval, among).stretched(2 if samples < SAMPLES_TO_FAIL else 1)


def between(interval: Interval, widened: Interval, least: float, most: float) -> str:
    """It holds if the interval is wholly inside, and fails if the widened one is wholly outside."""
    interval, widened = interval.at_worst, widened.at_worst
    slack = 1e-9 * max((abs(end) for end in (least, most) if math.isfinite(end)), default=0)
    if least - slack <= interval.low and interval.high <= most + slack:
        return HOLDS
    return FAILS if widened.high < least - slack or widened.low > most + slack else INCONCLUSIVE


def linked_note(cells: pd.DataFrame, axis: str, others: list[str]) -> list[str]:
    """Name the settings that the rows cannot tell from the one that a hypothesis is about."""
    linked = listed(map(key_of, linked_to(cells, axis, others)), most=20)
    return [f"{key_of(axis)} changes together with {linked}"] if linked else []


def with_published(chart: Chart, published: Published | None) -> Chart:
    """Draw the published figures beside ours: as a series if they are by x, or else as a level."""
    if not published or chart.points.empty:
        return chart
    points = chart.points.assign(series=chart.points.get("series", ""))
    points["series"] = points["series"].replace("", "plylab")
    is_quantity = pd.api.types.is_numeric_dtype(points["x"])
    theirs: list[dict[str, Any]] = []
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
    return chart.replaced(
        points=pd.concat(both, ignore_index=True),
        caption=f"{chart.caption} The published figures are from {published.source}.",
        ordered_series=False,
    )
