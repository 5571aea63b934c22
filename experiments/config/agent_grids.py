"""An agent's keys become a grid here, and each point of the grid a checked agent."""

import difflib
import re
from typing import Any

from experiments.config import values
from experiments.config.files import flattened
from experiments.config.keys import AGENT_KEYS, HUMAN, SIDES, Grid, unknown_key
from experiments.config.reading import Reading
from experiments.config.references import Reference
from search import Agent, InputError
from search.catalog import (
    defaults_of,
    evaluator_builder,
    evaluator_name,
    make_evaluator,
    takes_any_setting,
)
from search.games.contract import Game
from search.players.resolving import resolved
from search.plugins.sources import Plugin, looks_like_plugin
from search.settings import SETTINGS
from search.validation import Key, nearest


def read_agent(reading: Reading, side: str, item: Any) -> Grid:
    if item is not None and not isinstance(item, dict):
        if not reading.is_preset("agent", item):
            meant = "evaluator" if looks_like_plugin(item) else "algorithm"
            close = difflib.get_close_matches(str(item), presets := reading.presets("agent"), n=1)
            raise InputError(
                f"{side}: unknown preset {item!r}; choose from {', '.join(presets)}, or did you "
                "mean " + (f"{side}={close[0]}?" if close else f"{side}.{meant}={item}?")
            )
        item = reading.preset("agent", item, side)
    grid: Grid = {}
    for key, typed in flattened(item or {}, ("params",)):
        with reading.setting(f"{side}.{key}", key):
            set_in_agents(reading, [grid], side, key, typed)
    return grid


def set_in_agents(reading: Reading, grids: list[Grid], side: str, setting: str, typed: Any) -> None:
    key = f"{side}.{setting}"
    if setting == "params":
        for params in values.axis(key, typed):
            if not isinstance(params, dict | None):
                raise InputError(f"{key} takes names and values, as in {key}.noise=0.5")
            for name, item in (params or {}).items():
                set_in_agents(reading, grids, side, f"params.{name}", item)
    elif setting in AGENT_KEYS or re.fullmatch(r"params\.\w+", setting):
        is_whole = setting in SETTINGS and SETTINGS[setting].domain.type == "int"
        items = values.scalars(key, typed, whole=is_whole)
        if setting == "evaluator":
            items = [_evaluator(reading, key, item) for item in items]
        for grid in grids:
            grid[str(setting)] = items
    elif side in SIDES:
        raise unknown_key(key)
    else:
        raise InputError(f"unknown key {key}; did you mean {side}.{nearest(setting, AGENT_KEYS)}?")


def _evaluator(reading: Reading, key: str, name: Any) -> Any:
    is_unread = looks_like_plugin(name) and not isinstance(name, Plugin | Reference)
    return reading.plugin(key, name) if is_unread else name


def agent_at(reading: Reading, section: str, point: dict[str, Any], game: Game, ties: str) -> Agent:
    """Make the agent at one point of its grid, with every default filled in.

    `section` is where its keys stand in the config, such as `opponent`, for errors to name.
    """
    # A reference may have spelt out a plug-in's name, which needs trust like any other.
    evaluator = _evaluator(reading, f"{section}.evaluator", point.get("evaluator"))
    try:
        return _agent(point | {"evaluator": evaluator}, game, ties)
    except InputError as error:
        raise error.in_section("agent", section) from None


def _agent(point: dict[str, Any], game: Game, ties: str) -> Agent:
    given = {key: value for key, value in point.items() if value is not None}
    if given.get("algorithm") == HUMAN:
        raise InputError(Key("agent.algorithm"), f"={HUMAN} is for one game of `plylab play`")
    evaluator = evaluator_name(game, given.get("evaluator"))
    builder = evaluator_builder(game, evaluator)
    defaults = defaults_of(builder)
    chosen = {key.removeprefix("params."): value for key, value in given.items() if "." in key}
    usable = {
        key: value for key, value in chosen.items() if key in defaults or takes_any_setting(builder)
    }
    params = {
        key: value
        for key, value in values.over_defaults(usable, defaults).items()
        if type(value) is not tuple
    }
    make_evaluator(game, evaluator, params)
    fields = {key: value for key, value in given.items() if not key.startswith("params.")}
    agent = Agent(**{"ties": ties, **fields, "evaluator": evaluator, "params": params})
    return resolved(agent, game)
