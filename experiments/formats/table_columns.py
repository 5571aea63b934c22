"""Decide, once for a whole table, which column holds its positions.

Part of a line is never taken for the whole: where two readings fit, the user is asked.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import fmean

from experiments.formats.tables import SPREADSHEET_ERROR, TableLines, TableRow
from experiments.formats.text_files import Text, located
from search import InputError
from search.games.contract import Game
from search.games.notation import BoardNotation, CellNames, ColumnNumbers, OwnNames
from search.validation import Key, nearest

#: As `positions_column`, this says that each cell of a line is a move.
WHOLE_LINE = "all"
_COLUMN_NAMES = (
    "position",
    "positions",
    "pos",
    "moves",
    "opening",
    "openings",
    "sequence",
    "fen",
    "pgn",
)
#: A spreadsheet makes a rounded number of a long position, and a date of `2/3`.
_SPOILED = r"[0-9]([.,][0-9]+)?[Ee]\+[0-9]+|[0-9]{1,2}-[A-Z][a-z]{2}(-[0-9]+)?"
_MOST_HEADINGS = 4
_ROWS_TO_DECIDE, _COLUMNS_TO_TRY = 200, 20


class PositionColumn:
    """The column that holds a table's positions. `name` is the user's choice, if any."""

    def __init__(self, text: TableLines, game: Game, name: str | None) -> None:
        tables = {mark: _PositionTable(rows, game) for mark, rows in text.tables(game.notation)}
        self._delimiter = max(tables, key=lambda mark: bool(tables[mark].fitting))
        self._table = table = tables[self._delimiter]
        self._notation, self._place = game.notation, None
        if table.rows:
            self._place = table.only_reading() if name is None else table.column_called(name)

    @property
    def layout(self) -> str:
        """Say in a few words where the positions were found."""
        table, layout = self._table, ""
        if table.width > 1:
            layout = ", whole lines" if self._place is None else f", column {self._place + 1}"
        if table.headings:
            layout += f", below the heading {' '.join(table.headings[-1].cells)[:40]!r}"
        return layout

    def positions(self, part: TableLines | None = None) -> Iterator[Text]:
        """Yield those of the text that it was found in, or of any other part of that table."""
        table = self._table
        rows = table.rows
        if part and part.lines[0].count('"') % 2:
            raise InputError("a quote is still open here; a long table needs each row on one line")
        if part:
            ((_, rows),) = part._replace(delimiter=self._delimiter).tables(self._notation, rows[:5])
            rows = [
                row for row in rows if all(row.cells != heading.cells for heading in table.headings)
            ]
        for row in rows:
            with located(row.origin):
                position = table.position_of(row, self._place)
            yield Text.at(row.origin, position)


class _PositionTable:
    """A place in a row is a column from 0, or None for the whole line."""

    def __init__(self, rows: list[TableRow], game: Game) -> None:
        self._game, self._notation = game, game.notation
        self._plies = functools.cache(self._count_plies)
        self.headings = list(
            takewhile(self._is_heading, rows[: min(len(rows) - 1, _MOST_HEADINGS)])
        )
        self.rows = rows[len(self.headings) :]
        self.width = max((len(row.cells) for row in self.rows), default=0)
        self._names = [name.lower() for row in self.headings[-1:] for name in row.cells]
        self._sample = self.rows[:_ROWS_TO_DECIDE]
        #: Half the rows are enough, so that a slip gets its own error and moves no column.
        self.fitting = [
            place
            for place in range(min(self.width, _COLUMNS_TO_TRY))
            if 2 * sum(map(bool, self._lengths(place))) >= len(self._sample)
        ]

    def position_of(self, row: TableRow, place: int | None) -> str:
        if place is None:
            return self._notation.separator.join(map(self._cleaned, row.cells))
        if place >= len(row.cells):
            raise InputError(f"this line has no column {place + 1}")
        if not row.cells[place] and not row.is_spaced:
            raise InputError(f"column {place + 1} of this line has no position")
        if re.fullmatch(_SPOILED, row.cells[place]):
            raise InputError(
                f"a spreadsheet has made {row.cells[place]!r} of this position; "
                "format its column as text, and enter it again"
            )
        return self._cleaned(row.cells[place])

    def column_called(self, column: str) -> int | None:
        key, name = Key("positions_column"), column.strip().lower()
        if name in self._names:
            return self._names.index(name)
        if name == WHOLE_LINE:
            return None
        if not re.fullmatch("-?[0-9]{1,9}", name):
            hint = f"; did you mean {nearest(name, self._names)}?" if self._names else ""
            raise InputError(key, f"={column} must be a number, a header or {WHOLE_LINE}{hint}")
        if not 1 <= int(name) <= self.width:
            raise InputError(key, f"={column}: columns count from 1, and the file has {self.width}")
        return int(name) - 1

    def only_reading(self) -> int:
        named = [place for place, name in enumerate(self._names) if name in _COLUMN_NAMES]
        if len(named) == 1 and len(self._names) >= self.width:
            others = [place for place in self.fitting if self._is_longer(place, named[0])]
            if others:  # as when the column `opening` holds each opening's number
                raise self._question(named[0], others[0])
            return named[0]
        if row := self._row_of_moves():
            raise InputError(
                f"is {row.cells[1]!r} more moves, or another column? Set positions_column="
                f"{WHOLE_LINE} if each line is one position, or else positions_column=1",
                origin=row.origin,
            )
        rivals = [place for place in self.fitting if place and self._outdoes_first(place)]
        if not rivals:
            return 0
        if len(rivals) == 1 and not self._first_may_be_positions():
            return rivals[0]
        raise self._question(0, rivals[0])

    def _question(self, one: int, other: int) -> InputError:
        row = next(row for row in self._sample if len(row.cells) > max(one, other))
        return InputError(
            f"is the position {row.cells[one]!r} or {row.cells[other]!r}? Set "
            f"positions_column={one + 1} or positions_column={other + 1}"
            + (f", or {WHOLE_LINE} to join them" if self._is_one_game(row) else ""),
            origin=row.origin,
        )

    def _row_of_moves(self) -> TableRow | None:
        """Find a row whose later cells could as well be more moves."""
        wide = [row for row in self.rows if len(row.cells) > 1]
        if isinstance(self._notation, CellNames):  # a space parts moves there too
            for row in wide:
                if row.is_spaced and all(map(self._move_count, row.cells[:2])):
                    return row
        single = [row for row in wide if all(self._move_count(cell) == 1 for cell in row.cells)]
        if isinstance(self._notation, OwnNames):  # where any word looks like a move
            single = [row for row in single if self._plies("/".join(row.cells))]
        origins = {row.origin for row in single}
        widths = Counter(len(row.cells) for row in self.rows if row.origin not in origins)
        if odd := [row for row in single if len(row.cells) not in widths]:
            return odd[0]
        if len(single) > len(self.rows) * 0.9:
            return single[0]
        is_ragged = len({len(row.cells) for row in wide}) > 1
        if is_ragged and all(self._is_one_game(row) for row in wide[:_ROWS_TO_DECIDE]):
            return wide[0]
        if all(map(self._is_game_in_pieces, self._sample)):
            return wide[0]
        return None

    def _is_game_in_pieces(self, row: TableRow) -> bool:
        """Say whether a row could be one position with its moves in groups, as `44 53` is."""
        return (
            len(row.cells) > 1
            and all(self._move_count(cell) > 1 for cell in row.cells)
            and self._is_one_game(row)
        )

    def _is_one_game(self, row: TableRow) -> bool:
        return bool(self._plies(self._notation.separator.join(row.cells)))

    def _outdoes_first(self, place: int) -> bool:
        """Say whether a later column looks more like the positions than the first one does."""
        theirs = self._lengths(place)
        if self._first_is_a_counter() or not self._first_may_be_positions():
            return max(theirs) > 1 or not isinstance(self._notation, ColumnNumbers)
        if 0 not in self.fitting:
            return max(theirs) > 1
        return self._is_longer(place, 0)

    def _is_longer(self, place: int, other: int) -> bool:
        """Say whether a column has nothing but positions, and longer ones than the other."""
        lengths = self._lengths(place)
        return 0 not in lengths and fmean(lengths) > fmean(self._lengths(other))

    def _first_may_be_positions(self) -> bool:
        return any(self._move_count(row.cells[0]) for row in self._sample)

    def _first_is_a_counter(self) -> bool:
        cells = [row.cells[0] for row in self._sample]
        return (
            len(cells) > 1
            and all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells)
            and all(int(after) == int(before) + 1 for before, after in pairwise(cells))
        )

    def _is_heading(self, row: TableRow) -> bool:
        if not row.is_spaced and row.cells == ["", *map(str, range(len(row.cells) - 1))]:
            return True  # pandas numbers the columns that have no name
        if any(map(self._plies, row.cells)) and not self._has_a_title(row.cells):
            return False
        if re.search(SPREADSHEET_ERROR, "".join(row.cells)):
            return False
        if any(cell.lower() in _COLUMN_NAMES for cell in row.cells):
            return True
        if isinstance(self._notation, OwnNames):  # where a lone word may be a misspelt move
            return len(" ".join(row.cells).split()) > 1 and "/" not in row.cells[0]
        unnumbered = re.sub(r"[^\W\d_]{3}[ _]?[0-9]+\b", "", ",".join(row.cells))  # as in `move1`
        return self._has_a_title(row.cells) or not re.search("[0-9]", unnumbered)

    def _has_a_title(self, cells: Sequence[str]) -> bool:
        """Say whether a row begins with two words, as `Connect Four 7 by 6` does."""
        words = " ".join(cells).split()[:2]
        return not isinstance(self._notation, OwnNames) and all(
            re.fullmatch(r"[^\W\d_]{2,}\W?", word) for word in words
        )

    def _lengths(self, place: int) -> list[int]:
        return [self._plies("".join(row.cells[place : place + 1])) for row in self._sample]

    def _count_plies(self, cell: str) -> int:
        """Count a legal position's moves, and a board as more than one. Anything else has none."""
        try:
            position = self._game.position(self._cleaned(cell))
            return len(position.moves) + (2 if position.board else 0)
        except InputError:
            return 0

    def _move_count(self, cell: str) -> int:
        """Count the moves in a cell that is written as a position is, legal or not."""
        if isinstance(self._notation, BoardNotation):  # where any word may be a misspelt move
            return self._plies(cell) or len(re.findall(r"[a-zA-Z][0-9]", cell))
        try:
            return len(self._notation.split(self._cleaned(cell)))
        except InputError:
            return 0

    def _cleaned(self, cell: str) -> str:
        """Undo what a spreadsheet does to a position that looks like a number."""
        if number := re.fullmatch(r"([0-9]+)[.,]00?", cell):
            return number[1]
        in_digits = isinstance(self._notation, ColumnNumbers) and not self._notation.separator
        if in_digits and re.fullmatch(r"[0-9]{1,3}([,\s][0-9]{3})+|[0-9](,\s*[0-9])+", cell):
            return re.sub(r"[,\s]", "", cell)
        if in_digits and re.search(r"[0-9]{2}\s+[0-9]|[0-9]\s+[0-9]{2}", cell):
            raise InputError(f"is {cell!r} one position, or two columns? Drop the space")
        return cell
