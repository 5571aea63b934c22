"""A game shows its board by saying what its own state has on each cell."""

import enum
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from search.game_types import Move, State


class Occupant(enum.Enum):
    """What stands on a cell."""

    EMPTY = enum.auto()
    MOVER = enum.auto()  # a piece of the side to move
    OTHER = enum.auto()
    BLOCKED = enum.auto()


class BoardView(NamedTuple):
    """How a game's cells are laid out and named, and how a state is read."""

    cells: Sequence[Sequence[int]]  # the number of each cell, a row at a time from the top
    row_names: Sequence[str]
    column_names: Sequence[str]
    occupant: Callable[[State, int], Occupant]  # of a state and a cell
    #: If a game's sides have colours of their own, this says whether the first of them is to move.
    is_first_sides_turn: Callable[[State], bool] | None = None
    #: If its pieces differ, this gives the capital letter of the one on a cell.
    piece: Callable[[State, int], str] | None = None
    #: This gives the cell on which a move ends, if any.
    cell_of: Callable[[Move], int | None] = int


def stone_on(state: object, cell: int) -> Occupant:
    """Read a state whose `mover` and `other` are the sets of cells that each side has taken."""
    mover, other = attrgetter("mover", "other")(state)
    if mover >> cell & 1:
        return Occupant.MOVER
    return Occupant.OTHER if other >> cell & 1 else Occupant.EMPTY


def stones_as_letters(state: object, is_x_to_move: bool, cells: int, empty: str) -> str:
    """Write X, O or `empty` for each cell of a state that `stone_on` can read."""
    movers, others = "XO" if is_x_to_move else "OX"
    letters = {Occupant.MOVER: movers, Occupant.OTHER: others, Occupant.EMPTY: empty}
    return "".join(letters[stone_on(state, cell)] for cell in range(cells))
