"""The colours of series.

Both palettes can be told apart by colour-blind readers.
"""

import itertools

import matplotlib as mpl
import numpy as np
from matplotlib.typing import ColorType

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
    if (cycle := mpl.rcParams["axes.prop_cycle"]) != mpl.rcParamsDefault["axes.prop_cycle"]:
        users = cycle.by_key().get("color", [GREY])
        return dict(zip(series, itertools.cycle(users), strict=False))
    if of_algorithms:
        return {name: ALGORITHM_COLOURS.get(name, GREY) for name in series}
    if ordered and len(series) > 2:
        shades = np.linspace(0, 0.85, len(series))
        return dict(zip(series, map(mpl.colormaps["viridis"], shades), strict=True))
    return dict(zip(series, _OTHERS, strict=False))
