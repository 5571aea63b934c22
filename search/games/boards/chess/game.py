"""Chess, put together from its rules, notation and evaluators."""

from operator import attrgetter

from search.game_types import Move, State
from search.games.board_view import Occupant, stone_on
from search.games.boards.chess.evaluators import PieceSquare, material
from search.games.boards.chess.moves import LETTERS, MOVE_NUMBERS, kind_on, parts_of
from search.games.boards.chess.notation import START, ChessNotation
from search.games.boards.chess.rules import Chess, ChessState
from search.games.boards.geometry import Rectangle
from search.games.contract import Game, as_rules
from search.validation import flag


def _occupant(state: State, square: int) -> Occupant:
    assert isinstance(state, ChessState)
    return stone_on(state.board, square)


def _piece(state: State, square: int) -> str:
    assert isinstance(state, ChessState)
    return LETTERS[kind_on(state.board, square)]


def _destination(move: Move) -> int:
    return parts_of(move)[1]


def chess(draws: bool = True) -> Game:
    """Chess. Without `draws`, only mate and stalemate end a game."""
    notation = ChessNotation(rules := Chess(flag("game.draws", draws)))
    view = Rectangle(8, 8).view(_occupant)
    return Game(
        rules=as_rules(rules),
        start=notation.read_board(START),
        notation=notation,
        evaluators={"piece_square": PieceSquare, "material": material},
        move_numbers=MOVE_NUMBERS,
        ends=draws,
        to_make_it_end="game.draws",
        draws_by_path=draws,
        board=view._replace(
            is_first_sides_turn=attrgetter("board.white_to_move"),
            piece=_piece,
            cell_of=_destination,
        ),
    )
