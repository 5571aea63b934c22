"""A function that searches can stand as a player. Like any player, it gets no technique."""

import functools
import math
from collections.abc import Mapping
from typing import cast

from search.game_types import State, UsersMove
from search.games.contract import Game
from search.plugins.algorithms.definition import Definition
from search.plugins.classes.counted_game import CountedGame, PlayerLimits
from search.validation import InputError
from search.values import MAX_DEPTH, MAX_SCORE, Value


class FunctionPlayer:
    """Under a node or time limit a recursive function deepens, and its last whole pass counts."""

    def __init__(self, definition: Definition, options: Mapping[str, object], game: Game) -> None:
        if game.extra_turns and not (definition.is_whole or definition.reaches("moved_again")):
            raise InputError(
                f"in {game.name} a side may move again, and a function that is a player must allow "
                "for that itself; negate a child's value only if not game.moved_again(child)"
            )
        definition.options(options)
        self._definition = definition
        self._function = functools.partial(definition.function, **options)
        self._returns_move = False

    def choose(self, game: CountedGame, state: State, limits: PlayerLimits) -> UsersMove:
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

    def _search(self, game: CountedGame, state: State, depth: int) -> tuple[Value, UsersMove]:
        if self._returns_move:
            return cast(
                tuple[Value, UsersMove], self._call(game, state, depth, -math.inf, math.inf)
            )
        best, best_move = -math.inf, None
        for move in game.moves(state):
            child = game.play(state, move)
            is_ours = game.moved_again(child)
            window = (best, math.inf) if is_ours else (-math.inf, -best)
            result = self._call(game, child, depth - 1, *window)
            if isinstance(result, tuple):  # only its result shows that it wants the root
                self._returns_move = True
                game.reset_counts()  # that call was plylab's question, and no part of the search
                return self._search(game, state, depth)
            value = cast(Value, result) * (1 if is_ours else -1)
            if best_move is None or value > best:
                best, best_move = value, move
        return best, best_move

    def _call(self, game: CountedGame, state: State, depth: int, *window: float) -> object:
        window = window if self._definition.takes_window else ()
        return self._function(game, game.evaluate, state, depth, *window)
