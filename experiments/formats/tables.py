"""Cut a list or table of positions into rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from search import InputError
from search.games.notation import BoardNotation, CellNames, Notation, OwnNames

#: A comma is last, since it may also stand inside a number.
_DELIMITERS = "\t;,"
#: A spreadsheet writes these for a formula that failed. They are not comments.
SPREADSHEET_ERROR = r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|ERROR!|SPILL!|CALC!)"


class TableRow(NamedTuple):
    origin: str
    cells: list[str]
    is_spaced: bool  # only spaces part its cells
    is_indented: bool


class TableLines(NamedTuple):
    path: Path
    lines: list[str]
    delimiter: str | None  # as a first line of `sep=;` declares it
    first_line: int

    @classmethod
    def of(cls, text: str, path: Path, first_line: int = 1) -> "TableLines":
        lines = text.split("\n")
        if declared := re.fullmatch(r'"?sep=(.)"?[ ,;]*', lines[0], re.IGNORECASE):
            lines[0] = ""
        return cls(path, lines, declared and declared[1], first_line)

    def tables(
        self, notation: Notation, others: Sequence[TableRow] = ()
    ) -> Iterator[tuple[str, list[TableRow]]]:
        """Yield the rows under each delimiter that most lines have, or else under any.

        If these lines are a part of a table, `others` has more of its rows.
        """
        lines = [_without_comment(line, notation) for line in self.lines]
        filled = [line.strip() for line in lines if line.strip(" \t,;")]
        common = [
            delimiter
            for delimiter in _DELIMITERS
            if 2 * sum(delimiter in line for line in filled) >= len(filled)
        ]
        for delimiter in self.delimiter or common or ",":
            rows = _with_empty_board([*others, *self._rows(lines, delimiter, notation)])
            yield delimiter, rows[len(others) :]

    def _rows(self, lines: list[str], delimiter: str, notation: Notation) -> Iterator[TableRow]:
        ended = (f"{line}\n" for line in lines)
        reader, first = csv.reader(ended, delimiter=delimiter, skipinitialspace=True), 0
        try:
            for cells in reader:
                origin = f"{self.path}:{self.first_line + first}: "
                spanned = lines[first : reader.line_num]
                if len(spanned) > 1 and "".join(spanned).count('"') % 2:
                    raise InputError("a quote opens here, and is never closed", origin=origin)
                is_spaced = not re.search(f"[{_DELIMITERS}]", spanned[0].strip())
                if len(cells) == 1 or (delimiter.isspace() and is_spaced and cells and cells[0]):
                    cells = _loose_cells(spanned[0], notation)
                cells = [cell.strip().strip("\"'") for cell in cells]
                if "".join(cells).strip(" \t,;"):
                    while not cells[-1]:
                        cells.pop()
                    yield TableRow(origin, cells, is_spaced, spanned[0].startswith(" "))
                first = reader.line_num
        except csv.Error as error:
            origin = f"{self.path}:{self.first_line + first}: "
            raise InputError(f"bad CSV: {error}", origin=origin) from None


def _without_comment(line: str, notation: Notation) -> str:
    if "#" not in line:
        return line
    # A game's own name for a move may end in #, as a mate does in chess.
    in_a_name = r"|(?<=[^\s,;])#" if isinstance(notation, OwnNames | BoardNotation) else ""
    found = re.match(rf'(?:"[^"]*"|{SPREADSHEET_ERROR}{in_a_name}|[^#])*+', line)
    return found[0] if found else line


def _loose_cells(line: str, notation: Notation) -> list[str]:
    """Cut a line that lacks the file's delimiter: at any other, and at spaces."""
    cells = []
    for part in re.findall(rf"""\s*"[^"]*"|\s*'[^']*'|[^{_DELIMITERS}]+""", line.strip()):
        words = re.sub(r"\s*/\s*", "/", part).split()
        is_whole = isinstance(notation, OwnNames) and "/" not in part
        if is_whole or isinstance(notation, BoardNotation) or part.strip().startswith(('"', "'")):
            cells.append(part)
        else:
            cells += _joined_moves(words) if isinstance(notation, CellNames) else words
    return ["", *cells] if line.lstrip().startswith((",", ";")) else cells


def _joined_moves(words: list[str]) -> list[str]:
    """Join `b2 a1 c3`, which unlike digits cannot be a position and its scores."""
    cells: list[str] = []
    for is_move, run in groupby(words, lambda word: bool(re.fullmatch("[a-zA-Z][0-9]+", word))):
        alike = list(run)
        cells += [" ".join(alike)] if is_move else alike
    return cells


def _with_empty_board(rows: list[TableRow]) -> list[TableRow]:
    """Give a short, indented line its empty first cell: ` 1` beside `44 1` is the empty board."""
    widths = Counter(len(row.cells) for row in rows if not row.is_indented)
    usual = max(widths, key=widths.__getitem__, default=0)
    return [
        row._replace(cells=["", *row.cells])
        if row.is_indented and row.is_spaced and len(row.cells) == usual - 1
        else row
        for row in rows
    ]
