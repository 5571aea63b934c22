"""The settings of one search or one game, for the commands that run no sweep."""

from collections.abc import Iterable
from typing import NamedTuple

from experiments.config.draft import Draft
from experiments.config.grid import check_params_are_used, expand, game_specs
from experiments.config.keys import RUN_KEYS
from experiments.config.overrides import apply_overrides, parse_overrides
from experiments.openings import random_openings
from search import Agent, InputError
from search.games.contract import Game

_SWEEPS_ONLY = (*RUN_KEYS, "guard.nodes", "judge", "positions", "repeats", "claims", "studies")


class SingleSearch(NamedTuple):
    game: Game
    position: str
    agent: Agent
    seed: int


def load_single_search(overrides: Iterable[str]) -> SingleSearch:
    changes, draft = parse_overrides(overrides), Draft("search")
    for key in changes:
        if key in _SWEEPS_ONLY:
            raise InputError(f"{key} is for sweeps; did you mean `plylab run searches`?")
    apply_overrides({"search": draft}, changes)
    cell, *more = expand("search", draft).cells
    if more:
        factors, others = cell.factors, more[0].factors
        axis = next(name for name in factors if factors[name] != others.get(name))
        raise InputError(
            f"{axis.replace('_', '.', 1) if axis != 'opening_plies' else axis} has several values, "
            "and this is one search; did you mean `plylab run searches`?"
        )
    check_params_are_used([draft], set(cell.parameter_keys))
    game = cell.game.build(cell.seed)
    position = cell.position
    if position is None:
        position = next(random_openings(game, cell.opening_plies or 0, cell.seed))
    return SingleSearch(game, position, cell.agent, cell.seed)


def load_game(overrides: Iterable[str]) -> Game:
    changes, draft = parse_overrides(overrides), Draft("search")
    if "game" not in changes or any(key.partition(".")[0] != "game" for key in changes):
        raise InputError("give a game and its settings alone, as in game=my_game.py:Nim")
    apply_overrides({"search": draft}, changes)
    spec, *more = game_specs(draft)
    if more:
        raise InputError("give one game, with one value for each setting")
    return spec.build()
