"""The geometry of a rectangular board. Cell `row * cols + col` is that bit of a set."""

from collections.abc import Callable, Iterable
from string import ascii_lowercase
from typing import NamedTuple

from search.game_types import State
from search.games.board_view import BoardView, Occupant
from search.games.boards.cell_sets import count
from search.games.notation import CellNames
from search.jit.bitboards import Bitboard
from search.jit.functions import compilable
from search.validation import whole_number

MAX_SIDE = 16
#: Lines run along, up and on both diagonals. Each step is so many rows up and columns along.
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))

Square = tuple[int, int]


class Rectangle(NamedTuple):
    """The shape of a board."""

    rows: int
    cols: int

    @classmethod
    def checked(cls, rows: int, cols: int) -> "Rectangle":
        return cls(
            whole_number("game.rows", rows, 1, MAX_SIDE),
            whole_number("game.cols", cols, 1, MAX_SIDE),
        )

    @property
    def size(self) -> int:
        return self.rows * self.cols

    @property
    def squares(self) -> list[Square]:
        """Return the (row, col) of each cell, in natural order."""
        return [divmod(cell, self.cols) for cell in range(self.size)]

    @property
    def notation(self) -> CellNames:
        return CellNames(self.cols)

    def view(self, occupant: Callable[[State, int], Occupant]) -> BoardView:
        """Lay the cells out with a1 at bottom left."""
        rows = range(self.rows - 1, -1, -1)
        return BoardView(
            cells=[range(row * self.cols, (row + 1) * self.cols) for row in rows],
            row_names=[str(row + 1) for row in rows],
            column_names=list(ascii_lowercase[: self.cols]),
            occupant=occupant,
        )

    def set_of(self, squares: Iterable[Square]) -> Bitboard:
        return Bitboard.of((row * self.cols + col for row, col in squares), self.size)

    def line_starts(self, length: int) -> list[list[Square]]:
        """Return, for each direction, the squares from which a run of `length` cells fits."""
        reach = length - 1
        starts = [
            [
                (row, col)
                for row, col in self.squares
                if row + up * reach < self.rows and 0 <= col + along * reach < self.cols
            ]
            for up, along in DIRECTIONS
        ]
        # A run of one cell lies in all four directions, and counts once.
        return starts if reach else [starts[0], [], [], []]

    def lines(self, length: int) -> list[Bitboard]:
        """Return every straight run of `length` cells, in the order of their lowest cells."""
        starts = list(map(set, self.line_starts(length)))
        return [
            self.set_of((row + up * step, col + along * step) for step in range(length))
            for row, col in self.squares
            for (up, along), squares in zip(DIRECTIONS, starts, strict=True)
            if (row, col) in squares
        ]


@compilable
def parries(threats: int, playable: int) -> int:
    """Return the playable cells that stop every threat. One can be blocked, and two cannot."""
    if not threats:
        return playable
    return threats if count(threats) == 1 else threats ^ threats
