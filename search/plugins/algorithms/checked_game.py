"""The `game` of an interpreted algorithm, which refuses what compiled code would take on trust."""

import numbers
import reprlib
from collections.abc import Sequence
from typing import Any

from search.games.contract import Game
from search.plugins.algorithms.views import BAD_CHOICES, GameView
from search.plugins.tallies import UNWRITTEN
from search.plugins.users_game import UsersGame, checked_amount, checked_value


class CheckedGame(UsersGame):
    def __init__(self, game: Game, view: GameView, root: Any, tallies: Sequence[str]) -> None:
        super().__init__(game)
        self._view, self._root, self._tallies = view, root, tallies

    def moves(self, state: Any) -> list[Any]:
        return list(self._view.moves(state))

    def ordered_moves(self, state: Any) -> list[Any]:
        return list(self._view.ordered_moves(state))

    def play(self, state: Any, move: Any) -> Any:
        """An illegal move would give a state that no game can reach, and no error."""
        if move not in self._game.choices(state):
            raise ValueError(f"game.play was given {move!r}, which is not among game.moves(state)")
        return self._view.play(state, move)

    def pass_turn(self, state: Any) -> Any:
        return self._view.pass_turn(state)

    def evaluate(self, state: Any) -> float:
        return self._view.evaluate(state)

    def result(self, state: Any) -> int:
        return self._view.result(state)

    def random(self, choices: int) -> int:
        if not isinstance(choices, numbers.Integral):
            raise TypeError(BAD_CHOICES)
        return self._view.random(int(choices))

    def tally(self, name: str, amount: int = 1) -> None:
        if name not in self._tallies:
            raise ValueError(UNWRITTEN)
        self._view.tally(self._tallies.index(name), checked_amount(amount))

    def report(self, move: Any, value: float | None = None) -> None:
        if self._view.ledger.is_whole:
            self._view.report(self.at_root(move, "game.report was given"), checked_value(value))

    def at_root(self, answer: Any, what: str) -> Any:
        """Return the root's move that is this answer, or has it as its name."""
        moves = self._game.moves(self._root)
        is_a_lookalike = isinstance(answer, bool | float) and type(answer) not in map(type, moves)
        if answer is None or (answer in moves and not is_a_lookalike):
            return answer
        for move in moves if isinstance(answer, str) else ():
            if self.name(self._root, move) == answer:
                return move
        raise ValueError(f"{what} {reprlib.repr(answer)}, which is not a legal move at the root")
