"""Games and evaluators by name. A builder's keyword arguments are its settings."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from search.checks import InputError, nearest, one_of, whole_number
from search.games.contract import Evaluator, Game
from search.games.incremental import incremental
from search.games.isolation import isolation
from search.games.mnk import mnk, tictactoe
from search.games.tree import tree
from search.games.uniform import uniform

MAX_SEED = 2**53 - 1

GAMES: dict[str, Callable[..., Game]] = {
    builder.__name__: builder for builder in (uniform, incremental, tree, tictactoe, mnk, isolation)
}


@cache
def defaults_of(builder: Callable[..., Any]) -> Mapping[str, Any]:
    return {name: it.default for name, it in inspect.signature(builder).parameters.items()}


def game_builder(name: str) -> Callable[..., Game]:
    return GAMES[one_of("game", name, GAMES, "game")]


def make_game(name: str, **settings: Any) -> Game:
    """A game by name, as in `make_game("isolation", rows=5, cols=5)`.

    `uniform` and `incremental` also take the `seed` from which their tree grows.
    """
    builder = game_builder(name)
    settings = _with_defaults(builder, settings, "game", name)
    if "seed" in settings:
        settings["seed"] = whole_number("seed", settings["seed"], 0, MAX_SEED)
    return dataclasses.replace(builder(**settings), name=name, settings=settings)


def evaluator_name(game: Game, name: str | None) -> str:
    """`name` if the game has such an evaluator; for None, the game's default."""
    if name is None:
        return next(iter(game.evaluators))
    return one_of("agent.evaluator", name, game.evaluators, f"{game.name} evaluator")


def make_evaluator(game: Game, name: str | None, params: Mapping[str, Any]) -> Evaluator:
    name = evaluator_name(game, name)
    builder = game.evaluators[name]
    return builder(**_with_defaults(builder, params, "agent.params", f"the evaluator {name}"))


def _with_defaults(
    builder: Callable[..., Any], given: Mapping[str, Any], prefix: str, owner: str
) -> dict[str, Any]:
    defaults = defaults_of(builder)
    for key in given:
        if key not in defaults:
            way_out = f"did you mean {prefix}.{nearest(key, defaults)}?" if defaults else "drop it"
            raise InputError(f"{prefix}.{key}: {owner} has no such setting; {way_out}")
    return {**defaults, **given}
