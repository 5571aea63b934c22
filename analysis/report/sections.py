"""Save a section of a report: its tables as CSV, and its figures as PNG and SVG."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis.figures.charts import Chart, HeatMap, readable
from analysis.figures.drawing import render, render_pdf
from analysis.figures.looks import PRINTED
from analysis.report.latex import as_latex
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


class Exports(NamedTuple):
    """The further formats that the user asked for."""

    pdf_sizes: Sequence[str] = ()
    latex: bool = False


class SectionWriter(NamedTuple):
    folder: Path
    exports: Exports = Exports()

    def save(
        self,
        name: str,
        table: pd.DataFrame,
        charts: Sequence[Chart | HeatMap],
        more_tables: Mapping[str, pd.DataFrame] | None = None,
        shown: pd.DataFrame | None = None,
    ) -> Section:
        """`shown` is the part of the table that is fit to print, if that is not all of it."""
        figures = [self._figure(readable(chart)) for chart in charts if not chart.points.empty]
        more = {
            title: self.table(f"{name}.{title}", rows)
            for title, rows in (more_tables or {}).items()
        }
        return Section(self.table(name, table, shown), figures, more)

    def table(self, name: str, rows: pd.DataFrame, shown: pd.DataFrame | None = None) -> SavedTable:
        write_atomically(self.folder / (csv := f"tables/{name}.csv"), as_csv(rows).encode())
        if self.exports.latex and not rows.empty:
            latex = as_latex(rows if shown is None else shown)
            write_atomically(self.folder / f"tables/{name}.tex", latex.encode())
        return SavedTable(rows, csv)

    def _figure(self, chart: Chart | HeatMap) -> Picture:
        files = render(chart)
        files |= {
            f"{size}.pdf": render_pdf(chart, PRINTED[size]) for size in self.exports.pdf_sizes
        }
        for suffix, content in files.items():
            write_atomically(self.folder / "figures" / f"{chart.name}.{suffix}", content)
        return Picture(f"figures/{chart.name}", chart.caption, files["svg"])


def as_csv(table: pd.DataFrame) -> str:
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
