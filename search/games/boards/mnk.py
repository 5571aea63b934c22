"""In an m,n,k game stones are placed in turn, and k in a row wins. Tic-tac-toe is 3,3,3."""

from collections.abc import Collection
from itertools import accumulate, chain
from typing import NamedTuple

from search.game_types import Move, State
from search.games.board_view import stone_on
from search.games.boards.cell_sets import cells, count, folded, is_one_word, run_starts, toggle
from search.games.boards.geometry import DIRECTIONS, Rectangle, parries
from search.games.contract import Game, as_rules, evaluator, game_rules
from search.hashing import combined
from search.jit.functions import kept_out_of_line
from search.jit.lookup_tables import LookupTable
from search.validation import whole_number
from search.values import DRAW, LOSS


class MnkState(NamedTuple):
    free: int  # the set of empty cells
    mover: int  # the set of stones of the side to move
    other: int
    lost: bool  # did the last move make a line?


@game_rules(scores=int)
class Mnk(NamedTuple):
    lines: LookupTable[int]  # every winning set of cells
    line_count: int
    lines_by_cell: LookupTable[int]  # the lines through cell 0, then those through cell 1, ...
    first_line: LookupTable[int]  # where each cell's lines start in `lines_by_cell`
    k: int
    steps: LookupTable[int]  # for each of the four directions, from one cell of a line to the next
    line_starts: LookupTable[int]  # for each direction, the set of its lines' lowest cells

    def moves(self, state: MnkState) -> Collection[Move]:
        return cells(state.free)

    def play(self, state: MnkState, move: Move) -> MnkState:
        stones = toggle(state.mover, move)
        made_line = False
        for index in range(self.first_line[move], self.first_line[move + 1]):
            made_line |= not self.lines_by_cell[index] & ~stones
        return MnkState(toggle(state.free, move), state.other, stones, made_line)

    def can_pass(self, state: MnkState) -> bool:
        return not self.is_over(state)

    def pass_turn(self, state: MnkState) -> MnkState:
        return MnkState(state.free, state.other, state.mover, False)

    def is_over(self, state: MnkState) -> bool:
        return state.lost or not state.free

    def final_value(self, state: MnkState) -> int:
        return LOSS if state.lost else DRAW

    def key(self, state: MnkState) -> int:
        return combined(folded(state.free), folded(state.mover))

    def is_quiet(self, state: MnkState) -> bool:
        return not self.threats(state, state.mover) | self.threats(state, state.other)

    def priority(self, state: MnkState, move: Move) -> int:
        """Prefer cells on many lines that someone can still complete, the fuller the better."""
        worth = 0
        for index in range(self.first_line[move], self.first_line[move + 1]):
            line = self.lines_by_cell[index]
            ours, theirs = count(line & state.mover), count(line & state.other)
            worth += (theirs == 0) * (1 + ours) ** 2 + (ours == 0) * (1 + theirs) ** 2
        return worth

    def safe_moves(self, state: MnkState) -> Collection[Move]:
        return cells(parries(self.threats(state, state.other), state.free))

    def soonest_results(self, state: MnkState) -> tuple[int, int]:
        return 3, 4

    def plies_left(self, state: MnkState) -> int:
        return count(state.free)

    def threats(self, state: MnkState, stones: int) -> int:
        """Return the empty cells on which one more stone would give `stones` a line."""
        found = stones ^ stones
        for index in range(self.line_count):
            missing = self.lines[index] & ~stones
            if count(missing) == 1:
                found |= missing
        return found & state.free

    def lines_within(self, area: int) -> int:
        """Count the lines that lie wholly in this set of cells."""
        kept_out_of_line()
        total = 0
        for direction in range(len(DIRECTIONS)):
            starts = run_starts(area, self.steps[direction], self.k)
            total += count(starts & self.line_starts[direction])
        return total


@evaluator(scores=int)
class OpenLines(NamedTuple):
    """It scores the lines that the mover can still complete, less those that the opponent can."""

    def score(self, game: Mnk, state: MnkState) -> int:
        # A large board has too many lines to test one by one.
        if not is_one_word(state.free):
            ours = game.lines_within(state.free | state.mover)
            return ours - game.lines_within(state.free | state.other)
        balance = 0
        for index in range(game.line_count):
            line = game.lines[index]
            balance += int(not line & state.other) - int(not line & state.mover)
        return balance


def mnk(rows: int = 4, cols: int = 4, k: int = 3) -> Game:
    """Stones are placed in turn, and the first side with k in a row wins."""
    board = Rectangle.checked(rows, cols)
    k = whole_number("game.k", k, 1, max(board))
    lines = board.lines(k)
    through = [[line for line in lines if line >> cell & 1] for cell in range(board.size)]
    nowhere = board.set_of([])
    rules = Mnk(
        lines=LookupTable(lines),
        line_count=len(lines),
        lines_by_cell=LookupTable(chain.from_iterable(through)),
        first_line=LookupTable(accumulate(map(len, through), initial=0)),
        k=k,
        steps=LookupTable(up * board.cols + along for up, along in DIRECTIONS),
        line_starts=LookupTable(map(board.set_of, board.line_starts(k))),
    )
    return Game(
        rules=as_rules(rules),
        start=State(MnkState(board.set_of(board.squares), nowhere, nowhere, False)),
        notation=board.notation,
        evaluators={"open_lines": OpenLines},
        move_numbers=board.size,
        ranks_moves=True,
        board=board.view(stone_on),
    )


def tictactoe() -> Game:
    """Three in a row wins, on a 3x3 board."""
    return mnk(3, 3, 3)
