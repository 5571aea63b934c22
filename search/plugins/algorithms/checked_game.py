"""The `game` of an interpreted algorithm, which says what was wrong with an argument."""

import functools
import numbers
import reprlib
from collections.abc import Sequence

from search.game_types import Move, State, UsersMove
from search.games.contract import Game
from search.plugins.algorithms.showing import Observer
from search.plugins.algorithms.views import BAD_CHOICES, GameView
from search.plugins.tallies import UNWRITTEN
from search.plugins.users_game import UsersGame, checked_amount, checked_value, move_meant_by


class CheckedGame(UsersGame):
    def __init__(
        self, game: Game, view: GameView, root: State, tallies: Sequence[str], observer: Observer
    ) -> None:
        super().__init__(game)
        self._view, self._root, self._tallies = view, root, tallies
        self._observer, self._choices = observer, game.choices if game.has_chance else game.moves

    def moves(self, state: State) -> list[UsersMove]:
        return list(self._view.moves(state))

    def ordered_moves(self, state: State) -> list[UsersMove]:
        return list(self._view.ordered_moves(state))

    def play(self, state: State, move: UsersMove) -> State:
        if move not in self._choices(state):
            raise ValueError(f"game.play was given {move!r}, which is not among game.moves(state)")
        child = self._view.play_listed(state, move)
        self._observer.note_play(state, move, child)
        return child

    def pass_turn(self, state: State) -> State:
        return self._view.pass_turn(state)

    def evaluate(self, state: State) -> float:
        score = self._view.evaluate(state)
        self._observer.note_score(state, score)
        return score

    def result(self, state: State) -> int:
        return self._view.result(state)

    def random(self, choices: int) -> int:
        if not isinstance(choices, numbers.Integral):
            raise TypeError(BAD_CHOICES)
        return self._view.random(int(choices))

    def tally(self, name: str, amount: int = 1) -> None:
        if name not in self._tallies:
            raise ValueError(UNWRITTEN)
        self._view.tally(self._tallies.index(name), checked_amount(amount))

    def report(self, move: UsersMove, value: float | None = None) -> None:
        if self._view.ledger.is_whole:
            self._view.report(self.at_root(move, "game.report was given"), checked_value(value))

    def at_root(self, answer: object, what: str) -> UsersMove:
        """Return the root's move that is this answer, or has it as its name."""
        if answer is None:
            return None
        if (number := move_meant_by(answer, self._rules, self._root_names)) is None:
            raise ValueError(
                f"{what} {reprlib.repr(answer)}, which is not a legal move at the root"
            )
        return self._rules.users_move(number)

    @functools.cached_property
    def _root_names(self) -> dict[Move, str]:
        root = self._root
        return {
            move: self._game.notation.names(root, [move])[0] for move in self._rules.moves(root)
        }
