"""The `game` that a user's class is given. Each call of `play` is a node."""

import contextlib
import math
import numbers
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

from search.games.contract import Evaluator, Game
from search.games.notation import ColumnNumbers
from search.games.state_keys import state_key
from search.players.player import Fault
from search.plugins.adapters import PluginRules
from search.plugins.algorithms.move_orders import best_first
from search.plugins.algorithms.views import CANNOT_PASS, random_below
from search.plugins.tallies import PREFIX, UNWRITTEN
from search.plugins.users_game import UsersGame, checked_amount, checked_value


class Stopped(BaseException):
    """A limit ends the move of a player that has reported one."""


class CountedGame(UsersGame):
    """`tallies` has the names that a run has columns for. Outside a run, any will do."""

    def __init__(
        self,
        game: Game,
        make_evaluator: Callable[[], Evaluator],
        tallies: Collection[str] | None = None,
    ) -> None:
        super().__init__(game)
        self._make_evaluator, self._allowed_tallies = make_evaluator, tallies
        self._plugin = game.rules if isinstance(game.rules, PluginRules) else None
        self.has_immutable_states = not (self._plugin or game.why_not_compilable)
        self._has_columns = isinstance(game.notation, ColumnNumbers)
        self.most_plays = math.inf
        self.begin_move(0, lambda: math.inf)

    def begin_move(self, seed: int, time_left_ms: Callable[[], float]) -> None:
        self.plays, self.leaves, self._chance, self._time_left_ms = 0, 0, seed, time_left_ms
        self.tallies: dict[str, int] = dict.fromkeys(self._allowed_tallies or (), 0)
        self.reported: tuple[Any, float | None] | None = None

    def ordered_moves(self, state: Any) -> list[Any]:
        return [] if not self.moves(state) else best_first(self._rules, state, None, True)

    def play(self, state: Any, move: Any) -> Any:
        self._count_node()
        if self._has_columns and move not in (columns := self._rules.users_moves(state)):
            raise ValueError(f"{move!r} is not among the columns with room, {columns}")
        return self._rules.play(state, self._rules.number_of(state, move))

    def can_pass(self, *state: Any) -> Any:
        return self._own_or_usual("can_pass")(*state)

    def pass_turn(self, *state: Any) -> Any:
        if not (
            (self._plugin and hasattr(self._plugin.inner, "pass_turn")) or self.can_pass(*state)
        ):
            raise ValueError(CANNOT_PASS)
        self._count_node()
        return self._own_or_usual("pass_turn")(*state)

    def evaluate(self, state: Any) -> float:
        self.leaves += 1
        if self.is_over(state):
            return float(self._rules.final_value(state))
        return float(self._evaluator.score(self._rules, state))

    def random(self, choices: int) -> int:
        self._chance += 1
        return random_below(self._chance, choices.__index__())

    def tally(self, name: str, amount: int = 1) -> None:
        if name not in self.tallies and (
            self._allowed_tallies is not None or not f"{PREFIX}{name}".isidentifier()
        ):
            raise ValueError(UNWRITTEN)
        self.tallies[name] = self.tallies.get(name, 0) + checked_amount(amount)

    def report(self, move: Any, value: float | None = None) -> None:
        self.reported = None if move is None else (move, checked_value(value))
        if self.reported and self._time_left_ms() <= 0:
            raise Stopped

    def move_meant_by(self, answer: Any, legal: Mapping[str, int]) -> int | None:
        """Return the number of a legal move, given the move itself or its name."""
        if self._plugin:
            with contextlib.suppress(TypeError):  # no move has such a type
                by_key = {state_key(self._plugin.users_move(move)): move for move in legal.values()}
                if not isinstance(answer, bool) and state_key(answer) in by_key:
                    return by_key[state_key(answer)]
        elif isinstance(answer, numbers.Integral) and not isinstance(answer, bool):
            if self._has_columns:
                return legal.get(str(int(answer)))
            return int(answer) if answer in legal.values() else None
        return legal.get(answer) if isinstance(answer, str) else None

    @cached_property
    def _evaluator(self) -> Evaluator:
        return self._make_evaluator()

    def _own_or_usual(self, name: str) -> Any:
        """A plug-in game may have a helper of this name, with a meaning of its own."""
        return getattr(self._plugin and self._plugin.inner, name, getattr(self._rules, name))

    def _count_node(self) -> None:
        if self.reported and (self.plays >= self.most_plays or self._time_left_ms() <= 0):
            raise Stopped
        self.plays += 1
        self.check_nodes()

    def check_nodes(self) -> None:
        if self.plays > self.most_plays:
            raise Fault("timeout", f"it passed its limit of {self.most_plays + 1:,} nodes")
