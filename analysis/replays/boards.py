"""The built-in boards, drawn from the names of their moves, so that a report runs no game."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

EMPTY, BLOCKED, MARKS = ".", "#", "XO"
_GAMES = ("tictactoe", "mnk", "isolation", "connect4")
_MAX_SIDE = 16


class Grid(NamedTuple):
    """`rows` run from the top down, a letter a cell. `last` is the last move's row and column."""

    rows: list[str]
    last: tuple[int, int] | None


class Board(NamedTuple):
    game: str
    rows: int
    cols: int

    @classmethod
    def of(cls, factors: Mapping[str, Any]) -> "Board | None":
        """From the factors `game`, `game_rows` and `game_cols`. None for any other game."""
        if (game := factors["game"]) not in _GAMES:
            return None
        sides = [3, 3] if game == "tictactoe" else [factors["game_rows"], factors["game_cols"]]
        return cls(game, *(min(int(side), _MAX_SIDE) for side in sides))

    @property
    def column_names(self) -> list[str]:
        if self.game == "connect4":
            return [str(col + 1) for col in range(self.cols)]
        return list(ascii_lowercase[: self.cols])

    @property
    def row_names(self) -> list[str]:
        return ["" if self.game == "connect4" else str(row) for row in range(self.rows, 0, -1)]

    def split(self, position: str) -> list[str]:
        if self.game == "connect4":
            return re.findall("[0-9]+" if self.cols > 9 else "[0-9]", position)
        return re.findall("[a-z][0-9]+", position)

    def after(self, moves: Sequence[str]) -> Grid:
        """Raises ValueError for a move that is off the board."""
        cells, last = [[EMPTY] * self.cols for _ in range(self.rows)], None
        for ply, move in enumerate(moves):
            if self.game == "connect4":
                col = self.column_names.index(move)
                row = max(it for it in range(self.rows) if cells[it][col] == EMPTY)
            else:
                col, row = self.column_names.index(move[:1]), self.row_names.index(move[1:])
            is_knight_left = self.game == "isolation" and ply + 2 < len(moves)
            cells[row][col], last = BLOCKED if is_knight_left else MARKS[ply % 2], (row, col)
        return Grid(["".join(row) for row in cells], last)
