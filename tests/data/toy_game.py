"""In this toy game the sides place stones in turn, and whoever fills the board wins.

Its entry is `"fill": fill`.
"""

from collections.abc import Collection
from typing import NamedTuple

from search.game_types import Move, State
from search.games.board_view import stone_on
from search.games.boards.cell_sets import cells, count, folded, toggle
from search.games.boards.geometry import Rectangle
from search.games.contract import Game, as_rules, evaluator, game_rules
from search.values import LOSS


class Stones(NamedTuple):
    free: int
    mover: int
    other: int


@game_rules(scores=int)
class Fill(NamedTuple):
    def moves(self, state: Stones) -> Collection[Move]:
        return cells(state.free)

    def play(self, state: Stones, move: Move) -> Stones:
        return Stones(toggle(state.free, move), state.other, toggle(state.mover, move))

    def is_over(self, state: Stones) -> bool:
        return not state.free

    def final_value(self, state: Stones) -> int:
        return LOSS

    def key(self, state: Stones) -> int:
        return folded(state.free)


@evaluator(scores=int)
class Lead(NamedTuple):
    def score(self, game: Fill, state: Stones) -> int:
        return count(state.mover) - count(state.other)


def lead() -> Lead:
    """The mover's stones, less the opponent's."""
    return Lead()


def fill(rows: int = 2, cols: int = 3) -> Game:
    """Stones are placed in turn, and the last one wins."""
    board = Rectangle.checked(rows, cols)
    return Game(
        rules=as_rules(Fill()),
        start=State(Stones(board.set_of(board.squares), board.set_of([]), board.set_of([]))),
        notation=board.notation,
        move_numbers=board.size,
        evaluators={"lead": lead},  # the first is the default
        board=board.view(stone_on),
    )
