"""Isolation agents written for Udacity's AI course play through this form of that course's board.

A move is `(row, column)`, from 0, and a player is the agent's own object. Agents read even the
board's private attributes, so those have the course's names and layout too.
"""

import ast
import numbers
import random
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from types import ModuleType
from typing import Protocol, cast

from search.game_types import State, UsersMove
from search.games.contract import Game
from search.plugins.bundles import parts_of
from search.plugins.classes.counted_game import CountedGame, PlayerLimits
from search.plugins.jit.ownership import UsersFunction, signature_of
from search.plugins.sources import Plugin
from search.validation import InputError

Square = tuple[int, int]
#: It reads a state of plylab's Isolation: the set of free cells, and each side's cell.
free_mover_other = attrgetter("free", "mover", "other")

_KNIGHTS_JUMPS = [
    (up, along) for up in (-2, -1, 1, 2) for along in (-2, -1, 1, 2) if abs(up * along) == 2
]


class _CourseAgent(Protocol):
    def get_move(self, game: "UdacityBoard", *others: object) -> object: ...


class UdacityBoard:
    """An agent imports it as `Board`."""

    BLANK, NOT_MOVED = 0, None
    moves_applied = 0  # on all boards

    def __init__(
        self, player_1: _CourseAgent, player_2: _CourseAgent, width: int = 7, height: int = 7
    ) -> None:
        self.width, self.height, self.move_count = width, height, 0
        self._player_1 = self._active_player = player_1
        self._player_2 = self._inactive_player = player_2
        # The cells come a column at a time. Then whose turn it is, and where players 2 and 1 are.
        self._board_state: list[int | None] = [*[self.BLANK] * (width * height), 0, None, None]

    @property
    def active_player(self) -> _CourseAgent:
        return self._active_player

    @property
    def inactive_player(self) -> _CourseAgent:
        return self._inactive_player

    def hash(self) -> int:
        return hash(str(self._board_state))

    def get_opponent(self, player: object) -> _CourseAgent:
        return self._player_2 if self._place_of(player) == -1 else self._player_1

    def get_player_location(self, player: object) -> Square | None:
        index = self._board_state[self._place_of(player)]
        return None if index is None else (index % self.height, index // self.height)

    def get_blank_spaces(self) -> list[Square]:
        squares = ((row, col) for col in range(self.width) for row in range(self.height))
        return [
            square for square, mark in zip(squares, self._board_state, strict=False) if not mark
        ]

    def move_is_legal(self, move: Square) -> bool:
        """As in the course, this asks only whether the cell is on the board, and free."""
        row, col = move
        is_on_board = 0 <= row < self.height and 0 <= col < self.width
        return is_on_board and not self._board_state[row + col * self.height]

    def get_legal_moves(self, player: object = None) -> list[Square]:
        player = self._active_player if player is None else player
        return self._moves_from(self.get_player_location(player))

    def _moves_from(self, at: Square | None) -> list[Square]:
        if at is None:
            return self.get_blank_spaces()
        reached = [(at[0] + up, at[1] + along) for up, along in _KNIGHTS_JUMPS]
        moves = list(filter(self.move_is_legal, reached))
        random.shuffle(moves)
        return moves

    def copy(self) -> "UdacityBoard":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _board_state=self._board_state[:])
        return twin

    def apply_move(self, move: Square) -> None:
        index, marks = move[0] + move[1] * self.height, self._board_state
        marks[self._place_of(self._active_player)], marks[index] = index, 1
        marks[-3] = int(not marks[-3])
        self._active_player, self._inactive_player = self._inactive_player, self._active_player
        self.move_count += 1
        UdacityBoard.moves_applied += 1

    def forecast_move(self, move: Square) -> "UdacityBoard":
        (child := self.copy()).apply_move(move)
        return child

    def is_winner(self, player: object) -> bool:
        return bool(player == self._inactive_player and not self.get_legal_moves())

    def is_loser(self, player: object) -> bool:
        return bool(player == self._active_player and not self.get_legal_moves())

    def utility(self, player: object) -> float:
        if self.get_legal_moves():
            return 0.0
        return float("-inf" if player == self._active_player else "inf")

    def to_string(self, symbols: Sequence[str] = ("1", "2")) -> str:
        marks = {self._board_state[-1]: symbols[0], self._board_state[-2]: symbols[1]}
        return "".join(
            " | ".join(
                marks.get(index, "-" if self._board_state[index] else " ")
                for index in range(row, self.width * self.height, self.height)
            )
            + "\n"
            for row in range(self.height)
        )

    def play(self, time_limit: float = 150) -> tuple[_CourseAgent, list[list[int]], str]:
        """Let the board's own players finish the game. Return the winner, the moves and why."""
        history: list[list[int]] = []
        while legal := self.get_legal_moves():
            deadline = time.perf_counter() * 1e3 + time_limit

            def time_left(deadline: float = deadline) -> float:
                return deadline - time.perf_counter() * 1e3

            move = self._active_player.get_move(self.copy(), time_left)
            if time_left() < 0 or move not in legal:
                return self._inactive_player, history, "timeout" if time_left() < 0 else "forfeit"
            square = legal[legal.index(move)]
            history.append(list(square))
            self.apply_move(square)
        return self._inactive_player, history, "illegal move"

    # A private method of the course's `Board`, and then the names that its early form had.
    _Board__get_moves = _moves_from
    print_board, __get_moves__ = to_string, _moves_from
    __active_player__, __inactive_player__ = active_player, inactive_player
    __player_1__ = property(attrgetter("_player_1"))
    __player_2__ = property(attrgetter("_player_2"))

    @property
    def __player_symbols__(self) -> dict[object, int]:
        return {self.BLANK: self.BLANK, self._player_1: 1, self._player_2: 2}

    @property
    def __last_player_move__(self) -> dict[object, Square | None]:
        return {side: self.get_player_location(side) for side in (self._player_1, self._player_2)}

    @property
    def __board_state__(self) -> list[list[int | None]]:
        return [self._board_state[row : -3 : self.height] for row in range(self.height)]

    def _place_of(self, player: object) -> int:
        if player == self._player_1:
            return -1
        if player == self._player_2:
            return -2
        raise RuntimeError(f"{player!r} is not a player of this game")


def is_from_the_course(plugin: Plugin) -> bool:
    """Say whether a class is an agent of the course, and so has no `choose` of plylab's form.

    Its files are only read, since running them here could end this process.
    """
    parts = [part for source in plugin.sources().values() for part in parts_of(source)]
    classes = [part for part in parts if isinstance(part, ast.ClassDef)]
    names = [plugin.name]
    for name in names:  # grows by the bases of each class
        bases = (base for cls in classes if cls.name == name for base in cls.bases)
        names += {ast.unparse(base).rpartition(".")[2] for base in bases} - set(names)
    lineage = [cls for cls in classes if cls.name in names] or classes

    def arguments_of(method: str, among: Iterable[ast.AST]) -> list[ast.arguments]:
        return [
            part.args for part in among if isinstance(part, ast.FunctionDef) and part.name == method
        ]

    chooses = arguments_of("choose", (part for cls in lineage for part in cls.body))
    has_entry = arguments_of("get_move", parts) or arguments_of("get_action", parts)
    return bool(has_entry) and not any(
        given.vararg or len(given.args) - len(given.defaults) <= 4 <= len(given.args)
        for given in chooses
    )


def offer_board() -> None:
    """Let an agent's file say `from isolation import Board`."""
    module = ModuleType("isolation")
    vars(module).update(Board=UdacityBoard, isolation=module, TIME_LIMIT_MILLIS=150)
    sys.modules["isolation"] = sys.modules["isolation.isolation"] = module


class GetMovePlayer:
    """It makes the course's `get_move` a `choose`."""

    def __init__(self, cls: UsersFunction, options: Mapping[str, object], game: Game) -> None:
        if game.name != "isolation":
            raise InputError(f"a class with get_move plays isolation, not {game.name}")
        self._rows, self._cols = (cast(int, game.settings[key]) for key in ("rows", "cols"))
        if isinstance(name := options.get("score_fn"), str):
            if not callable(score := vars(sys.modules[cls.__module__]).get(name)):
                raise InputError(f"score_fn={name} is not a function in the agent's file")
            options = {**options, "score_fn": score}
        self._agent = cast(_CourseAgent, cls(**options))
        self._opponent = type("Opponent", (), {})()
        # An early form of the course passed the legal moves too.
        self._takes_moves = "legal_moves" in signature_of(self._agent.get_move).parameters

    def choose(self, game: CountedGame, state: State, limits: PlayerLimits) -> UsersMove:
        board, UdacityBoard.moves_applied = self._board(state), 0
        legal = board.get_legal_moves()
        arguments = [list(legal)] if self._takes_moves else []
        move = self._agent.get_move(board, *arguments, limits.time_left_ms)
        game.plays = UdacityBoard.moves_applied
        if isinstance(move, tuple | list) and all(isinstance(part, numbers.Real) for part in move):
            return int(move[0] * self._cols + move[1]) if tuple(move) in legal else move
        return [move] if isinstance(move, numbers.Integral | str) else move  # no cell's number

    def _board(self, state: State) -> UdacityBoard:
        size, (free, *cells) = self._rows * self._cols, free_mover_other(state)
        plies, players = size - free.bit_count(), [self._agent, self._opponent]
        first, second = reversed(players) if plies % 2 else players
        board = UdacityBoard(first, second, self._cols, self._rows)
        indexes = [cell // self._cols + cell % self._cols * self._rows for cell in range(size)]
        for cell, index in enumerate(indexes):
            board._board_state[index] = int(not free >> cell & 1)
        for player, cell in zip(players, cells, strict=True):
            board._board_state[board._place_of(player)] = indexes[cell] if cell < size else None
        board._active_player, board._inactive_player = players
        board.move_count, board._board_state[-3] = plies, plies % 2
        return board
