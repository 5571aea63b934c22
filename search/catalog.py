"""The catalog finds games, evaluators and algorithms by name, built in or the user's.

A builder's keyword arguments are its config keys.
"""

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import cast

from search.algorithms.registry import ALGORITHMS, PLAYER, Algorithm
from search.games.boards.chess.game import chess
from search.games.boards.connect4 import connect4
from search.games.boards.einstein import einstein
from search.games.boards.go import go
from search.games.boards.isolation import isolation
from search.games.boards.mnk import mnk, tictactoe
from search.games.boards.othello import othello
from search.games.contract import Evaluator, Game, random, zero
from search.games.openspiel import openspiel
from search.games.trees.explicit import tree
from search.games.trees.incremental import incremental
from search.games.trees.pgame import pgame
from search.games.trees.uniform import uniform
from search.plugins import adapters, games
from search.plugins.algorithms.definition import definition_of
from search.plugins.algorithms.kernel import algorithm_from
from search.plugins.definitions import plugin_from
from search.plugins.jit.ownership import signature_of
from search.plugins.policies import PolicyKernel, policy_builder
from search.plugins.purity import check_pure
from search.plugins.sources import Plugin, as_plugin, looks_like_plugin
from search.settings import IN_A_NODE, Settings, in_use
from search.validation import InputError, Key, nearest, one_of, whole_number

MAX_SEED = 2**53 - 1
#: The default of a key that has none.
REQUIRED = inspect.Parameter.empty

#: Each builder needs a default for every key, and a docstring, which `plylab list` shows.
GAMES: dict[str, Callable[..., Game]] = {
    "uniform": uniform,
    "incremental": incremental,
    "pgame": pgame,
    "tree": tree,
    "tictactoe": tictactoe,
    "mnk": mnk,
    "isolation": isolation,
    "connect4": connect4,
    "othello": othello,
    "chess": chess,
    "go": go,
    "einstein": einstein,
    "openspiel": openspiel,
}
_pure_games: set[tuple[type, str]] = set()


@lru_cache(maxsize=1024)
def defaults_of(builder: Callable[..., object]) -> Mapping[str, object]:
    """Return the keys that a builder names, each with its default or `REQUIRED`."""
    named = signature_of(builder).parameters.values()
    return {
        parameter.name: parameter.default
        for parameter in named
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }


@lru_cache(maxsize=1024)
def takes_any_setting(builder: Callable[..., object]) -> bool:
    """Say whether a builder has `**keywords`, and so takes keys that it does not name."""
    return any(
        parameter.kind == parameter.VAR_KEYWORD
        for parameter in signature_of(builder).parameters.values()
    )


@lru_cache(maxsize=1024)
def optional_settings(name: str) -> list[str]:
    """List a built-in game's keyword-only keys. Unset, they enter no trial's id or seed."""
    named = signature_of(GAMES[name]).parameters.values() if name in GAMES else ()
    return [parameter.name for parameter in named if parameter.kind == parameter.KEYWORD_ONLY]


def is_built_in(name: str) -> bool:
    """Say whether making this game runs plylab's own code alone, and so is safe for any run."""
    return name in GAMES and GAMES[name] is not openspiel


def game_builder(name: str) -> Callable[..., Game]:
    """Return the function that makes this game, built in or the user's."""
    if looks_like_plugin(name):
        return _plugin_game(as_plugin("game", name))
    return GAMES[one_of("game", name, GAMES, "game")]


def make_game(name: str | type, /, **settings: object) -> Game:
    """Make a game by name, as in `make_game("isolation", rows=5, cols=5)`.

    Your own is `"FILE.py:Class"`, or the class. The synthetic trees also take their `seed`.
    """
    if isinstance(name, type):
        name = plugin_from("game", name)
    builder = game_builder(name)
    settings = _with_defaults(builder, settings, "game", name)
    if settings.get("seed") is not None:
        settings["seed"] = whole_number("seed", settings["seed"], 0, MAX_SEED)
    game = builder(**settings)
    evaluators = {**game.evaluators, "zero": zero, "random": random}
    return dataclasses.replace(game, name=name, settings=settings, evaluators=evaluators)


def check_rules(game: Game) -> None:
    """Refuse a plug-in game that is not a pure function. Each is checked once, on one seed."""
    if isinstance(game.rules, adapters.PluginRules):
        setup = (type(game.rules.inner), repr({**game.settings, "seed": None}))
        if setup not in _pure_games:
            build = functools.partial(game.rules.rebuild, **game.settings)
            check_pure(*(dataclasses.replace(build(), name=game.name) for _ in range(2)))
            _pure_games.add(setup)


def evaluator_name(game: Game, name: str | None) -> str:
    """Return `name` if the game has such an evaluator; for None, the game's default."""
    if name is None:
        return next(iter(game.evaluators))
    if looks_like_plugin(name):
        return as_plugin("agent.evaluator", name)
    return one_of("agent.evaluator", name, game.evaluators, f"{game.name} evaluator")


def evaluator_builder(game: Game, name: str | None) -> Callable[..., Evaluator]:
    """Return the function that makes this evaluator, built in or the user's."""
    name = evaluator_name(game, name)
    if isinstance(name, Plugin):
        return _plugin_evaluator(name)
    return cast(Callable[..., Evaluator], game.evaluators[name])


def make_evaluator(game: Game, name: str | None, params: Mapping[str, object]) -> Evaluator:
    """Make one of the game's evaluators, or the user's. None stands for the game's default."""
    name = evaluator_name(game, name)
    builder = evaluator_builder(game, name)
    return builder(**_with_defaults(builder, params, "agent.params", f"the evaluator {name}"))


_plugin_game = lru_cache(maxsize=256)(games.game_builder)


@lru_cache(maxsize=256)
def _plugin_evaluator(plugin: Plugin) -> Callable[..., Evaluator]:
    file, name, text = plugin.file, plugin.name, plugin.code.source.decode(errors="replace")
    is_for_a_player = re.search(rf"def {name}\(\s*game\b[^,]*,\s*player\b", text)
    if is_for_a_player and re.search(r"\.(get_legal_moves|get_player_location|is_loser)\b", text):
        cls = next(reversed(re.findall(r"^class (\w*Player)\b", text, re.MULTILINE)), "CLASS")
        raise InputError(
            Key("agent.evaluator"),
            f"={plugin} is written for the board of Udacity's course, so it plays inside its own "
            "agent; enter it as ",
            *(Key("agent.player"), f"={file}:{cls} ", Key("agent.options.score_fn"), f"={name}"),
        )
    return adapters.evaluator_builder(plugin.label(f"evaluator {plugin}"), plugin.load())


def algorithm_of(agent: Settings) -> Algorithm:
    """Return the agent's algorithm, built in or the user's own. A `player` runs no kernel."""
    if agent.player:
        return PLAYER
    if looks_like_plugin(agent.algorithm):
        return algorithm_from(definition_of(as_plugin("agent.algorithm", agent.algorithm)))
    algorithm = ALGORITHMS[one_of("agent.algorithm", agent.algorithm, ALGORITHMS, "algorithm")]
    if agent.policy and "policy" not in algorithm.ignores:
        return dataclasses.replace(algorithm, bind=PolicyKernel)
    return algorithm


def check_policy(agent: Settings) -> None:
    """Refuse a policy that cannot be loaded, or options that it lacks."""
    builder = policy_builder(as_plugin("agent.policy", str(agent.policy)))
    _with_defaults(builder, agent.options, "agent.options", f"the policy {agent.policy}")


def is_aided(agent: Settings) -> bool:
    """Say whether the agent's kernel is compiled with the aids."""
    algorithm, techniques = algorithm_of(agent), in_use(agent, IN_A_NODE)
    return algorithm.needs_aids or any(name not in algorithm.ignores for name in techniques)


def _with_defaults(
    builder: Callable[..., object], given: Mapping[str, object], prefix: str, owner: str
) -> dict[str, object]:
    defaults = defaults_of(builder)
    for key in given:
        if key not in defaults and not takes_any_setting(builder):
            way_out = ["drop it"]
            if defaults:
                way_out = ["did you mean ", Key(f"{prefix}.{nearest(key, defaults)}"), "?"]
            raise InputError(Key(f"{prefix}.{key}"), f": {owner} has no such key; ", *way_out)
    settings = {**defaults, **given}
    for key in (key for key, value in settings.items() if value is REQUIRED):
        raise InputError(Key(f"{prefix}.{key}"), f": {owner} has no default for this; set it")
    return settings
