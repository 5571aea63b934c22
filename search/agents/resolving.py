"""Check an agent's settings against its algorithm and its game, and complete them."""

import dataclasses

from search.agents.player_kinds import AnySettings, check_player, fitted_to_game
from search.catalog import algorithm_of, check_policy
from search.games.contract import Game
from search.plugins.algorithms.definition import definition_of
from search.plugins.sources import as_plugin, looks_like_plugin
from search.settings import BETWEEN_DEPTHS, SETTINGS, Settings, has_budget, in_use
from search.validation import InputError, Key

_ALGORITHM, _DEPTH = Key("agent.algorithm"), Key("agent.depth")
_NODES_OR_TIME = (Key("agent.nodes"), " or ", Key("agent.time_ms"))


def check_against_algorithm(agent: Settings) -> None:
    """Refuse settings that the agent's algorithm or player cannot work with."""
    if agent.increment_ms and not agent.game_time_ms:
        fault = " is added to a clock for the game; set "
        raise InputError(Key("agent.increment_ms"), fault, Key("agent.game_time_ms"))
    if agent.player is not None:
        check_player(agent)
        return
    algorithm = algorithm_of(agent)
    if looks_like_plugin(agent.algorithm):
        _check_users_algorithm(agent)
    elif agent.policy:
        check_policy(agent)
    elif agent.options:
        fault = f" is for your own algorithm, or a player; {agent.algorithm} has no options"
        raise InputError(Key(f"agent.options.{next(iter(agent.options))}"), fault)
    if algorithm.needs_limit and not (has_budget(agent) or agent.playouts):
        limits = (Key("agent.playouts"), ", ", *_NODES_OR_TIME)
        raise InputError(_ALGORITHM, f"={agent.algorithm} never ends; set ", *limits)
    if algorithm.deepens and agent.deepening is None and not has_budget(agent):
        for name in in_use(agent, BETWEEN_DEPTHS):
            fault = " works between depths; set "
            raise InputError(Key(f"agent.{name}"), fault, Key("agent.deepening"), "=true")


def _check_users_algorithm(agent: Settings) -> None:
    definition = definition_of(as_plugin(_ALGORITHM, agent.algorithm))
    definition.options(agent.options)
    if definition.is_whole:
        unfit, why = list(BETWEEN_DEPTHS), "which plylab does not deepen"
    elif not definition.takes_window:
        unfit, why = ["aspiration"], "which has no alpha and beta"
    else:
        return
    for name in in_use(agent, unfit):
        fault = f"={getattr(agent, name)} cannot be added to the {definition.label}, {why}; drop it"
        raise InputError(Key(f"agent.{name}"), fault)


def with_implied(agent: AnySettings) -> AnySettings:
    """Fill in the settings that were left for the algorithm and the limits to decide."""
    algorithm = algorithm_of(agent)
    deepening = has_budget(agent) if agent.deepening is None else bool(agent.deepening)
    implied = {
        name: algorithm.defaults.get(name, setting.default)
        for name, setting in SETTINGS.items()
        if getattr(agent, name) is None
    }
    implied["deepening"] = deepening and algorithm.deepens
    if all(getattr(agent, name) == value for name, value in implied.items()):
        return agent
    return dataclasses.replace(agent, **implied)  # type: ignore[arg-type]


def resolved(agent: AnySettings, game: Game) -> AnySettings:
    """Return the agent with its implied settings, or refuse one that would never finish."""
    agent, algorithm = with_implied(agent), algorithm_of(agent)
    if agent.player:
        return fitted_to_game(agent, game)
    if game.has_chance:
        _check_for_chance(agent, game)
    if game.ends or algorithm.kernel is None:
        return agent
    if algorithm.needs_end:
        raise InputError(f"{game.name} has no end to solve without {game.to_make_it_end}; set that")
    # A playout would never end, but a policy needs none, and a whole search is its author's affair.
    is_limited = bool(agent.deepening) and has_budget(agent)
    if algorithm.bind and not algorithm.deepens:
        is_limited = has_budget(agent) or bool(agent.playouts)
    if agent.depth is None and not is_limited:
        limits = (_DEPTH,) if has_budget(agent) else (_DEPTH, ", ", *_NODES_OR_TIME)
        raise InputError(
            f"{game.name} has no end without {game.to_make_it_end}; set that, or ", *limits
        )
    return agent


def _check_for_chance(agent: Settings, game: Game) -> None:
    algorithm = algorithm_of(agent)
    if algorithm.kernel and not algorithm.chance_kernel:
        fault = f"={agent.algorithm} cannot average over the dice of {game.name}; use alphabeta"
        raise InputError(_ALGORITHM, fault)
    if agent.proofs and "proofs" not in algorithm.ignores:
        raise InputError(Key("agent.proofs"), f": {game.name} has dice, so nothing can be proven")
