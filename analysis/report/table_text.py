"""The report as one HTML page that needs no other file."""

import base64
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup, escape

from analysis.claims.verdicts import spoken
from analysis.figures.study_charts import study_axes
from analysis.report import templating
from analysis.runs.factors import USUAL, factors_of, labels, value_label, with_game_labels
from analysis.runs.format import COUNTERS

MAX_ROWS = 300


class Grid(NamedTuple):
    """A table as text."""

    heads: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    total: int


def render(template: str, **content: Any) -> str:
    filters: dict[str, Callable[..., Any]] = {
        "grid": as_text,
        "formula": _formula,
        "swept": _swept,
        "fixed": _fixed,
        "spoken": spoken,
        "thousands": "{:,}".format,
        "base64": lambda content: base64.b64encode(content).decode(),
    }
    return templating.render(template, filters, **content)


def _formula(text: str) -> Markup:
    """`b^d` and `b^(d+1)` with real exponents, and variables in italics."""
    slanted = re.sub(r"(?<![\w'&;#])([bdkST])(?![\w;])", r"<var>\1</var>", str(escape(text)))
    return Markup(re.sub(r"\^(?:\(([^()]*)\)|(<var>.</var>|\w))", r"<sup>\1\2</sup>", slanted))


def _swept(table: pd.DataFrame) -> pd.DataFrame:
    """A study's table without the factors that tell no cells apart."""
    if table.empty:
        return table
    table = with_game_labels(table)
    factors = factors_of(table)
    measures = [name for name in table if name not in factors]
    quiet = [
        name
        for name in ("cut_short", "failed", *COUNTERS)
        if name in table and not table[name].any()
    ]
    return table[[*study_axes(table), *measures]].drop(columns=quiet)


def _fixed(table: pd.DataFrame) -> str:
    """The settings that all the cells of a study share."""
    if table.empty:
        return ""
    table = with_game_labels(table)
    shared = [
        name
        for name in factors_of(table)
        if table[name].nunique(dropna=False) == 1
        and pd.notna(table[name].iat[0])
        and USUAL.get(name.removeprefix("opponent_").removeprefix("agent_")) != table[name].iat[0]
    ]
    return labels(table.head(1), shared)[0]


def as_text(table: pd.DataFrame) -> Grid:
    """Each `x`, `x_low` and `x_high` become one column, and numbers get few digits."""
    shown, columns = table.head(MAX_ROWS), {}
    if all(map(pd.api.types.is_string_dtype, table.dtypes)):  # its heads may be anyone's names
        rows = list(shown.itertuples(index=False, name=None))
        return Grid(list(table), [False] * table.shape[1], rows, len(table))
    is_counted = "positions" in table and pd.api.types.is_numeric_dtype(table["positions"])
    factors = [name for name in factors_of(table) if name != "positions" or not is_counted]
    for name in shown:
        if name.endswith(("_low", "_high")) and name.rpartition("_")[0] in shown:
            continue
        head = name.replace("_", " ")
        if f"{name}_low" in shown:
            triples = zip(shown[name], shown[f"{name}_low"], shown[f"{name}_high"], strict=True)
            columns[f"{head} (95%)"] = [_interval(name, *triple) for triple in triples], True
        else:
            texts = [
                value_label(it) if name in factors else _number(name, it) for it in shown[name]
            ]
            columns[head] = texts, pd.api.types.is_numeric_dtype(shown[name])
    rows = list(zip(*(texts for texts, _ in columns.values()), strict=True))
    return Grid(list(columns), [numeric for _, numeric in columns.values()], rows, len(table))


def _number(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return "–"
    if math.isinf(value):
        return "+∞" if value > 0 else "−∞"
    if name.startswith("elo"):
        return f"{round(value):+,}".replace("-", "−")
    if name.startswith("score"):
        return f"{value:.3f}".replace("-", "−")
    whole = value % 1 == 0 or abs(value) >= 1000
    return (
        f"{value:,.0f}"
        if whole
        else f"{value:.4g}"
        if value >= 1
        else f"{value:.3g}".replace("-", "−")
    )


def _interval(name: str, estimate: float, low: float, high: float) -> str:
    if pd.isna(estimate):
        return "–"
    if math.isinf(estimate):  # one side won every game
        return f"> {_number(name, low)}" if estimate > 0 else f"< {_number(name, high)}"
    if low == high or not (math.isfinite(low) or math.isfinite(high)):
        return _number(name, estimate)
    return f"{_number(name, estimate)} ({_number(name, low)} to {_number(name, high)})"
