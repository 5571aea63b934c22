"""Give a chart's axes their scales and ticks, and its series their legend."""

import itertools
import math
import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.typing import ColorType, LineStyleType
from numpy.typing import ArrayLike, NDArray

from analysis.figures.charts import Chart
from analysis.figures.looks import GREY
from analysis.wording import printable

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class SeriesStyle(NamedTuple):
    colour: ColorType
    marker: str


def as_text(name: str) -> str:
    """Keep a `$` in a user's name from starting a formula, under rcParams with which it would."""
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


def format_categories(axes: Axes, categories: list[str], crowded: bool) -> None:
    room = max((34 if crowded else 64) // len(categories), 1)
    lines = [_wrapped(name, room).split("\n") for name in categories]
    is_slanted = any(len(name) > 2 or max(map(len, name)) > room for name in lines)
    names = [_wrapped(name, 28 if is_slanted else room) for name in categories]
    label_across(axes, np.arange(len(names)), names, 30 if is_slanted else 0)
    axes.set_xlim(-0.5, len(names) - 0.5)
    axes.grid(False, axis="x")


def label_across(axes: Axes, places: ArrayLike, names: Iterable[str], slant: float) -> None:
    axes.set_xticks(places, list(map(as_text, names)), rotation=slant)
    for label in axes.get_xticklabels() if slant else []:
        label.set(horizontalalignment="right", rotation_mode="anchor")


def format_x(axes: Axes, chart: Chart, points: pd.DataFrame, crowded: bool) -> None:
    if chart.x_reference is not None:
        axes.axvline(chart.x_reference, color=GREY, linestyle=":", linewidth=1.2)
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(ticker.NullLocator())
        axes.xaxis.set_major_formatter(_plain)
    if not len(levels := np.unique(points["x"].dropna())):
        return
    is_measured = chart.x_reference is not None or points["x_low"].notna().any()
    are_few = len(levels) <= (6 if crowded else 10) and _well_spaced(levels, chart.log_x)
    if are_few and not (is_measured or "label" in points):
        axes.set_xticks(levels, [_plain(level) for level in levels])
    elif chart.log_x:
        axes.xaxis.set_major_locator(_log_ticks(levels.max() / levels.min(), crowded))
    elif (levels % 1 == 0).all():
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True))


def _log_ticks(span: float, crowded: bool) -> ticker.LogLocator:
    if span > (12 if crowded else 300):
        return ticker.LogLocator(subs=(1,), numticks=4 if crowded else None)
    return ticker.LogLocator(subs=(1, 2, 5) if span > 4 or crowded else (1, 1.5, 2, 3, 5, 7))


class _PointLabel(Annotation):
    """It is drawn only if it lies clear of the labels before it, whatever the figure's size."""

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes
        self.set_visible(True)
        box = self.get_window_extent(renderer)
        before = itertools.takewhile(lambda text: text is not self, self.axes.texts)
        shown = (text for text in before if text.get_visible() and text.get_text())
        overlaps = box.padded(1).count_overlaps(
            [text.get_window_extent(renderer) for text in shown]
        )
        self.set_visible(self.axes.bbox.contains(*box.max) and not overlaps)
        super().draw(renderer)


def label_points(axes: Axes, points: pd.DataFrame) -> None:
    axes.margins(0.1)
    for x, y, text in points.dropna(subset=["x", "y"])[["x", "y", "label"]].to_numpy():
        label = _PointLabel(as_text(printable(text)), (x, y), (4, 3), textcoords="offset points")
        label.set(fontsize="x-small", color=GREY, in_layout=False)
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
    wrapper = textwrap.TextWrapper(width, break_long_words=False)
    wrapper.expand_tabs = wrapper.replace_whitespace = False
    return wrapper.fill(spaced).replace("\t", "")


def _well_spaced(levels: NDArray[np.float64], logarithmic: bool) -> bool:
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


def legend_keys(points: pd.DataFrame, styles: dict[str, SeriesStyle], theory: str) -> list[Line2D]:
    def key(label: str, colour: ColorType, marker: str = "", dashes: LineStyleType = "") -> Line2D:
        label = as_text(_wrapped(label, 26))
        return Line2D([], [], label=label, color=colour, marker=marker, linestyle=dashes)

    measured = set(points.dropna(subset=["y", "cut_at"], how="all")["series"])
    predicted = set(points.dropna(subset="predicted")["series"])
    keys = [
        key(name, colour, dashes="-.")
        if name in predicted - measured
        else key(name, colour, marker)
        for name, (colour, marker) in styles.items()
        if name
    ]
    if predicted & measured:
        keys.append(key(theory, GREY, dashes="--"))
    if points["cut_at"].notna().any():
        keys.append(key("cut short: at least this", GREY, "^"))
        keys[-1].set_fillstyle("none")
    return keys
