"""In Othello a disc flips each line of the opponent's discs that it closes in.

Cell `row * cols + col` has a1 at top left. A centre cell is never empty, so its number is free to
stand for a pass, and the 8×8 board still fits one machine word.
"""

import re
from collections.abc import Collection
from operator import attrgetter
from string import ascii_lowercase
from typing import NamedTuple

from search.game_types import Move, State
from search.games.board_view import stone_on, stones_as_letters
from search.games.boards.cell_sets import cells, count, folded, lowered, lowest, raised, toggle
from search.games.boards.geometry import Rectangle
from search.games.contract import Game, as_rules, checked_weights, evaluator, game_rules
from search.games.notation import BoardNotation
from search.hashing import combined
from search.jit.bitboards import Bitboard
from search.jit.functions import compilable
from search.validation import InputError, Key, flag, whole_number
from search.values import DRAW, LOSS, WIN, Value


class OthelloState(NamedTuple):
    """A position of Othello, from the view of the side to move."""

    mover: int  # the set of cells that have its discs
    other: int
    playable: int  # the set of cells on which the mover can play
    black_to_move: bool


@compilable
def _runs(start: int, discs: int, step: int) -> tuple[int, int]:
    """Return the unbroken runs of `discs` that begin next to `start`, upwards and downwards.

    Each covers two cells, and then two more at a time, up to the eight that a board can hold.
    """
    up, down = discs & raised(start, step), discs & lowered(start, step)
    up, down = up | discs & raised(up, step), down | discs & lowered(down, step)
    pairs_up, pairs_down = discs & raised(discs, step), discs & lowered(discs, step)
    for _ in range(3):
        up |= pairs_up & raised(up, 2 * step)
        down |= pairs_down & lowered(down, 2 * step)
    return up, down


@compilable
def _ends(mover: int, other: int, step: int) -> int:
    up, down = _runs(mover, other, step)
    return raised(up, step) | lowered(down, step)


@compilable
def _closed_in(disc: int, mover: int, other: int, step: int) -> int:
    (up, down), nothing = _runs(disc, other, step), disc ^ disc
    flips = up if raised(up, step) & mover else nothing
    return flips | (down if lowered(down, step) & mover else nothing)


@game_rules(scores=int)
class Othello(NamedTuple):
    """The rules of Othello."""

    cols: int
    margin: bool
    everywhere: int
    inner: int  # all but the first and last column, so that no run wraps round
    corners: int
    passing: int  # the set of the one move that is a pass

    def playable(self, mover: int, other: int) -> int:
        """Return the cells on which a side with the discs `mover` could play."""
        inner, cols = other & self.inner, self.cols
        ends = _ends(mover, inner, 1) | _ends(mover, other, cols)
        ends |= _ends(mover, inner, cols - 1) | _ends(mover, inner, cols + 1)
        return ends & self.everywhere & ~(mover | other)

    def moves(self, state: OthelloState) -> Collection[Move]:
        return cells(state.playable if state.playable else self.passing)

    def play(self, state: OthelloState, move: Move) -> OthelloState:
        mover, other = state.mover, state.other
        if state.playable:
            disc, inner, cols = toggle(mover ^ mover, move), other & self.inner, self.cols
            flips = _closed_in(disc, mover, inner, 1) | _closed_in(disc, mover, other, cols)
            flips |= _closed_in(disc, mover, inner, cols - 1)
            flips |= _closed_in(disc, mover, inner, cols + 1)
            mover, other = mover | flips | disc, other ^ flips
        return OthelloState(other, mover, self.playable(other, mover), not state.black_to_move)

    def can_pass(self, state: OthelloState) -> bool:
        return not self.is_over(state)

    def pass_turn(self, state: OthelloState) -> OthelloState:
        playable = self.playable(state.other, state.mover)
        return OthelloState(state.other, state.mover, playable, not state.black_to_move)

    def is_over(self, state: OthelloState) -> bool:
        return not state.playable and not self.playable(state.other, state.mover)

    def final_value(self, state: OthelloState) -> int:
        lead = count(state.mover) - count(state.other)
        if lead == 0:
            return DRAW
        if self.margin:
            return lead + self.empty_cells(state) if lead > 0 else lead - self.empty_cells(state)
        return WIN if lead > 0 else LOSS

    def key(self, state: OthelloState) -> int:
        return combined(folded(state.mover), folded(state.other))

    def is_quiet(self, state: OthelloState) -> bool:
        return bool(state.playable) and not state.playable & self.corners

    def priority(self, state: OthelloState, move: Move) -> int:
        """Leave the opponent few replies, and take a corner."""
        child = self.play(state, move)
        return 3 * count(child.other & self.corners) - count(child.playable)

    def plies_left(self, state: OthelloState) -> int:
        return 2 * self.empty_cells(state)

    def moves_are_cheap(self) -> bool:
        return False

    def empty_cells(self, state: OthelloState) -> int:
        return count(self.everywhere & ~(state.mover | state.other))

    def around(self, centres: int) -> int:
        """Return the cells next to these, in all eight directions, and these themselves."""
        row = centres | (raised(centres, 1) | lowered(centres, 1)) & self.inner
        row |= raised(centres & self.inner, 1) | lowered(centres & self.inner, 1)
        return (row | raised(row, self.cols) | lowered(row, self.cols)) & self.everywhere


@evaluator(scores=int)
class Discs(NamedTuple):
    """It scores the mover's discs less the opponent's."""

    def score(self, game: Othello, state: OthelloState) -> int:
        return count(state.mover) - count(state.other)


@compilable
def _mobility(game: Othello, state: OthelloState) -> int:
    return count(state.playable) - count(game.playable(state.other, state.mover))


@evaluator(scores=int)
class Mobility(NamedTuple):
    """It scores the mover's moves less the opponent's."""

    def score(self, game: Othello, state: OthelloState) -> int:
        return _mobility(game, state)


@evaluator(scores=int)
class Corners(NamedTuple):
    """To mobility it adds 10 for a corner, and takes off 3 for a disc next to an empty one."""

    def score(self, game: Othello, state: OthelloState) -> int:
        risky = game.around(game.corners & ~(state.mover | state.other))
        return _mobility(game, state) + 10 * _lead(state, game.corners) - 3 * _lead(state, risky)


@evaluator(scores=float)
class WeightedDiscs(NamedTuple):
    """It weighs the terms of `Corners`, all discs, and those that have an empty neighbour."""

    mobility: float
    corners: float
    risky: float
    discs: float
    frontier: float

    def score(self, game: Othello, state: OthelloState) -> Value:
        empty = game.everywhere & ~(state.mover | state.other)
        total = self.mobility * _mobility(game, state) + self.corners * _lead(state, game.corners)
        total -= self.risky * _lead(state, game.around(game.corners & empty))
        total -= self.frontier * _lead(state, game.around(empty))
        return total + self.discs * _lead(state, game.everywhere)


@compilable
def _lead(state: OthelloState, region: int) -> int:
    return count(state.mover & region) - count(state.other & region)


def weighted(
    mobility: float = 1.0,
    corners: float = 10.0,
    risky: float = 3.0,
    discs: float = 0.0,
    frontier: float = 0.0,
) -> WeightedDiscs:
    weights = checked_weights(
        mobility=mobility, corners=corners, risky=risky, discs=discs, frontier=frontier
    )
    return WeightedDiscs(*weights)


class OthelloNotation(BoardNotation):
    """A board is written as in OBF: a letter for each cell from a1, and then the side to move."""

    separator, example = "", "f5d6c3"

    def __init__(self, rules: Othello, board: Rectangle) -> None:
        self._rules, self._board, self.unwritten_pass = rules, board, lowest(rules.passing)

    def name(self, move: Move) -> str:
        row, col = divmod(move, self._board.cols)
        return "pass" if move == self.unwritten_pass else f"{ascii_lowercase[col]}{row + 1}"

    def cell_of(self, move: Move) -> int | None:
        return None if move == self.unwritten_pass else move

    def split(self, position: str) -> list[str]:
        moves = re.sub(r"(?:^|\s)[0-9]+\.", " ", position.lower())
        words = re.findall(r"[a-z][0-9]+|pass|pa|ps|--|\S", moves)
        return ["pass" if word in ("pa", "ps", "--") else word for word in words]

    def is_board(self, text: str) -> bool:
        return bool(re.match(r"\s*[-XOxo*./]{4}", text))

    def read_board(self, text: str) -> State:
        letters = re.sub(r"[\s/;]", "", text.upper()).translate(str.maketrans("*.", "X-"))
        if not re.fullmatch(f"[-XO]{{{self._board.size}}}[XO]", letters):
            raise ValueError(
                f"a board has {self._board.size} cells, each X, O or -, and then X or O to move"
            )
        crosses, noughts = (self._cells_marked(side, letters[:-1]) for side in "XO")
        is_black = letters[-1] == "X"
        mover, other = (crosses, noughts) if is_black else (noughts, crosses)
        if self._board.set_of(_centre(self._board)) & ~(mover | other):
            raise ValueError("a centre cell is empty, and those are filled from the start")
        playable = Bitboard.of(cells(self._rules.playable(mover, other)), self._board.size)
        return State(OthelloState(mover, other, playable, is_black))

    def _cells_marked(self, side: str, letters: str) -> Bitboard:
        marked = (cell for cell, letter in enumerate(letters) if letter == side)
        return Bitboard.of(marked, self._board.size)

    def write_board(self, state: State) -> str:
        assert isinstance(state, OthelloState)
        letters = stones_as_letters(state, state.black_to_move, self._board.size, empty="-")
        return f"{letters} {'X' if state.black_to_move else 'O'}"


def _centre(board: Rectangle) -> list[tuple[int, int]]:
    """Return White's two cells at the start, and then Black's."""
    row, col = board.rows // 2, board.cols // 2
    return [(row - 1, col - 1), (row, col), (row - 1, col), (row, col - 1)]


def othello(rows: int = 8, cols: int = 8, margin: bool = False) -> Game:
    """Discs flip the lines that they close in. With `margin`, a game is worth its disc margin."""
    board = Rectangle(
        whole_number("game.rows", rows, 4, 10), whole_number("game.cols", cols, 4, 10)
    )
    for key, side in zip(("game.rows", "game.cols"), board, strict=True):
        if side % 2:
            raise InputError(Key(key), f"={side} must be even in othello: 4, 6, 8 or 10")
    rules = Othello(
        cols=board.cols,
        margin=flag("game.margin", margin),
        everywhere=board.set_of(board.squares),
        inner=board.set_of((row, col) for row, col in board.squares if 0 < col < board.cols - 1),
        corners=board.set_of(
            (row, col) for row in (0, board.rows - 1) for col in (0, board.cols - 1)
        ),
        passing=board.set_of(_centre(board)[:1]),
    )
    notation, discs = OthelloNotation(rules, board), dict(zip(_centre(board), "OOXX", strict=True))
    view = board.view(stone_on)
    return Game(
        rules=as_rules(rules),
        start=notation.read_board("".join(discs.get(at, "-") for at in board.squares) + "X"),
        notation=notation,
        evaluators={"corners": Corners, "mobility": Mobility, "discs": Discs, "weighted": weighted},
        move_numbers=board.size,
        has_winner=not margin,
        ranks_moves=True,
        board=view._replace(
            cells=view.cells[::-1],
            row_names=view.row_names[::-1],
            is_first_sides_turn=attrgetter("black_to_move"),
            cell_of=notation.cell_of,
        ),
    )
