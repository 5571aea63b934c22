"""Go with area scoring and no suicide. Cell `row * size + col` has a1 at bottom left.

A single stone may not retake a ko at once. Longer cycles are not forbidden, since that needs the
whole history. Instead a game is scored as it stands after three plies for each point.
"""

import re
from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import NamedTuple

from search.game_types import Move, State
from search.games.board_view import stone_on, stones_as_letters
from search.games.boards.cell_sets import cells, count, folded, lowered, lowest, raised, toggle
from search.games.boards.geometry import Rectangle
from search.games.contract import Game, as_rules, evaluator, game_rules
from search.games.notation import BoardNotation
from search.hashing import combined, random_below, scramble
from search.jit.bitboards import Bitboard
from search.jit.move_tags import move_of_rank
from search.validation import InputError, Key, number, whole_number
from search.values import DRAW, LOSS, WIN, Value

COLUMNS = "abcdefghjklmn"
PLIES_A_POINT = 3


class GoState(NamedTuple):
    """A position of Go, from the view of the side to move."""

    mover: int  # the set of points that have its stones
    other: int
    ko: int  # the set of the point that it may not retake, if there is one
    passes: int  # in a row, just now
    plies: int
    black_to_move: bool


@game_rules(scores=int)
class Go(NamedTuple):
    """The rules of Go, with area scoring and simple ko."""

    size: int
    komi: float
    everywhere: int
    not_first_column: int
    not_last_column: int

    def only(self, point: int) -> int:
        return toggle(self.everywhere ^ self.everywhere, point)

    def sideways(self, points: int) -> int:
        return raised(points, 1) & self.not_first_column | lowered(points, 1) & self.not_last_column

    def up_and_down(self, points: int) -> int:
        return (raised(points, self.size) | lowered(points, self.size)) & self.everywhere

    def neighbours(self, points: int) -> int:
        return self.sideways(points) | self.up_and_down(points)

    def empty(self, state: GoState) -> int:
        return self.everywhere & ~(state.mover | state.other)

    def without_liberty(self, seeds: int, stones: int, empty: int) -> int:
        """Return the chains of `stones` that have one of the `seeds`, and no liberty."""
        breathing, dead = self.neighbours(empty), seeds ^ seeds
        seeds &= stones & ~breathing
        while seeds:
            chain, grown = dead ^ dead, self.only(lowest(seeds))
            while grown != chain and not grown & breathing:
                chain, grown = grown, grown | self.neighbours(grown) & stones
            if grown == chain:
                dead |= chain
            seeds &= ~grown
        return dead

    def is_suicide(self, state: GoState, point: int) -> bool:
        stone = self.only(point)
        empty, near = self.empty(state) ^ stone, self.neighbours(stone)
        if not self.without_liberty(stone, state.mover | stone, empty):
            return False
        return not self.without_liberty(near, state.other, empty)

    def moves(self, state: GoState) -> Collection[Move]:
        empty = self.empty(state)
        legal = empty & ~state.ko
        for point in cells(legal & ~self.neighbours(empty)):
            if self.is_suicide(state, point):
                legal = toggle(legal, point)
        return cells(toggle(legal, self.size * self.size))  # the last move is a pass

    def play(self, state: GoState, move: Move) -> GoState:
        nothing, turn = state.ko ^ state.ko, not state.black_to_move
        if move == self.size * self.size:
            return GoState(
                state.other, state.mover, nothing, state.passes + 1, state.plies + 1, turn
            )
        stone = toggle(nothing, move)
        near = self.neighbours(stone)
        captured = self.without_liberty(near, state.other, self.empty(state) ^ stone)
        ko = captured if count(captured) == 1 and not near & ~state.other else nothing
        return GoState(state.other ^ captured, state.mover | stone, ko, 0, state.plies + 1, turn)

    def can_pass(self, state: GoState) -> bool:
        return not self.is_over(state)

    def pass_turn(self, state: GoState) -> GoState:
        """Unlike the move `pass`, it does not bring the game's end nearer."""
        no_ko, turn = state.ko ^ state.ko, not state.black_to_move
        return GoState(state.other, state.mover, no_ko, 0, state.plies, turn)

    def is_over(self, state: GoState) -> bool:
        return state.passes == 2 or self.plies_left(state) == 0

    def plies_left(self, state: GoState) -> int:
        return PLIES_A_POINT * self.size * self.size - state.plies

    def reach(self, stones: int, empty: int) -> int:
        """Return the stones, with the empty points that are joined to them."""
        reached, grown = stones ^ stones, stones
        while grown != reached:
            reached, grown = grown, grown | self.neighbours(grown) & empty
        return reached

    def lead(self, state: GoState) -> float:
        """Return the mover's area less the opponent's, with komi. No stone is taken to be dead."""
        empty = self.empty(state)
        area = count(self.reach(state.mover, empty)) - count(self.reach(state.other, empty))
        return area - self.komi if state.black_to_move else area + self.komi

    def final_value(self, state: GoState) -> int:
        lead = self.lead(state)
        return WIN if lead > 0 else LOSS if lead < 0 else DRAW

    def board_key(self, state: GoState) -> int:
        turn = combined(folded(state.ko), 2 * state.passes + state.black_to_move)
        return combined(combined(folded(state.mover), folded(state.other)), turn)

    def key(self, state: GoState) -> int:
        return combined(self.board_key(state), state.plies)

    def priority(self, state: GoState, move: Move) -> int:
        """Capture first, then play beside the opponent, and pass last."""
        if move == self.size * self.size:
            return -1
        captured = count(state.other) - count(self.play(state, move).mover)
        return 8 * captured + count(self.neighbours(self.only(move)) & state.other)

    def is_own_eye(self, state: GoState, point: int) -> bool:
        """An eye has own stones all round. Its diagonals have under two of the opponent's, or on
        the edge none."""
        stone = self.only(point)
        near = self.neighbours(stone)
        if near & ~state.mover:
            return False
        diagonals = self.sideways(self.up_and_down(stone))
        return count(diagonals & state.other) < (2 if count(near) == 4 else 1)

    def playout_move(self, state: GoState, chance: int) -> Move:
        """Draw among the legal moves that fill no own eye, and pass only if there is none."""
        untried = self.empty(state) & ~state.ko
        while untried:
            point = move_of_rank(cells(untried), random_below(count(untried), chance))
            if not (self.is_own_eye(state, point) or self.is_suicide(state, point)):
                return point
            untried, chance = toggle(untried, point), scramble(chance)
        return self.size * self.size

    def moves_are_cheap(self) -> bool:
        return False


@evaluator(scores=float)
class Area(NamedTuple):
    """It scores the board as if the game ended now."""

    def score(self, game: Go, state: GoState) -> Value:
        return game.lead(state)


class GoNotation(BoardNotation):
    """A board is its rows from the top, such as `.X./XO./...`, and then X or O to move."""

    example = "e5 c3 pass"

    def __init__(self, rules: Go) -> None:
        self._rules, self._size = rules, rules.size

    def name(self, move: Move) -> str:
        row, col = divmod(move, self._size)
        return "pass" if row == self._size else f"{COLUMNS[col]}{row + 1}"

    def split(self, position: str) -> list[str]:
        return re.findall(r"pass|[a-z][0-9]+|\S+", " ".join(super().split(position.lower())))

    def is_board(self, text: str) -> bool:
        return bool(re.match(r"\s*[.XOxo]+/", text))

    def read_board(self, text: str) -> State:
        row = f"[.XO]{{{self._size}}}"
        if not re.fullmatch(
            f"({row}/){{{self._size - 1}}}{row} [XO]", " ".join(text.upper().split())
        ):
            raise ValueError(
                f"at game.size={self._size} a board is so many rows of as many points, each X, O "
                "or a full stop, joined by /, and then X or O to move"
            )
        rows, turn = text.upper().split()
        points = "".join(reversed(rows.split("/")))
        mover, other, nothing = (
            _points((at for at, letter in enumerate(points) if letter == side), self._size)
            for side in (turn, "O" if turn == "X" else "X", "")
        )
        state = GoState(mover, other, nothing, 0, 0, turn == "X")
        for stones in (mover, other):
            if dead := self._rules.without_liberty(stones, stones, self._rules.empty(state)):
                raise ValueError(f"the stone on {self.name(lowest(dead))} has no liberty")
        return State(state)

    def write_board(self, state: State) -> str:
        assert isinstance(state, GoState)
        points = stones_as_letters(state, state.black_to_move, self._size**2, empty=".")
        rows = (points[start : start + self._size] for start in range(0, len(points), self._size))
        return f"{'/'.join(reversed(list(rows)))} {'X' if state.black_to_move else 'O'}"


def _points(points: Iterable[int], size: int) -> Bitboard:
    return Bitboard.of(points, size**2 + 1)  # with room for the pass


def go(size: int = 9, komi: float = 7.5) -> Game:
    """Stones surround territory and one another. The greater area wins, and White has `komi`."""
    size = whole_number("game.size", size, 2, len(COLUMNS))
    if number("game.komi", komi, -200, 200) % 0.5:
        raise InputError(Key("game.komi"), f"={komi} must be a multiple of 0.5")
    points = range(size**2)
    rules = Go(
        size,
        float(komi),
        everywhere=_points(points, size),
        not_first_column=_points((point for point in points if point % size), size),
        not_last_column=_points((point for point in points if (point + 1) % size), size),
    )
    nothing = _points([], size)
    view = Rectangle(size, size).view(stone_on)
    return Game(
        rules=as_rules(rules),
        start=State(GoState(nothing, nothing, nothing, 0, 0, True)),
        notation=GoNotation(rules),
        evaluators={"area": Area},
        move_numbers=size**2 + 1,
        board=view._replace(
            column_names=list(COLUMNS[:size]), is_first_sides_turn=attrgetter("black_to_move")
        ),
    )
