"""A look is a figure's style and size: the report's, a paper's, a slide's or the user's own."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.typing import ColorType


class Look(NamedTuple):
    #: These replace all of Matplotlib's rcParams. With None, the user's own hold.
    rc_params: dict[str, object] | None
    size: tuple[float, float]  # of one panel, in inches
    most_height: float = 20

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        with matplotlib.style.context(["default", self.rc_params] if self.rc_params else []):
            yield

    def size_of(self, rows: int, columns: int) -> tuple[float, float]:
        width, height = self.size
        if rows == columns == 1:
            return width, height
        width *= 1.18 * max(columns / 3, 1)
        return width, min(height * (0.24 + 0.64 * rows), self.most_height)


#: The style is that of seaborn's "whitegrid", which would take a second to import.
_INK = ("text.color", "axes.labelcolor", "xtick.color", "ytick.color")
_SIZES = {
    **dict.fromkeys(("font.size", "axes.labelsize", "axes.titlesize"), 10.56),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 9.68),
    **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 1.25),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 6),
    **dict.fromkeys(("grid.linewidth", "patch.linewidth"), 1),
    "legend.title_fontsize": 10.56,
    "lines.linewidth": 1.3,
    "lines.markersize": 5.8,
}


def _house_style(scale: float) -> dict[str, object]:
    """At a `scale` of 1, text is 10.5 points."""
    return {
        **{name: size * scale for name, size in _SIZES.items()},
        **dict.fromkeys(_INK, ".15"),
        **dict.fromkeys(("axes.grid", "axes.axisbelow", "patch.force_edgecolor"), True),
        **dict.fromkeys(("xtick.bottom", "ytick.left"), False),
        "axes.titley": 1,  # or each drawing measures all the ticks, to see if any is in its way
        "axes.edgecolor": ".8",
        "patch.edgecolor": "white",
        "lines.solid_capstyle": "round",
        "font.family": "DejaVu Sans",  # ships with Matplotlib, so figures look the same everywhere
        "grid.color": "#e6e6e6",
        "text.parse_math": False,  # a `$` in a name is text
        "svg.hashsalt": "plylab",  # the same rows give the same file
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    }


REPORT = Look(_house_style(1), (7.6, 4.2))
#: At these sizes a figure is placed unscaled: in a page's text, or on a 16:9 slide.
PRINTED = {
    "paper": Look(_house_style(0.78), (5.5, 3.1), most_height=8.5),
    "slides": Look(_house_style(1.45), (10.6, 5.6), most_height=7),
}


def users_look() -> Look:
    width, height = mpl.rcParams["figure.figsize"]
    return Look(None, (width, height))


GREY = "#555555"
#: An algorithm has its colour in every figure (Okabe and Ito's palette).
ALGORITHM_COLOURS = {
    "alphabeta": "#0072B2",
    "minimax": "#D55E00",
    "pvs": "#009E73",
    "mtdf": "#CC79A7",
    "mcts": "#E69F00",
    "solve": "#56B4E9",
    "random": "#999999",
}
#: All else takes Paul Tol's muted palette, so that it does not pass for an algorithm.
_OTHERS = (
    *("#332288", "#CC6677", "#117733", "#999933", "#882255"),
    *("#44AA99", "#AA4499", "#DDCC77", "#88CCEE", "#000000"),
)


def colours(series: list[str], ordered: bool, of_algorithms: bool) -> dict[str, ColorType]:
    """Give each series a colour. Colour-blind readers can tell those of each palette apart."""
    if (cycle := mpl.rcParams["axes.prop_cycle"]) != mpl.rcParamsDefault["axes.prop_cycle"]:
        users = cycle.by_key().get("color", [GREY])
        return dict(zip(series, itertools.cycle(users), strict=False))
    if of_algorithms:
        return {name: ALGORITHM_COLOURS.get(name, GREY) for name in series}
    if ordered and len(series) > 2:
        shades = np.linspace(0, 0.85, len(series))
        return dict(zip(series, map(mpl.colormaps["viridis"], shades), strict=True))
    return dict(zip(series, _OTHERS, strict=False))
