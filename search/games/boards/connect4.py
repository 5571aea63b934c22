"""In Connect Four, stones drop down columns, and four in a row wins.

Bits run up each column in turn. One spare bit on top keeps lines from running into the next:

     6 13 20 27 34 41 48     spare
     5 12 19 26 33 40 47
     .  .  .  .  .  .  .
     1  8 15 22 29 36 43
     0  7 14 21 28 35 42     a move is the cell on which the stone lands
"""

from collections.abc import Collection
from typing import NamedTuple

from search.game_types import Move, State
from search.games.board_view import BoardView, stone_on
from search.games.boards.cell_sets import (
    carried,
    cells,
    count,
    folded,
    lowered,
    lowest,
    raised,
    toggle,
    with_low_bits,
)
from search.games.boards.geometry import MAX_SIDE, parries
from search.games.contract import Game, as_rules, evaluator, game_rules
from search.games.notation import ColumnNumbers
from search.jit.bitboards import Bitboard
from search.jit.functions import compilable, compilable_methods
from search.jit.lookup_tables import LookupTable
from search.validation import whole_number
from search.values import DRAW, LOSS

_POINTS_A_THREAT = 32  # more than any cell's number of lines


class Connect4State(NamedTuple):
    mover: int  # the set of stones of the side to move
    other: int


@compilable
def _four_in_a_row(stones: int, step: int) -> int:
    pairs = stones & lowered(stones, step)
    return pairs & lowered(pairs, 2 * step)


@compilable
def _fourth_cells(stones: int, step: int) -> int:
    """Return the cells that have three stones in line with them, on either side."""
    before, after = raised(stones, step), lowered(stones, step)
    two_before = before & raised(stones, 2 * step)
    two_after = after & lowered(stones, 2 * step)
    return (two_before & (after | raised(stones, 3 * step))) | (
        two_after & (before | lowered(stones, 3 * step))
    )


@game_rules(scores=int)
class Connect4(NamedTuple):
    height: int  # of a column, with its spare bit
    board: int  # the set of all real cells
    bottom_row: int
    lines_through: LookupTable[int]  # for each cell, how many lines of four it lies on
    column_of: LookupTable[int]  # each cell's, from 1

    def moves(self, state: Connect4State) -> Collection[Move]:
        return cells(self.playable(state))

    def play(self, state: Connect4State, move: Move) -> Connect4State:
        return Connect4State(state.other, toggle(state.mover, move))

    def can_pass(self, state: Connect4State) -> bool:
        return not self.is_over(state)

    def pass_turn(self, state: Connect4State) -> Connect4State:
        return Connect4State(state.other, state.mover)

    def is_over(self, state: Connect4State) -> bool:
        return self.has_four(state.other) or (state.mover | state.other) == self.board

    def final_value(self, state: Connect4State) -> int:
        return LOSS if self.has_four(state.other) else DRAW

    def key(self, state: Connect4State) -> int:
        # The sum leaves a column's height and the mover's stones in it both readable.
        return folded(carried(state.mover | state.other, state.mover))

    def is_quiet(self, state: Connect4State) -> bool:
        threats = self.threats(state, state.mover) | self.threats(state, state.other)
        return not threats & self.playable(state)

    def priority(self, state: Connect4State, move: Move) -> int:
        """Make threats, and else stay near the centre."""
        threats = self.threats(state, toggle(state.mover, move))
        return _POINTS_A_THREAT * count(threats) + self.lines_through[move]

    def safe_moves(self, state: Connect4State) -> Collection[Move]:
        threats, playable = self.threats(state, state.other), self.playable(state)
        return cells(parries(threats & playable, playable) & ~lowered(threats, 1))

    def soonest_results(self, state: Connect4State) -> tuple[int, int]:
        return 3, 4

    def plies_left(self, state: Connect4State) -> int:
        return count(self.board ^ state.mover ^ state.other)

    def users_move(self, move: Move) -> int:
        return self.column_of[move]

    def users_moves(self, state: Connect4State) -> Collection[Move]:
        columns = 0
        for cell in cells(self.playable(state)):
            columns |= 1 << self.column_of[cell]
        return cells(with_low_bits(self.board ^ self.board, columns))

    def number_of(self, state: Connect4State, column: int) -> int:
        foot = (int(column) - 1) * self.height
        return foot + lowest(lowered(self.playable(state), foot))

    def with_users_moves(self) -> "ByColumns":
        return ByColumns(*self)

    def playable(self, state: Connect4State) -> int:
        """Return the lowest empty cell of each column that has one."""
        return carried(state.mover | state.other, self.bottom_row) & self.board

    def has_four(self, stones: int) -> bool:
        up, along = _four_in_a_row(stones, 1), _four_in_a_row(stones, self.height)
        falling = _four_in_a_row(stones, self.height - 1)
        return bool(up | along | falling | _four_in_a_row(stones, self.height + 1))

    def threats(self, state: Connect4State, stones: int) -> int:
        """Return the empty cells, playable or not, on which a stone would give `stones` four."""
        found = raised(stones, 1) & raised(stones, 2) & raised(stones, 3)
        found |= _fourth_cells(stones, self.height)
        found |= _fourth_cells(stones, self.height - 1) | _fourth_cells(stones, self.height + 1)
        return found & self.board & ~(state.mover | state.other | stones)


@compilable_methods
class ByColumns(Connect4):
    __slots__ = ()
    moves = Connect4.users_moves

    def play(self, state: Connect4State, move: Move) -> Connect4State:
        return Connect4State(state.other, toggle(state.mover, self.number_of(state, move)))


@evaluator(scores=int)
class Threats(NamedTuple):
    """It gives each side 32 points a threat, and a point for each line through each stone."""

    def score(self, game: Connect4, state: Connect4State) -> int:
        balance = count(game.threats(state, state.mover)) - count(game.threats(state, state.other))
        balance *= _POINTS_A_THREAT
        for cell in cells(state.mover):
            balance += game.lines_through[cell]
        for cell in cells(state.other):
            balance -= game.lines_through[cell]
        return balance


def connect4(rows: int = 6, cols: int = 7) -> Game:
    """Stones drop down columns, and the first side with four in a row wins."""
    rows = whole_number("game.rows", rows, 1, MAX_SIDE - 1)
    cols = whole_number("game.cols", cols, 1, MAX_SIDE)
    height, size = rows + 1, (rows + 1) * cols
    board = {col * height + row for col in range(cols) for row in range(rows)}
    runs = (
        range(cell, cell + 4 * step, step)
        for cell in board
        for step in {1, height - 1, height, height + 1}
    )
    lines = [run for run in runs if board.issuperset(run)]
    nowhere = Bitboard.of([], size)
    rules = Connect4(
        height=height,
        board=Bitboard.of(board, size),
        bottom_row=Bitboard.of(range(0, size, height), size),
        lines_through=LookupTable(sum(cell in line for line in lines) for cell in range(size)),
        column_of=LookupTable(cell // height + 1 for cell in range(size)),
    )
    return Game(
        rules=as_rules(rules),
        start=State(Connect4State(nowhere, nowhere)),
        notation=ColumnNumbers(height, "" if cols <= 9 else "/"),
        evaluators={"threats": Threats},
        move_numbers=size,
        ranks_moves=True,
        board=BoardView(
            cells=[range(row, size, height) for row in reversed(range(rows))],
            row_names=[""] * rows,
            column_names=[str(col + 1) for col in range(cols)],
            occupant=stone_on,
        ),
    )
