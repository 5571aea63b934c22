"""A section of a report is saved here: its tables as CSV, and its figures as PNG and SVG."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis.figures.charts import Chart, HeatMap, readable
from analysis.figures.drawing import render
from analysis.runs.format import write_atomically


class Picture(NamedTuple):
    stem: str
    caption: str
    svg: bytes


class SavedTable(NamedTuple):
    rows: pd.DataFrame
    csv: str


class Section(NamedTuple):
    table: SavedTable
    figures: list[Picture]
    more_tables: dict[str, SavedTable]


def save_section(
    folder: Path,
    name: str,
    table: pd.DataFrame,
    charts: Sequence[Chart | HeatMap],
    more_tables: Mapping[str, pd.DataFrame] | None = None,
) -> Section:
    figures = []
    for chart in (readable(chart) for chart in charts if not chart.points.empty):
        files = render(chart)
        for suffix, content in files.items():
            write_atomically(folder / "figures" / f"{chart.name}.{suffix}", content)
        figures.append(Picture(f"figures/{chart.name}", chart.caption, files["svg"]))
    more = {
        title: _saved(folder, f"{name}.{title}", rows)
        for title, rows in (more_tables or {}).items()
    }
    return Section(_saved(folder, name, table), figures, more)


def _saved(folder: Path, name: str, table: pd.DataFrame) -> SavedTable:
    write_atomically(folder / (csv := f"tables/{name}.csv"), _as_csv(table).encode())
    return SavedTable(table, csv)


def _as_csv(table: pd.DataFrame) -> str:
    """Write CSV.

    Text that starts like a formula gets an apostrophe, or a spreadsheet would run it.
    """

    def defused(value: object) -> object:
        return (
            f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
        )

    texts = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = table.assign(**{name: table[name].astype(object).map(defused) for name in texts})
    return str(safe.rename(columns=defused).to_csv(index=False))
