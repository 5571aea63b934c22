"""Save a section of a report: its tables as CSV, and its figures as PNG and SVG."""

import dataclasses
import functools
from collections.abc import Callable, Container, Mapping, Sequence
from concurrent.futures import Executor, Future
from typing import NamedTuple, Self

import pandas as pd

from analysis.figures.charts import Chart, HeatMap, readable
from analysis.report.faults import Faults
from analysis.report.latex import as_latex, escaped
from analysis.report.outputs import Outputs

_HEADINGS = {
    "grid": "The result in each cell.",
    "effects": "The effect of changing each key, all else equal.",
    "growth": "The factor by which one more ply multiplies the nodes.",
    "limits": "What stopped the searches.",
    "cross_table": "Each row's wins, draws and losses against each column.",
}


@dataclasses.dataclass
class Picture:
    stem: str
    caption: str
    svg: bytes = b""  # until its writer has finished


class SavedTable(NamedTuple):
    rows: pd.DataFrame
    csv: str  # the file's name
    content: bytes


class Section(NamedTuple):
    table: SavedTable
    figures: list[Picture]
    more_tables: dict[str, SavedTable]


class Exports(NamedTuple):
    """The further formats that the user asked for."""

    pdf_sizes: Sequence[str] = ()
    latex: bool = False


Files = dict[str, bytes]  # of a figure, by suffix


class _Order(NamedTuple):
    picture: Picture
    draw: Callable[[], Files]
    by_a_helper: Future[Files] | None


class SectionWriter:
    """`helpers` draw the figures meanwhile. When its `with` block ends, it draws the rest."""

    def __init__(
        self, outputs: Outputs, exports: Exports, faults: Faults, helpers: Executor | None = None
    ) -> None:
        self._outputs, self.exports, self._faults = outputs, exports, faults
        self._helpers, self._orders = helpers, list[_Order]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        # The helpers work from the first figure on, and so meet this process in the middle.
        for picture, draw, by_a_helper in [] if error_type else reversed(self._orders):
            with self._faults.making(f"the figure {picture.stem}"):
                if not by_a_helper or by_a_helper.cancel() or by_a_helper.exception():
                    files = draw()
                else:
                    files = by_a_helper.result()
                picture.svg = files["svg"]
                for suffix, content in files.items():
                    self._outputs.write(f"{picture.stem}.{suffix}", content)

    def save(
        self,
        name: str,
        table: pd.DataFrame,
        charts: Sequence[Chart | HeatMap],
        more_tables: Mapping[str, pd.DataFrame] | None = None,
        shown: pd.DataFrame | None = None,
        caption: str = "",
    ) -> Section:
        """`shown` is the part of the table that is fit to print, if that is not all of it."""
        figures = [self._figure(readable(chart)) for chart in charts if not chart.points.empty]
        more = {
            title: self.table(f"{name}.{title}", rows, caption=f"{_heading(title)} {caption}")
            for title, rows in (more_tables or {}).items()
        }
        return Section(self.table(name, table, shown, caption), figures, more)

    def table(
        self, name: str, rows: pd.DataFrame, shown: pd.DataFrame | None = None, caption: str = ""
    ) -> SavedTable:
        self._outputs.write((csv := f"tables/{name}.csv"), content := as_csv(rows).encode())
        if self.exports.latex and not rows.empty:
            caption = caption or _heading(name.rpartition(".")[2])
            latex = as_latex(rows if shown is None else shown, caption.strip())
            self._outputs.write(f"tables/{name}.tex", latex.encode())
        return SavedTable(rows, csv, content)

    def paragraph(self, name: str, text: str) -> None:
        if self.exports.latex and text:
            self._outputs.write(f"{name}.tex", f"{escaped(text)}\n".encode())

    def _figure(self, chart: Chart | HeatMap) -> Picture:
        picture = Picture(f"figures/{chart.name}", chart.caption)
        draw = functools.partial(_files_of, chart, self.exports.pdf_sizes)
        by_a_helper = self._helpers.submit(draw) if self._helpers else None
        self._orders.append(_Order(picture, draw, by_a_helper))
        return picture


def _files_of(chart: Chart | HeatMap, pdf_sizes: Sequence[str]) -> Files:
    from analysis.figures import drawing  # the answer need not wait for Matplotlib

    return drawing.files_of(chart, pdf_sizes)


def _heading(name: str) -> str:
    return _HEADINGS.get(name) or f"{name.replace('_', ' ').capitalize()}."


def as_csv(table: pd.DataFrame, verbatim: Container[object] = ()) -> str:
    """Write CSV.

    Text that starts like a formula gets an apostrophe, or a spreadsheet would run it, unless it
    is among the `verbatim` texts.
    """

    def defused(value: object) -> object:
        is_risky = isinstance(value, str) and value.startswith(tuple("=+-@\t\r"))
        return f"'{value}" if is_risky and value not in verbatim else value

    texts = [name for name in table.columns if not pd.api.types.is_numeric_dtype(table[name])]
    safe = table.assign(**{name: table[name].astype(object).map(defused) for name in texts})
    return str(safe.rename(columns=defused).to_csv(index=False))
