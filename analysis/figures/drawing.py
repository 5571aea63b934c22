"""Draw charts as Matplotlib figures."""

import contextlib
import functools
import io
import itertools
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType

from analysis.figures.charts import Chart, HeatMap
from analysis.figures.labelling import (
    SeriesStyle,
    as_text,
    format_categories,
    format_ratios,
    format_x,
    format_y,
    label_across,
    label_points,
    legend_keys,
)
from analysis.figures.looks import GREY, PRINTED, REPORT, Look, colours, users_look

_MARKERS = "osDvPX<>ph"
_DPI = 150


class _StyledFigure(Figure):
    """It keeps its look wherever it is saved, and a notebook shows it without pyplot."""

    look = REPORT

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with self.look.applied():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(content := io.BytesIO(), format="png", dpi=self.dpi)
        return content.getvalue()


@contextlib.contextmanager
def _with_any_letters() -> Iterator[None]:
    """A name may have letters that the font lacks. They show as boxes, and the table has them."""
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing from|Matplotlib currently does not support"
        )
        yield


def files_of(chart: Chart | HeatMap, pdf_sizes: Sequence[str]) -> dict[str, bytes]:
    """Return the content of each of a report's files of the chart, by its suffix."""
    return render(chart) | {f"{size}.pdf": render_pdf(chart, PRINTED[size]) for size in pdf_sizes}


@_with_any_letters()
def render(chart: Chart | HeatMap) -> dict[str, bytes]:
    """Return the chart as `png` and as `svg`."""
    figure = draw(chart, REPORT)
    # Laid out once, here. A figure that still has a layout engine is drawn twice for each file.
    with REPORT.applied():
        figure.set_dpi(_DPI)
        FigureCanvasAgg(figure)
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
    # This PNG is as small as the default's, in half the time.
    figure.savefig(png := io.BytesIO(), format="png", dpi=_DPI, pil_kwargs={"compress_level": 3})
    undated = {"Date": None, "Creator": None}
    figure.savefig(svg := io.BytesIO(), format="svg", dpi=_DPI, metadata=undated)
    return {"png": png.getvalue(), "svg": svg.getvalue()}


@_with_any_letters()
def render_pdf(chart: Chart | HeatMap, look: Look) -> bytes:
    figure = draw(chart, look)
    figure.savefig(content := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    return content.getvalue()


def draw(chart: Chart | HeatMap, look: Look | None = None) -> Figure:
    """Return a new figure. With no `look`, it obeys the user's rcParams and seaborn theme."""
    look = look or users_look()
    with look.applied():
        figure = _StyledFigure(layout="constrained")
        figure.look = look
        if isinstance(chart, HeatMap):
            _draw_heat_map(figure, chart, look)
        elif chart.is_sideways:
            _draw_sideways(figure, chart, look)
        else:
            _draw_points(figure, chart, look)
        return figure


def draw_into(axes: Axes, chart: Chart) -> None:
    """Draw a chart of one panel on the user's own axes."""
    points = _filled(chart)
    styles = _styles(chart, points)
    _draw_panel(axes, chart, points, points, styles, columns=1)
    format_y(axes, chart, points)
    axes.set(xlabel=as_text(chart.x_title), ylabel=as_text(chart.y_title))
    if chart.title:
        axes.set_title(as_text(chart.title))
    if (keys := legend_keys(points, styles, chart.theory)) and chart.legend != "none":
        legend = functools.partial(axes.legend, handles=keys, title=_legend_title(chart))
        if chart.legend == "right":
            legend(loc="center left", bbox_to_anchor=(1, 0.5))
        elif chart.legend == "below":
            legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3)
        else:
            legend(loc=chart.legend)


def _draw_heat_map(figure: Figure, chart: HeatMap, look: Look) -> None:
    import seaborn as sns  # which takes a second, and most reports have no heat map

    side = min(2.6 + 0.42 * len(chart.points), 16) * look.size[0] / REPORT.size[0]
    side = min(side, look.most_height)
    figure.set_size_inches(side + 1.2, side)
    axes = figure.subplots()
    scale = {
        "cmap": "PuOr",
        "vmin": 0,
        "vmax": 100,
        "cbar_kws": {"label": "score (%)", "shrink": 0.7},
    }
    numbers = {"annot": len(chart.points) <= 32, "fmt": ".0f", "annot_kws": {"size": "small"}}
    # To see whether labels overlap, seaborn makes an image of the whole figure for each of them.
    unlabelled = {"xticklabels": False, "yticklabels": False}
    scores = 100 * chart.points.astype(float)
    sns.heatmap(scores, ax=axes, square=True, linewidths=1, **scale, **numbers, **unlabelled)
    axes.set(xlabel="opponent", ylabel="agent")
    axes.grid(False)
    middles = np.arange(len(scores)) + 0.5
    label_across(axes, middles, scores.columns, slant=35)
    axes.set_yticks(middles, list(map(as_text, scores.index)), verticalalignment="center")


def _draw_sideways(figure: Figure, chart: Chart, look: Look) -> None:
    """Draw a row for each estimate. An open end runs to the edge, and sets no scale."""
    points, (width, height) = _filled(chart), look.size
    figure.set_size_inches(width, min(height * (0.2 + 0.07 * len(points)), look.most_height))
    axes, rows = figure.subplots(), np.arange(len(points))
    (colour,) = colours([""], False, False).values()
    axes.axvline(chart.references[0], color=GREY, linestyle=":", linewidth=1.2)
    low, high = ends = [points[end].fillna(points["y"]) for end in ("low", "high")]
    axes.hlines(rows, low, high, color=colour)
    axes.scatter(points["y"], rows, color=colour, zorder=3)
    if chart.log_y:
        format_ratios(axes)
    edges = axes.set_xlim(axes.get_xlim())
    for column, edge, start in zip(("open_below", "open_above"), edges, ends, strict=True):
        starts = start.fillna(low).fillna(high)[points[column]]
        axes.hlines(rows[points[column]], starts, edge, color=colour, linestyle=":")
    axes.set_yticks(rows, [as_text(textwrap.fill(name, 44)) for name in points["x"]])
    axes.set(ylim=(len(points) - 0.5, -0.5), xlabel=as_text(chart.y_title))
    axes.grid(False, axis="y")


def _draw_points(figure: Figure, chart: Chart, look: Look) -> None:
    points = _filled(chart)
    panels = list(chart.panel_order or points["panel"].unique())
    columns = chart.panel_columns or (2 if len(panels) == 4 else min(len(panels), 3))
    rows = math.ceil(len(panels) / columns)
    figure.set_size_inches(look.size_of(rows, columns))
    grid = figure.subplots(rows, columns, squeeze=False, sharey=True, sharex="label" in points)
    all_axes = list(grid.flat)
    styles = _styles(chart, points)
    for axes, panel in zip(all_axes, panels, strict=False):
        _draw_panel(axes, chart, points, points[points["panel"] == panel], styles, columns)
        axes.set_title(as_text(_panel_title(panel, figure, columns)), fontsize="medium")
    for axes in all_axes:  # once all is drawn, since the panels share this axis
        format_y(axes, chart, points)
    for axes, panel in itertools.zip_longest(all_axes, panels):
        if not (points["panel"] == panel).any():
            axes.remove()
    if chart.title:
        figure.suptitle(as_text(chart.title), wrap=True)
    if len(panels) == 1:
        all_axes[0].set(xlabel=as_text(chart.x_title), ylabel=as_text(chart.y_title))
    else:
        size = mpl.rcParams["axes.labelsize"]
        if chart.legend == "below":  # where a label of the whole figure would lie under it
            for axes in figure.axes[-columns:]:
                axes.set_xlabel(as_text(chart.x_title))
        else:
            figure.supxlabel(as_text(chart.x_title), fontsize=size)
        figure.supylabel(as_text(chart.y_title), fontsize=size)
    keys = legend_keys(points, styles, chart.theory)
    if (keys or chart.omitted) and chart.legend != "none":
        _draw_legend(figure, chart.legend, keys, _legend_title(chart))


def _draw_legend(figure: Figure, place: str, keys: list[Line2D], title: str) -> None:
    holder = figure if place in ("right", "below") else figure.axes[0]
    legend = functools.partial(holder.legend, handles=keys, title=title)
    if place == "right":
        lines = "\n".join([title, *(str(key.get_label()) for key in keys)]).count("\n") + 2
        inches = (1.25 * lines + 0.5 * len(keys)) * mpl.rcParams["font.size"] / 72
        figure.set_figheight(max(figure.get_figheight(), inches))
        legend(loc="outside right center", frameon=False)
    elif place == "below":
        legend(loc="outside lower center", ncols=min(len(keys), 4), frameon=False)
    else:
        legend(loc=place)


def _panel_title(name: str, figure: Figure, columns: int) -> str:
    """Give each key a line, if they would not fit the panel's width together."""
    letter = 0.62 * mpl.rcParams["font.size"] / 72  # in inches, at the most
    width = max(int(0.62 * figure.get_figwidth() / columns / letter), 8)
    lines = [name] if len(name) <= width else name.split(", ")
    return "\n".join(textwrap.fill(line, width) for line in lines)


def _legend_title(chart: Chart) -> str:
    lines = (textwrap.fill(text, 26) for text in (chart.omitted, chart.series_title) if text)
    return as_text("\n\n".join(lines))


def _styles(chart: Chart, points: pd.DataFrame) -> dict[str, SeriesStyle]:
    series = list(points["series"].unique())
    palette = colours(series, chart.ordered_series, chart.series_title == "algorithm")
    return {
        name: SeriesStyle(palette[name], marker)
        for name, marker in zip(series, _MARKERS, strict=False)
    }


def _draw_panel(
    axes: Axes,
    chart: Chart,
    points: pd.DataFrame,
    shown: pd.DataFrame,
    styles: dict[str, SeriesStyle],
    columns: int,
) -> None:
    """Draw the `shown` ones of the chart's `points`."""
    categories = [] if pd.api.types.is_numeric_dtype(points["x"]) else list(points["x"].unique())
    if chart.shared_theory:
        _draw_series(axes, shown.assign(y=math.nan), SeriesStyle(GREY, ""), joined=True)
        shown = shown.assign(predicted=math.nan)
    joined = not (categories or chart.shared_theory or chart.is_scattered)
    abreast = len(styles) if shown["x"].duplicated().any() else 1
    for index, (name, style) in enumerate(styles.items()):
        line = shown[shown["series"] == name]
        if categories:  # side by side within their category
            offset = (index % abreast - (abreast - 1) / 2) * min(0.16, 0.7 / abreast)
            line = line.assign(x=[categories.index(x) + offset for x in line["x"]])
        _draw_series(axes, line, style, joined)
    if "label" in shown:
        label_points(axes, shown)
    if categories:
        format_categories(axes, categories, crowded=columns > 1)
    else:
        format_x(axes, chart, points if "label" in points else shown, crowded=columns > 1)


def _filled(chart: Chart) -> pd.DataFrame:
    points = chart.points.reset_index(drop=True)
    numbers = ["y", "low", "high", "x_low", "x_high", "predicted", "cut_at"]
    absent = {"series": "", "panel": ""} | dict.fromkeys(numbers, math.nan)
    points = points.assign(**{name: absent[name] for name in absent if name not in points})
    if pd.api.types.is_numeric_dtype(points["x"]):
        numbers.append("x")
    points = points.astype(dict.fromkeys(numbers, float))
    # An open end gets an arrow of its own, and does not set the scale.
    least = 0 if chart.log_y else -math.inf
    points = points.assign(open_below=points["low"] <= least, open_above=points["high"] == math.inf)
    points["low"] = points["low"].mask(points["open_below"])
    return points.replace([math.inf, -math.inf], math.nan)


def _draw_series(axes: Axes, line: pd.DataFrame, style: SeriesStyle, joined: bool) -> None:
    colour, marker = style
    line = line.sort_values("x", kind="stable")
    theory, measured = line.dropna(subset="predicted"), line.dropna(subset="y")
    x, y = measured["x"], measured["y"]
    width, size = mpl.rcParams["lines.linewidth"], mpl.rcParams["lines.markersize"]
    scatter = functools.partial(axes.scatter, color=colour)
    if len(theory) > 1 and joined:
        dashes = "-." if marker and measured.empty else "--"  # for a series that is theory alone
        axes.plot(theory["x"], theory["predicted"], color=colour, linestyle=dashes)
    elif len(theory):
        scatter(theory["x"], theory["predicted"], marker="_", s=8 * size**2, linewidth=width)
    elif joined and len(measured) > 1:
        axes.plot(x, y, color=colour)
    if len(measured):
        low, high = measured["low"].fillna(y), measured["high"].fillna(y)
        axes.vlines(x, low, high, color=colour, linewidth=1.15 * width)
        if measured["x_low"].notna().any():
            left, right = measured["x_low"], measured["x_high"]
            axes.hlines(y, left, right, color=colour, linewidth=1.15 * width)
        scatter(x, y, marker=marker, edgecolor="white", linewidth=0.3, zorder=3)
    _draw_open_ends(axes, line, colour)
    if line["cut_at"].notna().any():
        axes.plot(line["x"], line["cut_at"], "^", color=colour, fillstyle="none", ms=1.4 * size)


def _draw_open_ends(axes: Axes, line: pd.DataFrame, colour: ColorType) -> None:
    """Draw an arrow to the edge of the panel, wherever that comes to lie."""
    arrow = {"arrowstyle": "->", "color": colour, "shrinkA": 0, "linestyle": ":"}
    across = axes.get_xaxis_transform()
    for column, edge, other_end in [("open_below", 0, "high"), ("open_above", 1, "low")]:
        starts = line["y"].fillna(line[other_end])  # an estimate may itself be infinite
        is_open = line[column] & starts.notna()
        for x, start in zip(line["x"][is_open], starts[is_open], strict=True):
            axes.plot(x, start, "_", color=colour)
            drawn = axes.annotate("", (x, edge), (x, start), across, "data", arrow)
            drawn.set(annotation_clip=False, in_layout=False)
