"""The squares that each piece attacks. Square 0 is a1, 1 is b1, and 63 is h8."""

from collections.abc import Iterable, Iterator

from search.games.boards.cell_sets import cells, highest, lowest, toggle
from search.jit.bitboards import Bitboard
from search.jit.functions import compilable
from search.jit.lookup_tables import LookupTable


def squares(numbers: Iterable[int]) -> int:
    return Bitboard.of(numbers, 64)


NOWHERE, EVERYWHERE = squares([]), squares(range(64))
FILE_A, FILE_H = squares(range(0, 64, 8)), squares(range(7, 64, 8))
RANK_3, RANK_6 = squares(range(16, 24)), squares(range(40, 48))
BACK_RANKS = squares([*range(8), *range(56, 64)])
WHITES_BACK_RANK = squares(range(8))
DARK_SQUARES = squares(square for square in range(64) if (square + square // 8) % 2 == 0)
_A1, _H8 = squares([0]), squares([63])

#: Each is a step up and a step to the right. The first four lead to higher squares.
_DIRECTIONS = [(1, 0), (0, 1), (1, 1), (1, -1), (-1, 0), (0, -1), (-1, -1), (-1, 1)]
_NORTH, _EAST, _NORTH_EAST, _NORTH_WEST, _SOUTH, _WEST, _SOUTH_WEST, _SOUTH_EAST = range(8)


def _walk(square: int, up: int, right: int) -> Iterator[int]:
    rank, file = divmod(square, 8)
    while 0 <= (rank := rank + up) < 8 and 0 <= (file := file + right) < 8:
        yield 8 * rank + file


def _one_step(steps: list[tuple[int, int]]) -> list[int]:
    return [
        squares(to for step in steps for to in list(_walk(square, *step))[:1])
        for square in range(64)
    ]


def _lines() -> tuple[LookupTable[int], LookupTable[int]]:
    between: list[int] = [NOWHERE] * 64**2
    through = between.copy()
    for square in range(64):
        for step in _DIRECTIONS:
            passed, ray = 0, squares(path := list(_walk(square, *step)))
            for to in path:
                between[64 * square + to], through[64 * square + to] = passed, ray
                passed |= 1 << to
    return LookupTable(between), LookupTable(through)


_RAYS = LookupTable(squares(_walk(square, *step)) for step in _DIRECTIONS for square in range(64))
KING_STEPS = LookupTable(_one_step(_DIRECTIONS))
KNIGHT_JUMPS = LookupTable(
    _one_step(
        [(up, right) for up in range(-2, 3) for right in range(-2, 3) if abs(up * right) == 2]
    )
)
#: Black's come first, and White's 64 further on.
PAWN_CAPTURES = LookupTable([*_one_step([(-1, -1), (-1, 1)]), *_one_step([(1, -1), (1, 1)])])
#: At 64 * a + b: the squares between the two; and the ray from a through b. Either may be empty.
BETWEEN, THROUGH = _lines()


@compilable
def only(square: int) -> int:
    return toggle(NOWHERE, square)


@compilable
def _upwards(direction: int, square: int, occupied: int) -> int:
    """Cut a ray short after its first piece. No ray leads up from h8, so that can stand in."""
    ray = _RAYS[64 * direction + square]
    return ray ^ _RAYS[64 * direction + lowest(ray & occupied | _H8)]


@compilable
def _downwards(direction: int, square: int, occupied: int) -> int:
    ray = _RAYS[64 * direction + square]
    return ray ^ _RAYS[64 * direction + highest(ray & occupied | _A1)]


@compilable
def bishop_attacks(square: int, occupied: int) -> int:
    up = _upwards(_NORTH_EAST, square, occupied) | _upwards(_NORTH_WEST, square, occupied)
    return (
        up | _downwards(_SOUTH_WEST, square, occupied) | _downwards(_SOUTH_EAST, square, occupied)
    )


@compilable
def rook_attacks(square: int, occupied: int) -> int:
    up = _upwards(_NORTH, square, occupied) | _upwards(_EAST, square, occupied)
    return up | _downwards(_SOUTH, square, occupied) | _downwards(_WEST, square, occupied)


DIAGONALS = LookupTable(squares(cells(bishop_attacks(square, 0))) for square in range(64))
STRAIGHTS = LookupTable(squares(cells(rook_attacks(square, 0))) for square in range(64))
