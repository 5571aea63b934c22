"""A game's pictures. Whoever has the game's rules draws them."""

from collections.abc import Sequence
from typing import NamedTuple

#: The first of the two marks is that of the side that began the game.
EMPTY, BLOCKED, MARKS = ".", "#", "XO"
#: In chess White's pieces are capital letters, and each side is known by its king.
KINGS = "Kk"


class Board(NamedTuple):
    """The names of a board's rows and columns."""

    row_names: Sequence[str]  # from the top down
    column_names: Sequence[str]


class Diagram(NamedTuple):
    """`rows` run from the top down, a letter a cell. `last` is the last move's row and column."""

    rows: list[str]
    last: tuple[int, int] | None


class Illustration(NamedTuple):
    """A game as its own rules show it."""

    opening: list[str]  # the names of the moves that nobody chose
    board: Board | None = None
    #: The start and each later position is a diagram of the board, or else text; or there are none.
    pictures: Sequence[Diagram | str] = ()
    marks: tuple[str, str] = ("", "")  # on a board, the agent's and the opponent's
    start: str = ""  # the board on which the opening was played, if not the game's own
