"""Evaluators that score a chess position in hundredths of a pawn."""

from typing import NamedTuple

from search.games.boards.cell_sets import cells, count
from search.games.boards.chess.moves import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    ChessBoard,
    kind_on,
)
from search.games.boards.chess.rules import Chess, ChessState
from search.games.contract import evaluator
from search.hashing import scramble
from search.jit.functions import compilable
from search.jit.lookup_tables import LookupTable
from search.validation import whole_number

_MATERIAL = [100, 300, 300, 500, 900, 0]
#: The pieces other than pawns and kings count so much at the start, and nothing in a pawn ending.
_FULL_PHASE = 24


def _bonuses(kind: int, square: int) -> tuple[int, int]:
    """Return what a white piece gains by its square: in the middle game, and in the ending."""
    rank, file = divmod(square, 8)
    inward = min(file, 7 - file)  # 0 on the a and h files, and 3 on d and e
    centre = inward + min(rank, 7 - rank)
    if kind == PAWN:  # take the centre first, and later run
        return [0, 0, 1, 3, 4, 6, 10, 0][rank] * [2, 2, 4, 7][inward], 4 * (rank - 1) ** 2
    if kind == KNIGHT:
        return 9 * centre - 15, 7 * centre - 15
    if kind == BISHOP:
        return 15 + 4 * centre - 12 * (rank == 0), 15 + 4 * centre
    if kind == ROOK:
        return 3 * inward + 20 * (rank == 6), 15 + 10 * (rank == 6)
    if kind == QUEEN:
        return 2 * centre, 20 + 5 * centre
    assert kind == KING  # hide behind the pawns, and later come out
    return [20, 30, 5, -5][inward] - 25 * min(rank, 3), 10 * centre - 30


#: Each entry holds both of a piece's worths, the ending's in its high half, to be summed at once.
_WORTHS = LookupTable(
    _MATERIAL[kind] + middle + (_MATERIAL[kind] + ending << 32)
    for kind in range(6)
    for middle, ending in (_bonuses(kind, square) for square in range(64))
)


@compilable
def _material(board: ChessBoard, side: int) -> int:
    minors = count((board.knights | board.bishops) & side)
    majors = 5 * count(board.rooks & side) + 9 * count(board.queens & side)
    return 100 * (count(board.pawns & side) + 3 * minors + majors)


@evaluator(scores=int)
class ChessMaterial(NamedTuple):
    """It counts a pawn as 100, a knight or bishop as 300, a rook as 500 and a queen as 900."""

    noise: int

    def score(self, game: Chess, state: ChessState) -> int:
        board = state.board
        lead = _material(board, board.mover) - _material(board, board.other)
        if self.noise:
            lead += scramble(game.key(state)) % (2 * self.noise + 1) - self.noise
        return lead


def material(noise: int = 0) -> ChessMaterial:
    """Each position has its own error, of up to `noise` either way."""
    return ChessMaterial(whole_number("agent.params.noise", noise, 0, 10**6))


@compilable
def _placed(board: ChessBoard, side: int, is_white: bool) -> int:
    total, mirror = 0, 0 if is_white else 56
    for square in cells(side & board.pawns):
        total += _WORTHS[square ^ mirror]
    for square in cells(side & ~board.pawns):
        total += _WORTHS[64 * kind_on(board, square) + (square ^ mirror)]
    return total


@evaluator(scores=int)
class PieceSquare(NamedTuple):
    """It adds to material a term for each piece's square, which shifts as pieces come off."""

    def score(self, game: Chess, state: ChessState) -> int:
        board = state.board
        both = _placed(board, board.mover, board.white_to_move)
        both -= _placed(board, board.other, not board.white_to_move)
        ending = (both + 2**31) >> 32
        middle = both - (ending << 32)
        phase = count(board.knights | board.bishops) + 2 * count(board.rooks)
        phase = min(phase + 4 * count(board.queens), _FULL_PHASE)
        mixed = middle * phase + ending * (_FULL_PHASE - phase)
        return mixed // _FULL_PHASE if mixed > 0 else -(-mixed // _FULL_PHASE)
