"""A chart is the data of a figure. Nearly all are points, in series and panels, beside a theory."""

import dataclasses
from typing import overload

import numpy as np
import pandas as pd

from analysis.wording import printable

MAX_SERIES, MAX_PANELS, MAX_CATEGORIES = 10, 12, 24


@dataclasses.dataclass(frozen=True)
class Chart:
    """`points` has the columns `x` and `y`, and any of these:

    `low`, `high`, `x_low`, `x_high`: intervals. `predicted`: the theory. `cut_at`: where a guard
    stopped a search. `series`, `panel`: names, drawn in their order of appearance. `label`: text
    beside a point. An `x` of text is a category.
    """

    name: str
    caption: str
    points: pd.DataFrame
    x_title: str
    y_title: str
    series_title: str = ""
    log_x: bool = False
    log_y: bool = False
    references: tuple[float, ...] = ()  # levels to draw across
    x_reference: float | None = None
    y_range: tuple[float, float] | None = None
    ordered_series: bool = False  # shades of one scale, not distinct colours
    shared_theory: bool = False  # one line through all the series
    is_scattered: bool = False  # more than x differs between points, so no line joins them
    #: For panels in rows and columns: all their names, row by row, and the length of a row.
    panel_order: tuple[str, ...] = ()
    panel_columns: int = 0
    omitted: str = ""  # what was left out to keep it readable
    theory: str = "theory"  # in the legend, with its formula if it has one
    title: str = ""  # above it, if the user gave one
    legend: str = "right"  # its place
    is_sideways: bool = False  # a row for each category, with `y` across

    def noting(self, note: str) -> "Chart":
        """Return it with this after its caption."""
        return dataclasses.replace(self, caption=self.caption + note)


@dataclasses.dataclass(frozen=True)
class HeatMap:
    """`points` has each row's score against each column."""

    name: str
    caption: str
    points: pd.DataFrame


def points_of(table: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    """Take a chart's points from a table whose intervals are named like `y_low` and `y_high`."""
    ends = {end: table[f"{y}_{end}"] for end in ("low", "high") if f"{y}_{end}" in table}
    if f"{y}_void_low" in table:  # a bar allows for the void trials, as a verdict does
        ends = {end: table[f"{y}_void_{end}"].fillna(plain) for end, plain in ends.items()}
    return table.filter(["series", "panel", "predicted"]).assign(x=table[x], y=table[y], **ends)


@overload
def readable(chart: Chart) -> Chart: ...
@overload
def readable(chart: HeatMap) -> HeatMap: ...
def readable(chart: Chart | HeatMap) -> Chart | HeatMap:
    """Return the chart with no more series, panels and categories than can be told apart."""
    if isinstance(chart, HeatMap):
        scores = chart.points.rename(index=printable, columns=printable)
        return dataclasses.replace(chart, points=scores)
    points, omitted = _without_empty_panels(chart.points), []
    limits = {"series": MAX_SERIES, "panel": MAX_PANELS, "x": MAX_CATEGORIES}
    if chart.panel_order:
        del limits["panel"]
    for column, limit in limits.items():
        if column in points and not pd.api.types.is_numeric_dtype(points[column]):
            # A control character in a name would make the SVG malformed.
            points = points.assign(**{column: [printable(str(name)) for name in points[column]]})
            names = points[column].unique()
            if len(names) > limit:
                kept = names[np.linspace(0, len(names) - 1, limit).round().astype(int)]
                points = points[points[column].isin(kept)]
                what = {"series": "series", "panel": "panels", "x": "categories"}[column]
                omitted.append(f"{limit} of {len(names)} {what}")
    if not omitted:
        return dataclasses.replace(chart, points=points)
    shown = f"Shows {' and '.join(omitted)}"
    chart = dataclasses.replace(chart, points=points, omitted=f"{chart.omitted} ({shown})".strip())
    return chart.noting(f" {shown}; the table has them all.")


def _without_empty_panels(points: pd.DataFrame) -> pd.DataFrame:
    has_mark = points.filter(["y", "cut_at", "predicted"]).notna().any(axis=1)
    if "panel" not in points or not has_mark.any():
        return points
    return points[points["panel"].isin(points["panel"][has_mark])]
