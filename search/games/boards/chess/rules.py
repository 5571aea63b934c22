"""The rules of chess: its moves, and the ways in which a game ends."""

from collections.abc import Collection
from typing import NamedTuple

from search.game_types import Move
from search.games.boards.cell_sets import count, folded, low_word, next_words, raised, with_low_bits
from search.games.boards.chess.attacks import (
    DARK_SQUARES,
    KING_STEPS,
    KNIGHT_JUMPS,
    NOWHERE,
    PAWN_CAPTURES,
    bishop_attacks,
    only,
    rook_attacks,
    squares,
)
from search.games.boards.chess.moves import (
    QUEEN,
    WORTH,
    ChessBoard,
    after,
    checkers_of,
    has_move,
    is_sacrifice,
    kind_on,
    legal_moves,
    parts_of,
)
from search.games.contract import game_rules
from search.hashing import scramble
from search.jit.bitboards import Bitboard
from search.jit.functions import compilable, compilable_apart, kept_out_of_line
from search.jit.lookup_tables import LookupTable
from search.values import DRAW, LOSS

PLAYING, MATED, DRAWN = range(3)
FIFTY_MOVES = 100  # in plies
_FILES = LookupTable(squares(range(file, 64, 8)) for file in range(8))
_RANKS = LookupTable(squares(range(8 * rank, 8 * rank + 8)) for rank in range(8))
#: A random number for each side, kind and square.
_PIECE_KEYS = LookupTable(scramble(number) for number in range(2 * 8 * 64))

_BITS_A_MOVE = 16
NO_TRAIL: int = Bitboard.empty(_BITS_A_MOVE * FIFTY_MOVES)


class ChessState(NamedTuple):
    """A board, with the counts and the history that can draw the game."""

    board: ChessBoard
    checkers: int  # the set of pieces that give check
    clock: int  # plies since the last capture or pawn's move
    plies: int  # since the start of the game
    #: The moves since the last that cannot be undone, each with its piece, the latest lowest.
    trail: int
    ending: int
    unquiet_only: bool  # past the depth limit, its moves are confined to those


@compilable
def _is_third_time(trail: int) -> bool:
    """Undo the trail's moves on a hash, and count the times that it comes back to this board."""
    difference, side, times = 0, 0, 1
    while trail:
        word, trail = low_word(trail), next_words(trail)
        for shift in range(0, 64, _BITS_A_MOVE):
            move = word >> shift & 0xFFFF
            if not move:
                break
            origin, target, kind = parts_of(move)
            piece = 64 * (8 * side + kind)
            difference ^= _PIECE_KEYS[piece + origin] ^ _PIECE_KEYS[piece + target]
            times += difference == 0 and side == 1
            side ^= 1
    return times >= 3


@compilable
def _cannot_mate(board: ChessBoard) -> bool:
    """Say whether there is one minor piece at most, or else only bishops of one colour."""
    if board.pawns | board.rooks | board.queens:
        return False
    are_alike = not board.bishops & DARK_SQUARES or not board.bishops & ~DARK_SQUARES
    return count(board.knights | board.bishops) < 2 or (are_alike and not board.knights)


@compilable
def state_of(board: ChessBoard, clock: int, plies: int, trail: int, draws: bool) -> ChessState:
    checkers, ending = checkers_of(board), PLAYING
    if not has_move(board, checkers):
        ending = MATED if checkers else DRAWN
    elif draws and (
        clock >= FIFTY_MOVES or _cannot_mate(board) or (clock >= 8 and _is_third_time(trail))
    ):
        ending = DRAWN
    return ChessState(board, checkers, clock, plies, trail, ending, False)


@compilable_apart
def _has_unquiet_move(board: ChessBoard) -> bool:
    kept_out_of_line()
    return len(legal_moves(board, NOWHERE, True)) > 0


@game_rules(scores=int)
class Chess(NamedTuple):
    draws: bool  # by repetition, fifty moves and insufficient material

    def moves(self, state: ChessState) -> Collection[Move]:
        return legal_moves(state.board, state.checkers, state.unquiet_only)

    def play(self, state: ChessState, move: Move) -> ChessState:
        old, board = state.board, after(state.board, move)
        origin, target, _ = parts_of(move)
        clock, trail = 0, NO_TRAIL
        if not (old.pawns & only(origin) or old.other & only(target)):
            clock = state.clock + 1
            if self.draws and old.castling == board.castling and not old.en_passant:
                step = move + 4096 * kind_on(old, origin)
                trail = with_low_bits(raised(state.trail, _BITS_A_MOVE), step)
        return state_of(board, clock, state.plies + 1, trail, self.draws)

    def can_pass(self, state: ChessState) -> bool:
        return state.ending == PLAYING and not state.checkers

    def pass_turn(self, state: ChessState) -> ChessState:
        """No position before a null move counts as repeated after it."""
        old = state.board
        pieces = (old.pawns, old.knights, old.bishops, old.rooks, old.queens, old.kings)
        turn = not old.white_to_move
        board = ChessBoard(old.other, old.mover, *pieces, old.castling, NOWHERE, turn)
        return state_of(board, state.clock, state.plies + 1, NO_TRAIL, self.draws)

    def is_over(self, state: ChessState) -> bool:
        return state.ending != PLAYING

    def final_value(self, state: ChessState) -> int:
        return LOSS if state.ending == MATED else DRAW

    def key(self, state: ChessState) -> int:
        """It leaves out the clock and the trail, or no two lines would ever transpose."""
        board = state.board
        key = scramble(folded(board.mover) ^ scramble(2 * state.ending + board.white_to_move))
        key = scramble(key ^ folded(board.pawns | board.castling | board.en_passant))
        key = scramble(key ^ folded(board.other))
        key = scramble(key ^ folded(board.knights | board.rooks | board.kings))
        key = scramble(key ^ folded(board.bishops | board.rooks))
        return scramble(key ^ folded(board.queens | board.kings))

    def sibling_key(self, state: ChessState) -> int:
        """They differ in the squares of the side that moved, or in what a pawn has become."""
        board = state.board
        kinds = 64 * count(board.queens | board.rooks) + count(board.queens | board.knights)
        return folded(board.other) ^ scramble(kinds)

    def is_quiet(self, state: ChessState) -> bool:
        """Quiescence asks only in check or of unquiet moves alone, and so never lists them."""
        return not (state.unquiet_only or bool(state.checkers) or _has_unquiet_move(state.board))

    def must_move(self, state: ChessState) -> bool:
        return bool(state.checkers)

    def with_unquiet_moves_only(self, state: ChessState) -> ChessState:
        board, checkers, clock, plies, trail, ending, _ = state
        return ChessState(board, checkers, clock, plies, trail, ending, True)

    def is_urgent(self, state: ChessState, move: Move) -> bool:
        origin, target, promotion = parts_of(move)
        if state.board.other & only(target):
            return state.unquiet_only or not is_sacrifice(state.board, origin, target)
        return promotion == QUEEN

    def priority(self, state: ChessState, move: Move) -> int:
        """Take the most valuable victim first, and with the least valuable attacker."""
        origin, target, promotion = parts_of(move)
        if not (state.board.other & only(target) or promotion):
            return 0
        gain = WORTH[kind_on(state.board, target)] + WORTH[promotion]
        return 16 * gain - WORTH[kind_on(state.board, origin)]

    def file(self, number: int) -> int:
        """Return the squares of a file, from 0 for the a-file. It is for evaluators."""
        return _FILES[number]

    def rank(self, number: int) -> int:
        return _RANKS[number]

    def attacks(self, state: ChessState, square: int) -> int:
        """Return the squares that the piece on a square attacks or defends."""
        board, here = state.board, only(square)
        occupied, attacked = board.mover | board.other, NOWHERE
        if here & (board.bishops | board.queens):
            attacked |= bishop_attacks(square, occupied)
        if here & (board.rooks | board.queens):
            attacked |= rook_attacks(square, occupied)
        if here & board.pawns:
            is_white = bool(here & board.mover) == board.white_to_move
            attacked |= PAWN_CAPTURES[64 * is_white + square]
        attacked |= KNIGHT_JUMPS[square] if here & board.knights else NOWHERE
        return attacked | (KING_STEPS[square] if here & board.kings else NOWHERE)

    def moves_are_cheap(self) -> bool:
        return False
