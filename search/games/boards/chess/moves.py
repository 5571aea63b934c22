"""Find and make the legal moves of a chess board.

A move is `origin + 64 * target + 4096 * promotion`, where a promotion is a kind of piece, or 0.
"""

from typing import NamedTuple

from search.game_types import Move
from search.games.boards.cell_sets import cells, count, lowered, lowest, raised
from search.games.boards.chess.attacks import (
    BACK_RANKS,
    BETWEEN,
    DIAGONALS,
    EVERYWHERE,
    FILE_A,
    FILE_H,
    KING_STEPS,
    KNIGHT_JUMPS,
    NOWHERE,
    PAWN_CAPTURES,
    RANK_3,
    RANK_6,
    STRAIGHTS,
    THROUGH,
    WHITES_BACK_RANK,
    bishop_attacks,
    only,
    rook_attacks,
)
from search.jit.functions import compilable, compilable_apart
from search.jit.lookup_tables import LookupTable
from search.jit.move_lists import add_move, finished, new_moves

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
LETTERS = "PNBRQK"
#: In pawns, by kind. The king's is nothing, since it can take no piece that is defended.
WORTH = LookupTable([1, 3, 3, 5, 9, 0])
MOVE_NUMBERS = 4096 * (QUEEN + 1)


class ChessBoard(NamedTuple):
    """All but the last are sets of squares. Each kind of piece has both sides' in its set."""

    mover: int
    other: int
    pawns: int
    knights: int
    bishops: int
    rooks: int
    queens: int
    kings: int
    castling: int  # the rooks that may still castle
    en_passant: int  # where a pawn can legally take en passant, if anywhere
    white_to_move: bool


@compilable
def parts_of(move: Move) -> tuple[int, int, int]:
    """Return the origin, the target and the promotion."""
    return move & 63, move >> 6 & 63, move >> 12


@compilable
def kind_on(board: ChessBoard, square: int) -> int:
    """Return the kind of piece on a square. An empty one counts as a pawn, as en passant needs."""
    here = only(square)
    return (
        count(here & (board.knights | board.rooks | board.kings))
        + 2 * count(here & (board.bishops | board.rooks))
        + 4 * count(here & (board.queens | board.kings))
    )


@compilable
def attackers(board: ChessBoard, square: int, occupied: int) -> int:
    """Return the opponent's pieces that attack a square, if these squares are occupied."""
    found = PAWN_CAPTURES[64 * board.white_to_move + square] & board.pawns
    found |= KNIGHT_JUMPS[square] & board.knights | KING_STEPS[square] & board.kings
    sliders = DIAGONALS[square] & board.other & (board.bishops | board.queens)
    if sliders:
        found |= bishop_attacks(square, occupied) & sliders
    sliders = STRAIGHTS[square] & board.other & (board.rooks | board.queens)
    if sliders:
        found |= rook_attacks(square, occupied) & sliders
    return found & board.other


@compilable_apart
def _is_attacked(board: ChessBoard, square: int, occupied: int) -> bool:
    return bool(attackers(board, square, occupied) & occupied)


@compilable
def checkers_of(board: ChessBoard) -> int:
    return attackers(board, lowest(board.kings & board.mover), board.mover | board.other)


@compilable
def _pinned(board: ChessBoard, king: int) -> int:
    pinned = NOWHERE
    sliders = DIAGONALS[king] & (board.bishops | board.queens)
    sliders |= STRAIGHTS[king] & (board.rooks | board.queens)
    for slider in cells(sliders & board.other):
        shields = BETWEEN[64 * king + slider] & (board.mover | board.other)
        if count(shields) == 1:
            pinned |= shields
    return pinned


@compilable
def _ahead(board: ChessBoard, pawns: int) -> int:
    return raised(pawns, 8) if board.white_to_move else lowered(pawns, 8)


@compilable
def _en_passant_takers(board: ChessBoard) -> int:
    """Two pawns leave the rank at once, so each capture is tried for the king's safety."""
    target, takers = lowest(board.en_passant), NOWHERE
    victim = only(target - 8 if board.white_to_move else target + 8)
    near = PAWN_CAPTURES[64 * (not board.white_to_move) + target] & board.pawns & board.mover
    for origin in cells(near):
        occupied = (board.mover | board.other) ^ only(origin) ^ victim ^ board.en_passant
        if not _is_attacked(board, lowest(board.kings & board.mover), occupied):
            takers |= only(origin)
    return takers


@compilable
def is_sacrifice(board: ChessBoard, origin: int, target: int) -> bool:
    """Say whether a capture takes a cheaper piece, and one that is defended."""
    if WORTH[kind_on(board, origin)] <= WORTH[kind_on(board, target)]:
        return False
    return _is_attacked(board, target, (board.mover | board.other) ^ only(origin))


@compilable
def _add_moves(
    moves: list[Move], board: ChessBoard, origin: int, targets: int, unquiet_only: bool
) -> None:
    for target in cells(targets):
        if not (unquiet_only and is_sacrifice(board, origin, target)):
            add_move(moves, origin + 64 * target)


@compilable
def _add_pawn_moves(
    moves: list[Move], targets: int, step: int, pinned: int, king: int, least_promotion: int
) -> None:
    for target in cells(targets):
        origin = target - step
        if pinned & only(origin) and not THROUGH[64 * king + origin] & only(target):
            continue
        if BACK_RANKS & only(target):
            for promotion in range(QUEEN, least_promotion - 1, -1):
                add_move(moves, origin + 64 * target + 4096 * promotion)
        else:
            add_move(moves, origin + 64 * target)


@compilable_apart
def legal_moves(board: ChessBoard, checkers: int, unquiet_only: bool) -> list[Move]:
    """List the moves, the pawns' first. Unquiet ones make a queen, or capture with no sacrifice."""
    moves, occupied = new_moves(), board.mover | board.other
    king, empty = lowest(board.kings & board.mover), EVERYWHERE & ~occupied
    wanted = board.other if unquiet_only else board.other | empty
    if count(checkers) < 2:
        parries = BETWEEN[64 * king + lowest(checkers)] | checkers if checkers else EVERYWHERE
        pinned = _pinned(board, king)

        ahead, step = _ahead(board, board.pawns & board.mover), 8 if board.white_to_move else -8
        prey, pushes = board.other & parries, ahead & empty
        least = QUEEN if unquiet_only else KNIGHT
        _add_pawn_moves(moves, lowered(ahead & ~FILE_A, 1) & prey, step - 1, pinned, king, least)
        _add_pawn_moves(moves, raised(ahead & ~FILE_H, 1) & prey, step + 1, pinned, king, least)
        if board.en_passant:
            for origin in cells(_en_passant_takers(board)):
                add_move(moves, origin + 64 * lowest(board.en_passant))
        pushes &= BACK_RANKS if unquiet_only else EVERYWHERE
        _add_pawn_moves(moves, pushes & parries, step, pinned, king, least)
        leaps = _ahead(board, pushes & (RANK_3 if board.white_to_move else RANK_6)) & empty
        _add_pawn_moves(moves, leaps & parries, 2 * step, pinned, king, least)

        for origin in cells(board.knights & board.mover & ~pinned):
            _add_moves(moves, board, origin, KNIGHT_JUMPS[origin] & wanted & parries, unquiet_only)
        for origin in cells((board.bishops | board.queens) & board.mover):
            line = THROUGH[64 * king + origin] if pinned & only(origin) else EVERYWHERE
            targets = bishop_attacks(origin, occupied) & wanted & parries & line
            _add_moves(moves, board, origin, targets, unquiet_only)
        for origin in cells((board.rooks | board.queens) & board.mover):
            line = THROUGH[64 * king + origin] if pinned & only(origin) else EVERYWHERE
            targets = rook_attacks(origin, occupied) & wanted & parries & line
            _add_moves(moves, board, origin, targets, unquiet_only)

    for target in cells(KING_STEPS[king] & wanted):
        if not _is_attacked(board, target, occupied ^ only(king)):
            add_move(moves, king + 64 * target)
    for rook in cells(NOWHERE if checkers or unquiet_only else board.castling & board.mover):
        towards = 1 if rook > king else -1
        if not (
            BETWEEN[64 * king + rook] & occupied
            or _is_attacked(board, king + towards, occupied)
            or _is_attacked(board, king + 2 * towards, occupied)
        ):
            add_move(moves, king + 64 * (king + 2 * towards))
    return finished(moves)


@compilable
def has_move(board: ChessBoard, checkers: int) -> bool:
    """Out of check, a pawn that is on no line with its king nearly always has a step."""
    king = lowest(board.kings & board.mover)
    free_pawns = board.pawns & board.mover & ~(DIAGONALS[king] | STRAIGHTS[king])
    if not checkers and _ahead(board, free_pawns) & ~(board.mover | board.other):
        return True
    return len(legal_moves(board, checkers, False)) > 0


@compilable
def _moved(pieces: int, origin: int, target: int) -> int:
    """Clear the target in one kind's set, and move the piece there if it is of this kind."""
    return pieces & ~(origin | target) | (target if pieces & origin else NOWHERE)


@compilable
def after(board: ChessBoard, move: Move) -> ChessBoard:
    start, end, promotion = parts_of(move)
    origin, target = only(start), only(end)
    mover, other = board.mover ^ origin ^ target, board.other & ~target
    pawns, knights = _moved(board.pawns, origin, target), _moved(board.knights, origin, target)
    bishops, rooks = _moved(board.bishops, origin, target), _moved(board.rooks, origin, target)
    queens, kings = _moved(board.queens, origin, target), _moved(board.kings, origin, target)
    castling, passed = board.castling & ~(origin | target), NOWHERE
    if promotion:
        pawns ^= target
        knights |= target if promotion == KNIGHT else NOWHERE
        bishops |= target if promotion == BISHOP else NOWHERE
        rooks |= target if promotion == ROOK else NOWHERE
        queens |= target if promotion == QUEEN else NOWHERE
    elif pawns & target & board.en_passant:
        victim = only(end - 8 if board.white_to_move else end + 8)
        pawns, other = pawns ^ victim, other ^ victim
    elif pawns & target and abs(end - start) == 16:
        passed = only((start + end) // 2)
    elif kings & target:
        castling &= ~WHITES_BACK_RANK if board.white_to_move else WHITES_BACK_RANK
        if abs(end - start) == 2:
            hop = only(start + 3 if end > start else start - 4) | only((start + end) // 2)
            rooks, mover = rooks ^ hop, mover ^ hop
    turn = not board.white_to_move
    return with_legal_en_passant(
        ChessBoard(
            other, mover, pawns, knights, bishops, rooks, queens, kings, castling, passed, turn
        )
    )


@compilable
def with_legal_en_passant(board: ChessBoard) -> ChessBoard:
    """A capture that cannot be made must not tell two boards apart, and so hide a repetition."""
    if not board.en_passant or _en_passant_takers(board):
        return board
    mover, other, pawns, knights, bishops, rooks, queens, kings, castling, _, turn = board
    return ChessBoard(
        mover, other, pawns, knights, bishops, rooks, queens, kings, castling, NOWHERE, turn
    )
