"""An agent's settings are checked against its algorithm and its game, and completed, here."""

import dataclasses
from typing import Any, TypeVar

from search.algorithms.registry import ALGORITHMS
from search.games.contract import Game
from search.settings import SETTINGS, Settings, has_budget
from search.validation import InputError, Key, one_of

AnySettings = TypeVar("AnySettings", bound=Settings)

_BETWEEN_DEPTHS = ("aspiration", "settle", "extra_depth", "overtime")
_ALGORITHM, _DEPTH = Key("agent.algorithm"), Key("agent.depth")
_NODES_OR_TIME = (Key("agent.nodes"), " or ", Key("agent.time_ms"))


def check_against_algorithm(agent: Settings) -> None:
    algorithm = ALGORITHMS[one_of(_ALGORITHM, agent.algorithm, ALGORITHMS, "algorithm")]
    if algorithm.needs_limit and not has_budget(agent):
        raise InputError(_ALGORITHM, f"={agent.algorithm} never ends; set ", *_NODES_OR_TIME)
    if algorithm.deepens and agent.deepening is None and not has_budget(agent):
        for name in _BETWEEN_DEPTHS:
            if getattr(agent, name) != SETTINGS[name].default:
                fault = " works between depths; set "
                raise InputError(Key(f"agent.{name}"), fault, Key("agent.deepening"), "=true")


def with_implied(agent: AnySettings) -> AnySettings:
    """Fill in the settings that were left for the algorithm and the limits to decide."""
    algorithm = ALGORITHMS[agent.algorithm]
    deepening = has_budget(agent) if agent.deepening is None else bool(agent.deepening)
    implied: dict[str, Any] = {
        name: algorithm.defaults.get(name, setting.default)
        for name, setting in SETTINGS.items()
        if getattr(agent, name) is None
    }
    implied["deepening"] = deepening and algorithm.deepens
    if all(getattr(agent, name) == value for name, value in implied.items()):
        return agent
    return dataclasses.replace(agent, **implied)


def resolved(agent: AnySettings, game: Game) -> AnySettings:
    """Return the agent with its implied settings, or refuse one that would never finish."""
    agent, algorithm = with_implied(agent), ALGORITHMS[agent.algorithm]
    if game.ends or algorithm.kernel is None:
        return agent
    if algorithm.needs_end:
        raise InputError(f"{game.name} has no end to solve without {game.to_make_it_end}; set that")
    if agent.depth is None and not (has_budget(agent) and agent.deepening):
        limits = (_DEPTH,) if has_budget(agent) else (_DEPTH, ", ", *_NODES_OR_TIME)
        raise InputError(
            f"{game.name} has no end without {game.to_make_it_end}; set that, or ", *limits
        )
    return agent
