"""Compute a player's `seed_at` each position in compiled code, by hashing the very same text.

That is `repr((seed, moves))`, or `repr((seed, moves, board))`. It grows by a move at a time.
"""

import ctypes
import functools

from search.game_types import Move
from search.games.contract import Position
from search.hashing import SEED_BITS
from search.jit.blake2b import BLOCK_BYTES, leading_bits
from search.jit.functions import compilable, compilable_apart
from search.players.referee import MAX_TURNS

LONGEST_OPENING, _LONGEST_ENDING = 2000, 1000
_ROOM = len(f"{2**31}, ") * (LONGEST_OPENING + MAX_TURNS) + _LONGEST_ENDING + 2 * BLOCK_BYTES
_COMMA, _SPACE, _ZERO = b", 0"


class SeedText(ctypes.Structure):
    _fields_ = (
        ("moves", ctypes.c_int64),
        ("length", ctypes.c_int64),  # up to the end of the last move
        ("ending_length", ctypes.c_int64),
        ("ending", ctypes.c_uint8 * _LONGEST_ENDING),
        ("letters", ctypes.c_uint8 * _ROOM),
    )


@functools.lru_cache(maxsize=2**12)
def _around_the_seed(moves: tuple[Move, ...], board: str) -> tuple[bytes, bytes]:
    return ", ".join(map(str, moves)).encode(), f"), {board!r})".encode() if board else b"))"


class SeedTextWriter:
    """It starts a text afresh for each game. ctypes would take longer than a shallow game does."""

    def __init__(self, text: SeedText) -> None:
        self._text = text
        self._letters = memoryview(text.letters).cast("B")
        self._ending = memoryview(text.ending).cast("B")

    def begin(self, seed: int, opening: Position) -> None:
        moves, ending = _around_the_seed(opening.moves, opening.board)
        start, text = b"(%d, (%s" % (seed, moves), self._text
        text.moves, text.length, text.ending_length = len(opening.moves), len(start), len(ending)
        self._letters[: len(start)] = start
        self._ending[: len(ending)] = ending


@compilable_apart
def add_move(text: SeedText, move: Move) -> None:
    end = text.length
    if text.moves:
        text.letters[end], text.letters[end + 1] = _COMMA, _SPACE
        end += 2
    unit = 1
    while 10 * unit <= move:
        unit *= 10
    while unit:
        text.letters[end] = _ZERO + move // unit % 10
        end, unit = end + 1, unit // 10
    text.moves, text.length = text.moves + 1, end


@compilable
def seed_now(text: SeedText) -> int:
    text.letters[text.length] = _COMMA  # which stays only in a tuple of one
    end = text.length + (text.moves == 1)
    for index in range(text.ending_length):
        text.letters[end + index] = text.ending[index]
    return leading_bits(text.letters, end + text.ending_length, SEED_BITS)
