"""The settings of one search or one game, for the commands that run no sweep."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from experiments.config.expansion import check_params_are_used, expand, game_specs
from experiments.config.keys import HUMAN, RUN_KEYS, SIDES
from experiments.config.overrides import apply_overrides, parse_overrides
from experiments.config.study_builder import Draft
from experiments.planning.openings import random_openings
from experiments.planning.study import Cell
from search import Agent, InputError
from search.games.contract import Game

_SWEEPS_ONLY = (*RUN_KEYS, "guard.nodes", "judge", "positions", "repeats", "pairs", "claims")


class SingleSearch(NamedTuple):
    game: Game
    position: str
    agent: Agent
    seed: int


class SingleGame(NamedTuple):
    game: Game
    position: str
    agents: dict[str, Agent | None]  # None: a person
    seed: int
    judge: bool


def load_single_search(overrides: Iterable[str]) -> SingleSearch:
    cell, game, position = _one_cell(Draft("search"), parse_overrides(overrides))
    return SingleSearch(game, position, cell.agent, cell.seed)


def load_single_game(overrides: Iterable[str]) -> SingleGame:
    """As in a match, but by default from the start of the game, and judged."""
    changes, draft, people = parse_overrides(overrides), Draft("match"), set()
    for side in SIDES:
        for key in (key for key in (side, f"{side}.algorithm") if changes.get(key) == HUMAN):
            changes[key] = "random"  # holds the seat while the other keys are checked
            people.add(side)
    draft.starts = [0]
    draft.assign("judge", changes.pop("judge", "true"))
    cell, game, position = _one_cell(draft, changes)
    agents = {side: None if side in people else it for side, it in cell.sides.items()}
    return SingleGame(game, position, agents, cell.seed, cell.judge)


def _one_cell(draft: Draft, changes: dict[str, Any]) -> tuple[Cell, Game, str]:
    what, sweep = ("search", "searches") if draft.kind == "search" else ("game", "matches")
    for key in changes:
        if key in _SWEEPS_ONLY or key.startswith(("sprt", "studies")):
            raise InputError(f"{key} is for sweeps; did you mean `plylab run {sweep}`?")
    apply_overrides({what: draft}, changes)
    cell, *more = expand(what, draft).cells
    if more:
        factors, others = cell.factors, more[0].factors
        axis = next(name for name in factors if factors[name] != others.get(name))
        raise InputError(
            f"{axis.replace('_', '.', 1) if axis != 'opening_plies' else axis} has several values, "
            f"and this is one {what}; did you mean `plylab run {sweep}`?"
        )
    check_params_are_used([draft], set(cell.parameter_keys))
    game = cell.game.build(cell.seed)
    position = cell.position
    if position is None:
        position = next(random_openings(game, cell.opening_plies or 0, cell.seed))
    return cell, game, position


def load_game(overrides: Iterable[str]) -> Game:
    changes, draft = parse_overrides(overrides), Draft("search")
    if "game" not in changes or any(key.partition(".")[0] != "game" for key in changes):
        raise InputError("give a game and its settings alone, as in game=my_game.py:Nim")
    apply_overrides({"search": draft}, changes)
    spec, *more = game_specs(draft)
    if more:
        raise InputError("give one game, with one value for each setting")
    return spec.build()
