"""A game shows its board by saying what its own state has on each cell."""

import enum
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Occupant(enum.Enum):
    EMPTY = enum.auto()
    MOVER = enum.auto()  # a piece of the side to move
    OTHER = enum.auto()
    BLOCKED = enum.auto()


class BoardView(NamedTuple):
    cells: Sequence[Sequence[int]]  # the number of each cell, a row at a time from the top
    row_names: Sequence[str]
    column_names: Sequence[str]
    occupant: Callable[[Any, int], Occupant]  # of a state and a cell
    #: If a game's sides have colours of their own, this says whether the first of them is to move.
    is_first_sides_turn: Callable[[Any], bool] | None = None
    #: If its pieces differ, this gives the capital letter of the one on a cell.
    piece: Callable[[Any, int], str] | None = None
    #: This gives the cell on which a move ends, if any.
    cell_of: Callable[[int], int | None] = int


def stone_on(state: Any, cell: int) -> Occupant:
    """Read a state whose `mover` and `other` are the sets of cells that each side has taken."""
    if state.mover >> cell & 1:
        return Occupant.MOVER
    return Occupant.OTHER if state.other >> cell & 1 else Occupant.EMPTY
