"""The `game` that a user's class is given. Each call of `play` is a node."""

import contextlib
import math
import numbers
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from search.games.contract import Evaluator, Game
from search.games.notation import ColumnNumbers
from search.games.state_keys import state_key
from search.players.player import Fault
from search.plugins.adapters import PluginRules
from search.plugins.algorithms.move_orders import best_first
from search.plugins.algorithms.views import CANNOT_PASS


class CountedGame:
    """In a plug-in's game, a move is what its own `moves` gives. In Connect Four it is a column.

    In any other game it is the number that the rules have for it.
    """

    def __init__(self, game: Game, make_evaluator: Callable[[], Evaluator]) -> None:
        self._game, self._rules, self._make_evaluator = game, game.rules, make_evaluator
        self._plugin = game.rules if isinstance(game.rules, PluginRules) else None
        self.has_immutable_states = not (self._plugin or game.why_not_compilable)
        self._has_columns = isinstance(game.notation, ColumnNumbers)
        self.settings, self.plays, self.most_plays = dict(game.settings), 0, math.inf

    def moves(self, state: Any) -> list[Any]:
        return [] if self.is_over(state) else self._users(self._rules.moves(state))

    def ordered_moves(self, state: Any) -> list[Any]:
        if self.is_over(state):
            return []
        return self._users(best_first(self._rules, state, None, True))

    def play(self, state: Any, move: Any) -> Any:
        self._count_node()
        return self._rules.play(state, self._number(state, move))

    def can_pass(self, *state: Any) -> Any:
        return self._own_or_usual("can_pass")(*state)

    def pass_turn(self, *state: Any) -> Any:
        if not (
            (self._plugin and hasattr(self._plugin.inner, "pass_turn")) or self.can_pass(*state)
        ):
            raise ValueError(CANNOT_PASS)
        self._count_node()
        return self._own_or_usual("pass_turn")(*state)

    def is_over(self, state: Any) -> bool:
        return bool(self._rules.is_over(state))

    def result(self, state: Any) -> int:
        value = self._rules.final_value(state)
        return int((value > 0) - (value < 0))

    def evaluate(self, state: Any) -> float:
        if self.is_over(state):
            return float(self._rules.final_value(state))
        return float(self._evaluator.score(self._rules, state))

    def moved_again(self, state: Any) -> bool:
        return bool(self._rules.moved_again(state))

    def key(self, state: Any) -> int:
        return int(self._rules.key(state))

    def name(self, state: Any, move: Any) -> str:
        return self._game.notation.names(state, [self._number(state, move)])[0]

    def __getattr__(self, helper: str) -> Any:
        """It also has the helpers that an evaluator's `game` has."""
        if helper.startswith("_"):
            raise AttributeError(helper)
        return getattr(self._plugin.inner if self._plugin else self._rules, helper)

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
        self.plays += 1
        self.check_nodes()

    def check_nodes(self) -> None:
        if self.plays > self.most_plays:
            raise Fault("timeout", f"it passed its limit of {self.most_plays + 1:,} nodes")

    def _users(self, moves: Any) -> list[Any]:
        if self._has_columns:
            return list(map(int, self._game.names(None, list(moves))))
        return list(map(self._plugin.users_move, moves) if self._plugin else moves)

    def _number(self, state: Any, move: Any) -> int:
        if not self._has_columns:
            return self._plugin.move_number(move) if self._plugin else int(move)
        cells = list(self._rules.moves(state))
        if move not in (columns := self._users(cells)):
            raise ValueError(f"{move!r} is not among the columns with room, {columns}")
        return int(cells[columns.index(move)])
