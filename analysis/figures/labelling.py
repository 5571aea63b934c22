"""Give a chart's axes their scales and ticks, and its series their legend."""

import itertools
import math
import re
import textwrap
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from analysis.figures.charts import Chart
from analysis.figures.palette import GREY
from analysis.wording import printable

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def as_text(name: str) -> str:
    """Keep a `$` in a user's name from starting a formula, under settings in which it would."""
    return name.replace("$", r"\$") if mpl.rcParams["text.parse_math"] else name


def format_y(axes: Axes, chart: Chart, points: pd.DataFrame) -> None:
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


def format_x(
    axes: Axes, chart: Chart, points: pd.DataFrame, categories: list[str] | None, crowded: bool
) -> None:
    if categories is not None:
        room = max((34 if crowded else 64) // len(categories), 1)
        names = [_wrapped(name, room) for name in categories]
        slanted = any(
            len(line) > room or name.count("\n") > 1 for name in names for line in name.split("\n")
        )
        names = [_wrapped(name, 28) for name in categories] if slanted else names
        axes.set_xticks(range(len(names)), list(map(as_text, names)), rotation=30 if slanted else 0)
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
    is_measured = (
        chart.x_reference is not None or points["x_low"].notna().any() or "label" in points
    )
    if (
        not is_measured
        and len(levels) <= (6 if crowded else 10)
        and _well_spaced(levels, chart.log_x)
    ):
        axes.set_xticks(levels, [_plain(level) for level in levels])
    elif chart.log_x:
        span = levels.max() / levels.min()
        subs = (
            (1,)
            if span > (12 if crowded else 300)
            else (1, 2, 5)
            if span > 4 or crowded
            else (1, 1.5, 2, 3, 5, 7)
        )
        axes.xaxis.set_major_locator(
            ticker.LogLocator(subs=subs, numticks=4 if crowded and len(subs) == 1 else None)
        )
    elif (levels % 1 == 0).all():
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True))


class _PointLabel(Annotation):
    """It is drawn only if it lies clear of the labels before it, whatever the figure's size."""

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes
        self.set_visible(True)
        box = self.get_window_extent(renderer)
        before = itertools.takewhile(lambda text: text is not self, self.axes.texts)
        others = [
            text.get_window_extent(renderer)
            for text in before
            if text.get_visible() and text.get_text()
        ]
        self.set_visible(
            self.axes.bbox.contains(*box.max) and not box.padded(1).count_overlaps(others)
        )
        super().draw(renderer)


def label_points(axes: Axes, points: pd.DataFrame) -> None:
    axes.margins(0.1)
    for point in points.dropna(subset=["x", "y"]).itertuples():
        style: dict[str, Any] = {
            "textcoords": "offset points",
            "fontsize": "x-small",
            "color": GREY,
        }
        label = _PointLabel(as_text(printable(point.label)), (point.x, point.y), (4, 3), **style)
        label.set_in_layout(False)
        axes.add_artist(label)


def format_ratios(axes: Axes) -> None:
    """Put ratios across, on a logarithmic scale."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    subs = (1,) if high / low > 300 else (1, 2, 5) if high / low > 4 else range(1, 10)
    is_narrow = high / low < 2
    axes.xaxis.set_major_locator(
        ticker.MaxNLocator(6) if is_narrow else ticker.LogLocator(subs=subs)
    )
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.xaxis.set_major_formatter(lambda value, _: f"×{_plain(value)}")


def _wrapped(text: str, width: int) -> str:
    """Wrap the text after a space or a +, and never inside a word."""
    spaced = re.sub(r"(?<=\w)\+", "+\t", text)
    options: Any = {"expand_tabs": False, "replace_whitespace": False, "break_long_words": False}
    return textwrap.fill(spaced, width, **options).replace("\t", "")


def _well_spaced(levels: Any, logarithmic: bool) -> bool:
    places = np.sort(np.log(levels) if logarithmic else levels)
    return len(places) < 3 or bool(np.diff(places).min() > np.ptp(places) / 14)


def _power_of_ten(value: float, _: object = None) -> str:
    power = str(round(math.log10(value)))
    if mpl.rcParams["text.parse_math"]:  # the user's own font may lack raised digits
        return f"$10^{{{power}}}$"
    return f"10{power.translate(_SUPERSCRIPTS)}"


def _plain(value: float, _: object = None) -> str:
    if value >= 1e5 and math.log10(value) % 1 == 0:
        return _power_of_ten(value)
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def legend_keys(
    points: pd.DataFrame, styles: dict[str, tuple[Any, str]], theory: str
) -> list[Line2D]:
    def key(label: str, **style: Any) -> Line2D:
        return Line2D([], [], label=as_text(_wrapped(label, 26)), **{"linestyle": "", **style})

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
        keys.append(key(theory, color=GREY, linestyle="--"))
    if points["cut_at"].notna().any():
        keys.append(key("cut short: at least this", color=GREY, marker="^", fillstyle="none"))
    return keys
