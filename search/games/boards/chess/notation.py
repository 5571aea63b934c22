"""Chess moves are written as engines write them, `e2e4`. SAN is read too, and a board is FEN."""

import re
from collections.abc import Sequence

from search.game_types import Move, State
from search.games.boards.cell_sets import cells, count
from search.games.boards.chess.attacks import BACK_RANKS, squares
from search.games.boards.chess.moves import (
    KING,
    LETTERS,
    PAWN,
    ChessBoard,
    checkers_of,
    kind_on,
    parts_of,
    with_legal_en_passant,
)
from search.games.boards.chess.rules import MATED, NO_TRAIL, Chess, ChessState, state_of
from search.games.notation import BoardNotation

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]
#: Each right to castle needs a rook and its king on these squares.
_CASTLING = {"K": (7, 4), "Q": (0, 4), "k": (63, 60), "q": (56, 60)}
_MOVE = re.compile(r"([NBRQKP]?)([a-h]?)([1-8]?)([-x:]?)([a-h][1-8])=?([NBRQnbrq]?)(?:e\.?p\.?)?")
_FIGURES = str.maketrans("♘♗♖♕♔♞♝♜♛♚–×0", "NBRQKNBRQK-xO")


class ChessNotation(BoardNotation):
    """It writes a move as `e2e4`, and a board as FEN."""

    example = "e2e4 e7e5"

    def __init__(self, rules: Chess) -> None:
        self._rules = rules

    def name(self, move: Move) -> str:
        origin, target, promotion = parts_of(move)
        return (
            _SQUARES[origin] + _SQUARES[target] + (LETTERS[promotion].lower() if promotion else "")
        )

    def split(self, position: str) -> list[str]:
        unplayed = ("1-0", "0-1", "1/2-1/2", "½-½", "*", "e.p.")
        return [word for word in super().split(position) if word not in unplayed]

    def meant_by(self, state: State, name: str, legal: Sequence[Move]) -> list[Move]:
        assert isinstance(state, ChessState)
        board, name = state.board, name.translate(_FIGURES).rstrip("+#!?")
        if name.upper() in ("O-O", "O-O-O"):
            king = "e1" if board.white_to_move else "e8"
            name = f"K{king}{'g' if len(name) == 3 else 'c'}{king[1]}"
        if not (parts := _MOVE.fullmatch(name) or _MOVE.fullmatch(name.lower())):
            return []
        piece, file, rank, link, target, promotion = parts.groups()

        def is_meant(move: Move) -> bool:
            start, end, promoted = parts_of(move)
            if _SQUARES[end] != target:
                return False
            kind, origin = kind_on(board, start), _SQUARES[start]
            is_capture = board.other >> end & 1 or (kind == PAWN and (start - end) % 8)
            return (
                (LETTERS[kind] == (piece or "P") or bool(file and rank and not piece))
                and file in origin
                and rank in origin
                and promotion.upper() in ("", LETTERS[promoted])
                and bool(is_capture or link in "-")
                and bool(file or kind != PAWN or not is_capture)  # `d5` is never `exd5`
            )

        return list(filter(is_meant, legal))

    def san(self, state: State, move: Move) -> str:
        """Write a move in standard algebraic notation, as PGN needs."""
        assert isinstance(state, ChessState)
        board, (start, end, promotion) = state.board, parts_of(move)
        kind, origin = kind_on(board, start), _SQUARES[start]
        if kind == KING and abs(end - start) == 2:
            text = "O-O" if end > start else "O-O-O"
        elif kind == PAWN:
            text = (f"{origin[0]}x" if (start - end) % 8 else "") + _SQUARES[end]
            text += f"={LETTERS[promotion]}" if promotion else ""
        else:
            legal, ending = list(self._rules.moves(state)), "x" * (board.other >> end & 1)
            names = (
                LETTERS[kind] + hint + ending + _SQUARES[end] for hint in ("", *origin, origin)
            )
            text = next(name for name in names if self.meant_by(state, name, legal) == [move])
        child = self._rules.play(state, move)
        return text + ("#" if child.ending == MATED else "+" if child.checkers else "")

    def is_board(self, text: str) -> bool:
        return "".join(text.split()[:1]).count("/") > 1

    def read_board(self, text: str) -> State:
        placement, *fields = text.split() or [""]
        if not 3 <= len(fields) <= 5 or fields[0] not in ("w", "b"):
            raise ValueError(
                "FEN has the pieces, w or b, the castling rights, the en passant square, and two "
                "optional counters; any moves come after the word moves"
            )
        turn, rights, passed, clock, number = [*fields, *["0", "1"][len(fields) - 3 :]]
        if not re.fullmatch("[0-9]{1,4} [0-9]{1,4}", f"{clock} {number}"):
            fault = f"its counters must be whole numbers, not {clock} and {number}"
            raise ValueError(f"{fault}; a line of EPD goes in a file, for positions=FILE")
        pieces, is_white = _pieces(placement), turn == "w"
        sides = (
            squares(at for at, piece in pieces.items() if piece.isupper() == wanted)
            for wanted in (is_white, not is_white)
        )
        kinds = (squares(at for at in pieces if pieces[at].upper() == kind) for kind in LETTERS)
        sets = [*sides, *kinds, _castling(rights, pieces), _passed(passed, pieces, is_white)]
        board = ChessBoard(*sets, is_white)  # type: ignore[arg-type, call-arg]
        _check_possible(board)
        if not with_legal_en_passant(board).en_passant:
            board = board._replace(en_passant=squares([]))
        plies = 2 * (max(int(number), 1) - 1) + (not is_white)
        state = state_of(board, int(clock), plies, NO_TRAIL, self._rules.draws)
        return State(state._replace(checkers=squares(cells(state.checkers))))

    def write_board(self, state: State) -> str:
        assert isinstance(state, ChessState)
        board = state.board
        ranks = (
            "".join(letter_on(board, 8 * rank + file) for file in range(8)) for rank in range(8)
        )
        placement = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(reversed(list(ranks))))
        rights = "".join(
            name for name, (rook, _) in _CASTLING.items() if board.castling >> rook & 1
        )
        passed = "".join(_SQUARES[square] for square in cells(board.en_passant))
        turn = "w" if board.white_to_move else "b"
        fields = placement, turn, rights or "-", passed or "-", state.clock, state.plies // 2 + 1
        return " ".join(map(str, fields))


def letter_on(board: ChessBoard, square: int) -> str:
    if not (board.mover | board.other) >> square & 1:
        return "."
    letter = LETTERS[kind_on(board, square)]
    return letter if bool(board.mover >> square & 1) == board.white_to_move else letter.lower()


def _pieces(placement: str) -> dict[int, str]:
    ranks = re.sub("[1-8]", lambda gap: "." * int(gap[0]), placement).split("/")
    if len(ranks) != 8:
        raise ValueError(f"it has {len(ranks)} ranks, not 8")
    for number, rank in enumerate(reversed(ranks), 1):
        if not re.fullmatch("[.PNBRQKpnbrqk]{8}", rank):
            raise ValueError(f"rank {number} must have 8 squares, in digits and the letters PNBRQK")
    return {at: piece for at, piece in enumerate("".join(reversed(ranks))) if piece != "."}


def _castling(rights: str, pieces: dict[int, str]) -> int:
    if re.fullmatch("[A-Ha-h]{1,4}", rights):
        raise ValueError(f"its castling rights {rights} are of Chess960, which is not played")
    if not re.fullmatch("-|[KQkq]{1,4}", rights):
        raise ValueError(f"its castling rights must be - or some of KQkq, not {rights}")
    for right in rights.strip("-"):
        if "".join(pieces.get(at, "") for at in _CASTLING[right]) != (
            "RK" if right.isupper() else "rk"
        ):
            fault = f"the castling right {right} needs its king and rook at home"
            raise ValueError(f"{fault}; Chess960 is not played")
    return squares(_CASTLING[right][0] for right in rights.strip("-"))


def _passed(name: str, pieces: dict[int, str], is_white: bool) -> int:
    if name == "-":
        return squares([])
    rank, ahead, pawn = ("6", -8, "p") if is_white else ("3", 8, "P")
    if re.fullmatch(f"[a-h]{rank}", name):
        square = _SQUARES.index(name)
        if pieces.get(square + ahead) == pawn and not {square, square - ahead} & set(pieces):
            return squares([square])
    raise ValueError(f"no pawn has just passed {name}")


def _check_possible(board: ChessBoard) -> None:
    if board.pawns & BACK_RANKS:
        raise ValueError("a pawn stands on the first or last rank")
    for side in (board.mover, board.other):
        if count(board.kings & side) != 1:
            raise ValueError("each side must have one king")
        usual = {board.knights: 2, board.bishops: 2, board.rooks: 2, board.queens: 1}
        promoted = sum(max(count(kind & side) - most, 0) for kind, most in usual.items())
        if count(board.pawns & side) + promoted > 8:
            raise ValueError("one side has more pawns and promoted pieces than eight")
    turned = board._replace(
        mover=board.other, other=board.mover, white_to_move=not board.white_to_move
    )
    if checkers_of(turned):
        raise ValueError("the side that is not to move is in check")
    if count(checkers_of(board)) > 2:
        raise ValueError("no move gives check by three pieces")
