"""In EinStein würfelt nicht!, a die says which of a side's six pieces moves towards the far corner.

If that piece is gone, the next higher or the next lower one moves. A piece takes whatever it lands
on, even its own side's. A side wins by reaching the far corner, or by taking every enemy piece.

Each side sees the board from its own corner, as cell 0, so that one set of tables serves both.
"""

import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

from search.game_types import Move, State
from search.games.boards.cell_sets import cells
from search.games.contract import Game, as_rules, evaluator, game_rules
from search.games.notation import OwnNames
from search.hashing import combined
from search.jit.bitboards import Bitboard
from search.jit.functions import compilable
from search.jit.lookup_tables import LookupTable
from search.values import Value

SIDE, PIECES = 5, 6
_GOAL = SIDE * SIDE  # a place is a cell's number plus 1, so that 0 can stand for a piece taken
_STEPS = LookupTable([1, SIDE, SIDE + 1])  # horizontal, vertical and diagonal
_HOME = (1, 2, 3, 6, 7, 11)

# A side's pieces are one number, with a field of six bits for each place.
_FIELD = 6
_ONES = sum(1 << (_FIELD * piece) for piece in range(PIECES))
_GATHER = sum(1 << (5 * piece) for piece in range(PIECES))  # brings the fields' flags together

# A move is a piece and a step. The outcomes of the die come next, and then those of a set-up.
_FIRST_ROLL = 3 * PIECES
_FIRST_SET_UP = _FIRST_ROLL + PIECES
_ORDERS = list(itertools.permutations(range(PIECES)))  # of the pieces on the home cells
_SET_UPS = LookupTable(
    sum(place << (_FIELD * piece) for place, piece in zip(_HOME, order, strict=True))
    for order in _ORDERS
)
_NAMES = [
    *(f"{piece + 1}{step}" for piece in range(PIECES) for step in "hvd"),
    *(str(face + 1) for face in range(PIECES)),
    *("".join(str(piece + 1) for piece in order) for order in _ORDERS),
]
_MOVE_NUMBERS = len(_NAMES)
_OF_A_FACE, _OF_A_SET_UP = (LookupTable([1 / n] * n) for n in (PIECES, len(_ORDERS)))
#: A state's `die` is the face rolled, from 0, or one of these.
TO_ROLL, TO_SET_UP = -1, -2


def _neighbours(alive: int, face: int) -> tuple[int, int]:
    """Return the lower and the higher piece that a face may move, which may be the same one."""
    lower = [piece for piece in range(face + 1) if alive >> piece & 1][-1:]
    higher = [piece for piece in range(face, PIECES) if alive >> piece & 1][:1]
    both = [*lower, *higher] or [0]
    return both[0], both[-1]


def _open_steps(row: int, col: int) -> list[int]:
    across, down = col < SIDE - 1, row < SIDE - 1
    return [step for step, is_open in enumerate((across, down, across and down)) if is_open]


_CHOICES = [_neighbours(alive, face) for alive in range(2**PIECES) for face in range(PIECES)]
_LOWER, _HIGHER = (LookupTable(pieces) for pieces in zip(*_CHOICES, strict=True))
_SQUARES = [divmod(cell, SIDE) for cell in range(SIDE * SIDE)]
_STEPS_BY_PLACE = [(), *(_open_steps(*square) for square in _SQUARES)]
#: By piece and then by place: the set of its moves that stay on the board.
_MOVES = LookupTable(
    Bitboard.of((3 * piece + step for step in steps), _FIRST_ROLL)
    for piece in range(PIECES)
    for steps in _STEPS_BY_PLACE
)
#: By place: the fewest steps to the goal, and a promise that doubles with each step nearer.
_DISTANCE = LookupTable([SIDE, *(SIDE - 1 - min(square) for square in _SQUARES)])
_PROMISE = LookupTable([0, *(2 ** (SIDE - distance) for distance in _DISTANCE[1:])])


class EinsteinState(NamedTuple):
    mover: int  # the places of the pieces of the side that rolls, or moves
    other: int
    die: int
    is_white: int  # 1 for the side that sets up and moves first


@compilable
def _flags_of_nonzero(pieces: int) -> int:
    return (pieces + 31 * _ONES) >> 5 & _ONES


@compilable
def _flags_at(pieces: int, place: int) -> int:
    return _flags_of_nonzero(pieces ^ (place * _ONES)) ^ _ONES


@compilable
def _alive(pieces: int) -> int:
    return _flags_of_nonzero(pieces) * _GATHER >> 25 & 63


@compilable
def _place(pieces: int, piece: int) -> int:
    return pieces >> (_FIELD * piece) & 31


@compilable
def _moves_of(pieces: int, piece: int) -> int:
    return _MOVES[piece * (_GOAL + 1) + _place(pieces, piece)]


@game_rules(scores=int)
class Einstein(NamedTuple):
    side: int = SIDE

    def is_chance(self, state: EinsteinState) -> bool:
        return state.die < 0 and not self.is_over(state)

    def outcomes(self, state: EinsteinState) -> Collection[Move]:
        if state.die == TO_ROLL:
            return range(_FIRST_ROLL, _FIRST_SET_UP)
        return range(_FIRST_SET_UP, _MOVE_NUMBERS)

    def probabilities(self, state: EinsteinState) -> Sequence[float]:
        return _OF_A_FACE if state.die == TO_ROLL else _OF_A_SET_UP

    def moves(self, state: EinsteinState) -> Collection[Move]:
        choice = _alive(state.mover) * PIECES + state.die
        lower, higher = _LOWER[choice], _HIGHER[choice]
        return cells(_moves_of(state.mover, lower) | _moves_of(state.mover, higher))

    def play(self, state: EinsteinState, move: Move) -> EinsteinState:
        mover, other, die, is_white = state
        if die == TO_ROLL:
            return EinsteinState(mover, other, move - _FIRST_ROLL, is_white)
        if die == TO_SET_UP:
            then = TO_SET_UP if is_white else TO_ROLL
            return EinsteinState(other, _SET_UPS[move - _FIRST_SET_UP], then, 1 - is_white)
        piece = move * 11 >> 5  # which is move // 3
        step = _STEPS[move - 3 * piece]
        target = _place(mover, piece) + step
        mover = (mover & ~(31 * _flags_at(mover, target))) + (step << _FIELD * piece)
        other &= ~(31 * _flags_at(other, _GOAL + 1 - target))
        return EinsteinState(other, mover, TO_ROLL, 1 - is_white)

    def moved_again(self, state: EinsteinState) -> bool:
        return state.die >= 0

    def is_over(self, state: EinsteinState) -> bool:
        return state.die == TO_ROLL and (state.mover == 0 or _flags_at(state.other, _GOAL) != 0)

    def final_value(self, state: EinsteinState) -> int:
        return -1

    def value_range(self, state: EinsteinState) -> tuple[Value, Value]:
        return -1.0, 1.0

    def key(self, state: EinsteinState) -> int:
        return combined(state.mover, 16 * state.other + state.die + 2)

    def priority(self, state: EinsteinState, move: Move) -> int:
        """Go nearest to the goal."""
        return -_DISTANCE[_place(state.mover, move // 3) + _STEPS[move % 3]]

    def nearest(self, pieces: int) -> int:
        """Return the fewest steps that one of these pieces needs to reach the goal."""
        fewest = SIDE
        for piece in range(PIECES):
            fewest = min(fewest, _DISTANCE[_place(pieces, piece)])
        return fewest

    def promise(self, pieces: int) -> int:
        """Sum, over the die's faces, the promise of the best piece that each would move."""
        total = lower = gap = 0  # the faces of a gap may move the piece on either side of it
        for piece in range(PIECES):
            promise = _PROMISE[_place(pieces, piece)]
            if promise:
                total, lower, gap = total + promise + gap * max(lower, promise), promise, 0
            else:
                gap += 1
        return total + gap * lower


@evaluator(scores=float)
class Race(NamedTuple):
    """It compares how near the goal the pieces are that each side's next roll may move."""

    def score(self, game: Einstein, state: EinsteinState) -> Value:
        ours, theirs = game.promise(state.mover), game.promise(state.other)
        return (ours - theirs) / max(ours + theirs, 1)


@evaluator(scores=float)
class Distance(NamedTuple):
    """It compares the two sides' leading pieces, however seldom they can move."""

    def score(self, game: Einstein, state: EinsteinState) -> Value:
        return (game.nearest(state.other) - game.nearest(state.mover)) / SIDE


def _names(state: State, moves: Sequence[Move]) -> list[str]:
    return [_NAMES[move] for move in moves]


def _picture(state: State) -> str:
    """White starts at the bottom right, and Black at the top left."""
    assert isinstance(state, EinsteinState)
    white, black = (state.mover, state.other)[:: 1 if state.is_white else -1]
    marks = {_GOAL + 1 - _place(white, piece): f"w{piece + 1}" for piece in range(PIECES)}
    marks |= {_place(black, piece): f"b{piece + 1}" for piece in range(PIECES)}
    rows = (range(row * SIDE + 1, (row + 1) * SIDE + 1) for row in range(SIDE))
    return "\n".join(" ".join(marks.get(place, " .") for place in row) for row in rows)


def einstein() -> Game:
    """EinStein würfelt nicht! is a race of six numbered pieces, of which a die picks one."""
    return Game(
        rules=as_rules(Einstein()),
        start=State(EinsteinState(0, 0, TO_SET_UP, 1)),
        notation=OwnNames(_names),
        evaluators={"race": Race, "distance": Distance},
        move_numbers=_MOVE_NUMBERS,
        ranks_moves=True,
        picture=_picture,
    )
