"""This module draws charts as Matplotlib figures."""

import io
import math
import re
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

from analysis.figures.charts import Chart, HeatMap
from analysis.figures.palette import GREY, colours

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


class _StyledFigure(Figure):
    """It looks the same wherever it is saved, and a notebook shows it without pyplot."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context(_STYLE):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(content := io.BytesIO(), format="png", dpi=100)
        return content.getvalue()


def render(chart: Chart | HeatMap) -> dict[str, bytes]:
    """Return the chart as `png` and as `svg`."""
    files, figure = {}, draw(chart)
    for suffix, metadata in [("png", None), ("svg", {"Date": None, "Creator": None})]:
        figure.savefig(content := io.BytesIO(), format=suffix, dpi=150, metadata=metadata)
        figure.set_layout_engine("none")  # once is enough, and it is the slow part
        files[suffix] = content.getvalue()
    return files


def draw(chart: Chart | HeatMap) -> Figure:
    with mpl.rc_context(_STYLE):
        return _draw_heat_map(chart) if isinstance(chart, HeatMap) else _draw_points(chart)


def _draw_heat_map(chart: HeatMap) -> Figure:
    side = min(2.6 + 0.42 * len(chart.points), 16)
    figure = _StyledFigure(figsize=(side + 1.2, side), layout="constrained")
    axes = figure.subplots()
    scale = {
        "cmap": "PuOr",
        "vmin": 0,
        "vmax": 100,
        "cbar_kws": {"label": "score (%)", "shrink": 0.7},
    }
    numbers = {"annot": len(chart.points) <= 32, "fmt": ".0f", "annot_kws": {"size": "small"}}
    names = {"xticklabels": True, "yticklabels": True}
    sns.heatmap(
        100 * chart.points.astype(float),
        ax=axes,
        square=True,
        linewidths=1,
        **scale,
        **numbers,
        **names,
    )
    axes.set(xlabel="opponent", ylabel="agent")
    axes.grid(False)
    axes.tick_params(axis="y", rotation=0)
    for label in axes.get_xticklabels():
        label.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")
    return figure


def _draw_points(chart: Chart) -> Figure:
    points = _filled(chart.points)
    panels, series = list(points["panel"].unique()), list(points["series"].unique())
    categories = None if pd.api.types.is_numeric_dtype(points["x"]) else list(points["x"].unique())
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    size = (7.6, 4.2) if len(panels) == 1 else (9.0, 1.0 + 2.7 * rows)
    figure = _StyledFigure(figsize=size, layout="constrained")
    all_axes = list(figure.subplots(rows, columns, squeeze=False, sharey=True).flat)
    palette = colours(series, chart.ordered_series, chart.series_title == "algorithm")
    styles = {name: (palette[name], marker) for name, marker in zip(series, _MARKERS, strict=False)}

    for axes, panel in zip(all_axes, panels, strict=False):
        shown = points[points["panel"] == panel]
        if chart.shared_theory:
            _draw_series(axes, shown.assign(y=math.nan).sort_values("x"), GREY, "", joined=True)
        abreast = len(series) if shown["x"].duplicated().any() else 1
        for index, name in enumerate(series):
            line = shown[shown["series"] == name]
            if categories is not None:  # side by side within their category
                offset = (index % abreast - (abreast - 1) / 2) * min(0.16, 0.7 / abreast)
                line = line.assign(x=[categories.index(x) + offset for x in line["x"]])
            joined = not (categories or chart.shared_theory)
            line = line.assign(predicted=math.nan) if chart.shared_theory else line
            _draw_series(axes, line.sort_values("x"), *styles[name], joined)
        axes.set_title("\n".join(textwrap.wrap(panel, 90 // columns)), fontsize="medium")
        _format_x(axes, chart, shown, categories, crowded=columns > 1)
    for axes in all_axes:  # once all is drawn, since the panels share this axis
        _format_y(axes, chart, points)
    for axes in all_axes[len(panels) :]:
        axes.remove()
    if len(panels) == 1:
        all_axes[0].set(xlabel=chart.x_title, ylabel=chart.y_title)
    else:
        figure.supxlabel(chart.x_title, fontsize="medium")
        figure.supylabel(chart.y_title, fontsize="medium")
    _add_legend(figure, chart, points, styles)
    return figure


def _filled(points: pd.DataFrame) -> pd.DataFrame:
    numbers = ["y", "low", "high", "x_low", "x_high", "predicted", "cut_at"]
    absent = {"series": "", "panel": ""} | dict.fromkeys(numbers, math.nan)
    points = points.assign(
        **{name: filler for name, filler in absent.items() if name not in points}
    )
    if pd.api.types.is_numeric_dtype(points["x"]):
        numbers.append("x")
    return points.astype(dict.fromkeys(numbers, float)).replace([math.inf, -math.inf], math.nan)


def _draw_series(axes: Axes, line: pd.DataFrame, colour: Any, marker: str, joined: bool) -> None:
    theory, measured = line.dropna(subset="predicted"), line.dropna(subset="y")
    common = {"x": "x", "color": colour, "ax": axes, "legend": False}
    if len(theory) > 1 and joined:
        dashes = "-." if marker and measured.empty else "--"  # a series that is theory alone
        sns.lineplot(
            theory, y="predicted", linestyle=dashes, linewidth=1.2, estimator=None, **common
        )
    elif len(theory):
        sns.scatterplot(theory, y="predicted", marker="_", s=260, linewidth=1.2, **common)
    elif joined and len(measured) > 1:
        sns.lineplot(measured, y="y", linewidth=1.3, estimator=None, **common)
    if len(measured):
        axes.vlines(measured["x"], measured["low"], measured["high"], color=colour, linewidth=1.5)
        axes.hlines(
            measured["y"], measured["x_low"], measured["x_high"], color=colour, linewidth=1.5
        )
        sns.scatterplot(measured, y="y", marker=marker, s=34, linewidth=0.3, zorder=3, **common)
    axes.plot(line["x"], line["cut_at"], "^", color=colour, fillstyle="none", markersize=8)


def _format_y(axes: Axes, chart: Chart, points: pd.DataFrame) -> None:
    axes.set(xlabel="", ylabel="")
    for level in chart.references:
        axes.axhline(level, color=GREY, linestyle=":", linewidth=1.2)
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
        room = max((34 if crowded else 64) // len(categories), 1)
        names = [_wrapped(name, room) for name in categories]
        slanted = any(
            len(line) > room or name.count("\n") > 1 for name in names for line in name.split("\n")
        )
        names = [_wrapped(name, 28) for name in categories] if slanted else names
        axes.set_xticks(range(len(names)), names, rotation=30 if slanted else 0)
        for label in axes.get_xticklabels() if slanted else []:
            label.set(horizontalalignment="right", rotation_mode="anchor")
        axes.set_xlim(-0.5, len(names) - 0.5)
        axes.grid(False, axis="x")
        return
    levels = points["x"].dropna().unique()
    if chart.x_reference is not None:
        axes.axvline(chart.x_reference, color=GREY, linestyle=":", linewidth=1.2)
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(ticker.NullLocator())
        axes.xaxis.set_major_formatter(_plain)
    if not len(levels):
        return
    is_measured = chart.x_reference is not None or points["x_low"].notna().any()
    if (
        not is_measured
        and len(levels) <= (6 if crowded else 10)
        and _well_spaced(levels, chart.log_x)
    ):
        axes.set_xticks(levels, [_plain(level) for level in levels])
    elif chart.log_x:
        span = levels.max() / levels.min()
        subs = (1,) if span > 300 else (1, 2, 5) if span > 4 else (1, 1.5, 2, 3, 5, 7)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=subs))
    elif (levels % 1 == 0).all():
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True))


def _wrapped(text: str, width: int) -> str:
    """Wrap the text after a space or a +, and never inside a word."""
    spaced = re.sub(r"(?<=\w)\+", "+\t", text)
    options: Any = {"expand_tabs": False, "replace_whitespace": False, "break_long_words": False}
    return textwrap.fill(spaced, width, **options).replace("\t", "")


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
    figure: Figure, chart: Chart, points: pd.DataFrame, styles: dict[str, tuple[Any, str]]
) -> None:
    def key(label: str, **style: Any) -> Line2D:
        return Line2D([], [], label=_wrapped(label, 26), **{"linestyle": "", **style})

    measured = points["series"].isin(
        points.loc[points[["y", "cut_at"]].notna().any(axis=1), "series"]
    )
    bare_theories = set(points.loc[~measured & points["predicted"].notna(), "series"])
    keys = [
        key(
            name,
            color=colour,
            **({"linestyle": "-."} if name in bare_theories else {"marker": marker}),
        )
        for name, (colour, marker) in styles.items()
        if name
    ]
    if points.loc[measured, "predicted"].notna().any():
        keys.append(key("theory", color=GREY, linestyle="--"))
    if points["cut_at"].notna().any():
        keys.append(key("cut short: at least this", color=GREY, marker="^", fillstyle="none"))
    if keys:
        title = textwrap.fill(chart.series_title, 26)
        figure.legend(handles=keys, title=title, loc="outside right center", frameon=False)
