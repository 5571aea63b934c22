"""In this toy game the sides place stones in turn, and whoever fills the board wins."""

from typing import NamedTuple

from search.games.board_view import stone_on
from search.games.boards.cell_sets import cells, folded, toggle
from search.games.boards.geometry import Board
from search.games.contract import Game, game_rules, zero
from search.values import LOSS


class Stones(NamedTuple):
    free: int
    mover: int
    other: int


@game_rules(scores=int)
class Fill(NamedTuple):
    def moves(self, state):
        return cells(state.free)

    def play(self, state, move):
        return Stones(toggle(state.free, move), state.other, toggle(state.mover, move))

    def is_over(self, state):
        return not state.free

    def final_value(self, state):
        return LOSS

    def key(self, state):
        return folded(state.free)


def fill(rows=2, cols=3):
    """Stones are placed in turn, and the last one wins."""
    board = Board.checked(rows, cols)
    return Game(
        rules=Fill(),
        start=Stones(board.set_of(board.squares), board.set_of([]), board.set_of([])),
        notation=board.notation,
        evaluators={"zero": zero},
        move_numbers=board.size,
        board=board.view(stone_on),
    )
