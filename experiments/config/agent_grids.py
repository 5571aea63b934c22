"""An agent's keys become a grid here, and each point of the grid a checked agent."""

import re
from typing import Any

from experiments.config import values
from experiments.config.files import flattened, read_yaml
from experiments.config.keys import AGENT_KEYS, HUMAN, SIDES, Grid, packaged, unknown_key
from experiments.config.reading import Reading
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
from search.plugins.sources import looks_like_plugin
from search.validation import Key, nearest


def read_agent(reading: Reading, side: str, item: Any) -> Grid:
    if item is not None and not isinstance(item, dict):
        presets = packaged("agent")
        if item not in presets:
            meant = "evaluator" if looks_like_plugin(item) else "algorithm"
            raise InputError(
                f"{side}: unknown preset {item!r}; choose from {', '.join(presets)}, "
                f"or did you mean {side}.{meant}={item}?"
            )
        item = read_yaml(presets[item])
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
        items = values.scalars(key, typed)
        if setting == "evaluator":
            items = [
                reading.plugin(key, item) if looks_like_plugin(item) else item for item in items
            ]
        for grid in grids:
            grid[str(setting)] = items
    elif side in SIDES:
        raise unknown_key(key)
    else:
        raise InputError(f"unknown key {key}; did you mean {side}.{nearest(setting, AGENT_KEYS)}?")


def agent_at(section: str, point: dict[str, Any], game: Game, ties: str) -> Agent:
    """Make the agent at one point of its grid, with every default filled in.

    `section` is where its keys stand in the config, such as `opponent`, for errors to name.
    """
    try:
        return _agent(point, game, ties)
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
