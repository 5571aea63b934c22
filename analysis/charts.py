"""One chart shape for everything: points with intervals, in series and panels, under theory."""

import dataclasses
import io
import math
import textwrap
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

MAX_SERIES, MAX_PANELS, MAX_CATEGORIES = 10, 12, 24

_GREY = "#555555"
_MARKERS = "osDvPX<>ph"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_STYLE: Any = {
    **sns.axes_style("whitegrid"),
    **sns.plotting_context("notebook", font_scale=0.88),
    "font.family": "DejaVu Sans",  # ships with Matplotlib, so figures look the same everywhere
    "grid.color": "#e6e6e6",
    "text.parse_math": False,  # a `$` in a name is text
    "svg.hashsalt": "plylab",  # the same rows give the same file
}


@dataclasses.dataclass(frozen=True)
class Chart:
    """`points` has the columns `x` and `y`, and any of these:

    `low`, `high`: the interval. `predicted`: the theory. `cut_at`: where a guard stopped a search.
    `series`, `panel`: names, drawn in their order of appearance. An `x` of text is a category.
    """

    name: str
    caption: str
    points: pd.DataFrame
    x_title: str
    y_title: str
    series_title: str = ""
    log_x: bool = False
    log_y: bool = False
    reference: float | None = None  # a level to draw across
    y_range: tuple[float, float] | None = None
    ordered_series: bool = False  # shades of one scale, not distinct colours
    shared_theory: bool = False  # one line through all the series


def readable(chart: Chart) -> Chart:
    """The chart with no more series, panels and categories than can be told apart."""
    points, caption = chart.points, chart.caption
    limits = {"series": MAX_SERIES, "panel": MAX_PANELS, "x": MAX_CATEGORIES}
    for column, limit in limits.items():
        if column in points and not pd.api.types.is_numeric_dtype(points[column]):
            names = points[column].unique()
            if len(names) > limit:
                kept = names[np.linspace(0, len(names) - 1, limit).round().astype(int)]
                points = points[points[column].isin(kept)]
                what = {"series": "series", "panel": "panels", "x": "categories"}[column]
                caption += f" Shows {limit} of {len(names)} {what}; the table has them all."
    return dataclasses.replace(chart, points=points, caption=caption)


def render(chart: Chart) -> dict[str, bytes]:
    """The chart as `png` and as `svg`."""
    files = {}
    with mpl.rc_context(_STYLE):
        figure = draw(chart)
        for suffix, metadata in [("png", None), ("svg", {"Date": None, "Creator": None})]:
            figure.savefig(content := io.BytesIO(), format=suffix, dpi=150, metadata=metadata)
            figure.set_layout_engine("none")  # once is enough, and it is the slow part
            files[suffix] = content.getvalue()
    return files


def draw(chart: Chart) -> Figure:
    points = _filled(chart.points)
    panels, series = list(points["panel"].unique()), list(points["series"].unique())
    categories = None if pd.api.types.is_numeric_dtype(points["x"]) else list(points["x"].unique())
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    size = (7.6, 4.2) if len(panels) == 1 else (9.0, 1.0 + 2.7 * rows)
    figure = Figure(figsize=size, layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, sharey=True).flat)
    colours = _colours(series, chart.ordered_series)

    for axes, panel in zip(grid, panels, strict=False):
        shown = points[points["panel"] == panel]
        if chart.shared_theory:
            _draw_series(axes, shown.assign(y=math.nan).sort_values("x"), _GREY, "", joined=True)
        for index, name in enumerate(series):
            line = shown[shown["series"] == name]
            if categories is not None:  # side by side within their category
                offset = (index - (len(series) - 1) / 2) * min(0.16, 0.7 / len(series))
                line = line.assign(x=[categories.index(x) + offset for x in line["x"]])
            joined = not (categories or chart.shared_theory)
            line = line.assign(predicted=math.nan) if chart.shared_theory else line
            _draw_series(axes, line.sort_values("x"), colours[name], _MARKERS[index], joined)
        axes.set_title("\n".join(textwrap.wrap(panel, 90 // columns)), fontsize="medium")
        _format_x(axes, chart, shown, categories, crowded=columns > 1)
    for axes in grid:  # once all is drawn, since the panels share this axis
        _format_y(axes, chart, points)
    for axes in grid[len(panels) :]:
        axes.remove()
    if len(panels) == 1:
        grid[0].set(xlabel=chart.x_title, ylabel=chart.y_title)
    else:
        figure.supxlabel(chart.x_title, fontsize="medium")
        figure.supylabel(chart.y_title, fontsize="medium")
    _add_legend(figure, chart, points, colours)
    return figure


def _filled(points: pd.DataFrame) -> pd.DataFrame:
    numbers = ["y", "low", "high", "predicted", "cut_at"]
    absent = {"series": "", "panel": ""} | dict.fromkeys(numbers, math.nan)
    points = points.assign(**{name: it for name, it in absent.items() if name not in points})
    if pd.api.types.is_numeric_dtype(points["x"]):
        numbers.append("x")
    return points.astype(dict.fromkeys(numbers, float)).replace([math.inf, -math.inf], math.nan)


def _colours(series: list[str], ordered: bool) -> dict[str, Any]:
    if ordered and len(series) > 2:
        palette = [mpl.colormaps["viridis"](it) for it in np.linspace(0, 0.85, len(series))]
    else:
        palette = sns.color_palette("colorblind", len(series))
    return dict(zip(series, palette, strict=True))


def _draw_series(axes: Axes, line: pd.DataFrame, colour: Any, marker: str, joined: bool) -> None:
    theory, measured = line.dropna(subset="predicted"), line.dropna(subset="y")
    common = {"x": "x", "color": colour, "ax": axes, "legend": False}
    if len(theory) > 1 and joined:
        sns.lineplot(theory, y="predicted", linestyle="--", linewidth=1.2, estimator=None, **common)
    elif len(theory):
        sns.scatterplot(theory, y="predicted", marker="_", s=260, linewidth=1.2, **common)
    elif joined and len(measured) > 1:
        sns.lineplot(measured, y="y", linewidth=1.3, estimator=None, **common)
    if len(measured):
        axes.vlines(measured["x"], measured["low"], measured["high"], color=colour, linewidth=1.5)
        sns.scatterplot(measured, y="y", marker=marker, s=34, zorder=3, **common)
    axes.plot(line["x"], line["cut_at"], "^", color=colour, fillstyle="none", markersize=8)


def _format_y(axes: Axes, chart: Chart, points: pd.DataFrame) -> None:
    axes.set(xlabel="", ylabel="")
    if chart.reference is not None:
        axes.axhline(chart.reference, color=_GREY, linestyle=":", linewidth=1.2)
    if chart.y_range:
        axes.set_ylim(*chart.y_range)
    if chart.log_y and (points[["y", "cut_at", "predicted"]] > 0).any(axis=None):
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        if high / low < 100:
            axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter(_power_of_ten if high / low >= 100 else _plain)
        axes.yaxis.set_minor_locator(ticker.NullLocator())


def _format_x(
    axes: Axes, chart: Chart, points: pd.DataFrame, categories: list[str] | None, crowded: bool
) -> None:
    if categories is not None:
        slanted = max(map(len, categories)) * len(categories) > (34 if crowded else 64)
        names = [textwrap.fill(name, 28) for name in categories]
        axes.set_xticks(range(len(names)), names, rotation=30 * slanted)
        for label in axes.get_xticklabels() if slanted else []:
            label.set(horizontalalignment="right", rotation_mode="anchor")
        axes.set_xlim(-0.5, len(names) - 0.5)
        axes.grid(False, axis="x")
        return
    levels = points["x"].unique()
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(ticker.NullLocator())
        axes.xaxis.set_major_formatter(_plain)
    if len(levels) <= (8 if crowded else 10) and _well_spaced(levels, chart.log_x):
        axes.set_xticks(levels, [_plain(level) for level in levels])
    elif chart.log_x:
        wide = levels.max() / levels.min() > 300
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1,) if wide else (1, 2, 5)))
    elif (levels % 1 == 0).all():
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True))


def _well_spaced(levels: Any, logarithmic: bool) -> bool:
    places = np.sort(np.log(levels) if logarithmic else levels)
    return len(places) < 3 or bool(np.diff(places).min() > np.ptp(places) / 14)


def _power_of_ten(value: float, _: object = None) -> str:
    return "10" + str(round(math.log10(value))).translate(_SUPERSCRIPTS)


def _plain(value: float, _: object = None) -> str:
    if value >= 1e5 and math.log10(value) % 1 == 0:
        return _power_of_ten(value)
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def _add_legend(
    figure: Figure, chart: Chart, points: pd.DataFrame, colours: dict[str, Any]
) -> None:
    def key(label: str, **style: Any) -> Line2D:
        return Line2D([], [], label=textwrap.fill(label, 26), **{"linestyle": "", **style})

    keys = [
        key(name, color=colour, marker=marker)
        for (name, colour), marker in zip(colours.items(), _MARKERS, strict=False)
        if name
    ]
    if points["predicted"].notna().any():
        keys.append(key("theory", color=_GREY, linestyle="--"))
    if points["cut_at"].notna().any():
        keys.append(key("cut short: at least this", color=_GREY, marker="^", fillstyle="none"))
    if keys:
        title = textwrap.fill(chart.series_title, 26)
        figure.legend(handles=keys, title=title, loc="outside right center", frameon=False)
