"""A function that searches can stand as a player. Like any player, it gets no technique."""

import functools
import math
from collections.abc import Mapping
from typing import Any

from search.games.contract import Game
from search.plugins.algorithms.definition import Definition
from search.validation import InputError
from search.values import MAX_DEPTH, MAX_SCORE


class FunctionPlayer:
    """Under a node or time limit a recursive function deepens, and its last whole pass counts."""

    def __init__(self, definition: Definition, options: Mapping[str, Any], game: Game) -> None:
        if game.extra_turns and not (definition.is_whole or definition.uses("moved_again")):
            raise InputError(
                f"in {game.name} a side may move again, and a function that is a player must allow "
                "for that itself; negate a child's value only if not game.moved_again(child)"
            )
        definition.options(options)
        self._definition, self._function = (
            definition,
            functools.partial(definition.function, **options),
        )
        self._returns_move: bool | None = None

    def choose(self, game: Any, state: Any, limits: Any) -> Any:
        if self._definition.is_whole:
            return self._function(game, state, limits)
        last = limits.depth or MAX_DEPTH
        has_budget = min(limits.time_left_ms(), limits.nodes_left()) < math.inf
        move = game.moves(state)[0]
        game.report(move)
        for depth in range(1, last + 1) if has_budget else [last]:
            value, move = self._search(game, state, depth)
            game.report(move, value)
            if abs(value) > MAX_SCORE:  # a proof
                break
        return move

    def _search(self, game: Any, state: Any, depth: int) -> tuple[float, Any]:
        if self._returns_move:
            value, move = self._call(game, state, depth, -math.inf, math.inf)
            return value, move
        best, best_move = -math.inf, None
        for move in game.moves(state):
            child = game.play(state, move)
            is_ours = game.moved_again(child)
            window = (best, math.inf) if is_ours else (-math.inf, -best)
            value = self._call(game, child, depth - 1, *window)
            if isinstance(value, tuple):  # only its result shows that it wants the root
                self._returns_move = True
                return self._search(game, state, depth)
            value = value if is_ours else -value
            if best_move is None or value > best:
                best, best_move = value, move
        return best, best_move

    def _call(self, game: Any, state: Any, depth: int, *window: float) -> Any:
        window = window if self._definition.takes_window else ()
        return self._function(game, game.evaluate, state, depth, *window)
