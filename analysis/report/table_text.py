"""Format a table as text, for the page and for the terminal."""

import functools
import math
from typing import NamedTuple

import pandas as pd

from analysis.runs.factors import factors_of, value_label
from analysis.runs.format import FAULTS
from analysis.stats.intervals import interval_text
from analysis.tables.summaries import INTERVAL_ENDS, interval_columns, interval_of
from analysis.wording import printable

MAX_ROWS = 300
#: One of these is left out if it is zero or empty in every row.
_COUNTS = {
    *("draws", "failed", "cut_short", "at_fault", "adjudicated", "forfeits", "forfeit_wins"),
    *(*FAULTS, "depth", "by_depth", "by_nodes", "by_time"),
}


class TableText(NamedTuple):
    """A table as text."""

    heads: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    total: int


def as_text(table: pd.DataFrame, most_rows: int = MAX_ROWS) -> TableText:
    """Write a table as text. Each `x`, `x_low` and `x_high` become one column, with few digits."""
    shown, columns = table.head(most_rows), {}
    if all(map(pd.api.types.is_string_dtype, table.dtypes)):  # its heads may be anyone's names
        rows = list(shown.itertuples(index=False, name=None))
        return TableText(list(table.columns), [False] * table.shape[1], rows, len(table))
    is_counted = "positions" in table and pd.api.types.is_numeric_dtype(table["positions"])
    factors = [name for name in factors_of(table) if name != "positions" or not is_counted]
    ends = {f"{name}_{end}" for name in shown for end in INTERVAL_ENDS}
    for name in shown.columns:
        if name in ends or (name in _COUNTS and not table[name].fillna(0).any()):
            continue
        head = printable(name).replace("_", " ").replace("nelo", "normalised elo")
        if f"{name}_low" in shown:
            digits = functools.partial(_number, name)
            cells = (
                row for _, row in shown[interval_columns(shown, name)].astype(float).iterrows()
            )
            texts = [
                "–" if pd.isna(row[name]) else interval_text(interval_of(row, name), digits)
                for row in cells
            ]
            columns[f"{head} (95%)"] = texts, True
        else:
            texts = [
                value_label(value) if name in factors else _number(name, value)
                for value in shown[name]
            ]
            columns[head] = texts, pd.api.types.is_numeric_dtype(shown[name])
    rows = list(zip(*(texts for texts, _ in columns.values()), strict=True))
    return TableText(list(columns), [numeric for _, numeric in columns.values()], rows, len(table))


def _number(name: str, value: str | float) -> str:
    if isinstance(value, str):
        return printable(value)
    if pd.isna(value):
        return "–"
    if math.isinf(value):
        return "+∞" if value > 0 else "−∞"
    if name.startswith(("elo", "nelo")):
        return f"{round(value):+,}".replace("-", "−")
    if name.startswith("by_"):
        return f"{value:.0%}"
    if name == "score_change":
        return f"{value:+z.3f}".replace("-", "−")
    if name.startswith("score"):
        return f"{value:.3f}".replace("-", "−")
    if value % 1 == 0 or abs(value) >= 1000:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value:.4g}" if value >= 1 else f"{value:.3g}".replace("-", "−")
