"""Chess, put together from its rules, notation and evaluators."""

from operator import attrgetter

from search.games.board_view import Occupant, stone_on
from search.games.boards.chess.evaluators import PieceSquare, material
from search.games.boards.chess.moves import LETTERS, MOVE_NUMBERS, kind_on, parts_of
from search.games.boards.chess.notation import START, ChessNotation
from search.games.boards.chess.rules import Chess, ChessState
from search.games.boards.geometry import Board
from search.games.contract import Game, zero
from search.validation import flag


def _occupant(state: ChessState, square: int) -> Occupant:
    return stone_on(state.board, square)


def _piece(state: ChessState, square: int) -> str:
    return LETTERS[kind_on(state.board, square)]


def _destination(move: int) -> int:
    return parts_of(move)[1]


def chess(draws: bool = True) -> Game:
    """Chess. Without `draws`, only mate and stalemate end a game."""
    notation = ChessNotation(rules := Chess(flag("game.draws", draws)))
    return Game(
        rules=rules,
        start=notation.read_board(START),
        notation=notation,
        evaluators={"piece_square": PieceSquare, "material": material, "zero": zero},
        move_numbers=MOVE_NUMBERS,
        ends=draws,
        to_make_it_end="game.draws",
        stand_pat=True,
        draws_by_path=draws,
        board=Board(8, 8)
        .view(_occupant)
        ._replace(
            is_first_sides_turn=attrgetter("board.white_to_move"),
            piece=_piece,
            cell_of=_destination,
        ),
    )
