"""Turn an agent's keys into a grid, and each point of the grid into a checked agent."""

import difflib
import re
from collections.abc import Container, Iterator, Mapping
from typing import Any

from analysis.wording import SIDES
from experiments.config.composing import values
from experiments.config.composing.references import Reference
from experiments.config.composing.yaml_trees import flattened
from experiments.config.grid.points import Grid, section_of
from experiments.config.grid.reading import Reading
from experiments.config.keys import AGENT_KEYS, HUMAN, unknown_key
from experiments.planning.cell import SEARCHES
from search import Agent, InputError
from search.agents.player_kinds import is_engine, unused_settings
from search.agents.resolving import resolved
from search.catalog import (
    defaults_of,
    evaluator_builder,
    evaluator_name,
    make_evaluator,
    takes_any_setting,
)
from search.games.contract import Game
from search.plugins.algorithms.definition import definition_of
from search.plugins.policies import policy_builder
from search.plugins.sources import Plugin, looks_like_plugin
from search.settings import OPEN_SECTIONS, PLUGIN_SETTINGS, SETTINGS, Settings
from search.validation import Key, nearest


def read_agent(reading: Reading, side: str, item: Any) -> Grid:
    if item is not None and not isinstance(item, dict):
        if not reading.is_preset("agent", item):
            meant = "evaluator" if looks_like_plugin(item) else "algorithm"
            if is_engine(item) or re.search(r"\.py:[A-Z]", str(item)):
                meant = "player"
            close = difflib.get_close_matches(str(item), presets := reading.presets("agent"), n=1)
            raise InputError(
                f"{side}: unknown preset {item!r}; choose from {', '.join(presets)}, or did you "
                "mean " + (f"{side}={close[0]}?" if close else f"{side}.{meant}={item}?")
            )
        item = reading.preset("agent", item, side)
    grid: Grid = {}
    for key, typed in flattened(item or {}, OPEN_SECTIONS):
        with reading.setting(f"{side}.{key}", key):
            set_in_agents(reading, [grid], side, key, typed)
    return grid


def set_in_agents(reading: Reading, grids: list[Grid], side: str, setting: str, typed: Any) -> None:
    if setting.startswith("options."):  # an engine's have spaces, which a key cannot
        setting = re.sub(r"[ -]", "_", setting)
    key = f"{side}.{setting}"
    if setting in OPEN_SECTIONS:
        for named in values.axis(key, typed):
            if not isinstance(named, dict | None):
                raise InputError(f"{key} takes names and values, as in {key}.noise=0.5")
            for name, item in (named or {}).items():
                set_in_agents(reading, grids, side, f"{setting}.{name}", item)
    elif setting in AGENT_KEYS or re.fullmatch(r"(params|options)\.\w+", setting):
        if setting == "player":
            items = values.players(key, typed)
        else:
            is_whole = setting in SETTINGS and SETTINGS[setting].domain.type == "int"
            items = values.scalars(key, typed, whole=is_whole)
        if setting in PLUGIN_SETTINGS:
            items = [_with_source(reading, key, item) for item in items]
        for grid in grids:
            grid[str(setting)] = items
    elif side in SIDES:
        raise unknown_key(key)
    else:
        raise InputError(f"unknown key {key}; did you mean {side}.{nearest(setting, AGENT_KEYS)}?")


def _with_source(reading: Reading, key: str, name: Any) -> Any:
    if is_engine(name) or not looks_like_plugin(name) or isinstance(name, Plugin | Reference):
        return name
    return reading.plugin(key, name, is_player=key.endswith(".player"))


def agent_at(reading: Reading, section: str, point: dict[str, Any], game: Game, ties: str) -> Agent:
    """Make the agent at one point of its grid, with every default filled in.

    `section` is where its keys stand in the config, such as `opponent`, for errors to name.
    """
    # A reference may have spelt out a plug-in's name, which needs trust like any other.
    plugins = {
        key: _with_source(reading, f"{section}.{key}", point.get(key)) for key in PLUGIN_SETTINGS
    }
    try:
        return _agent(point | plugins, game, ties)
    except InputError as error:
        raise error.in_section("agent", section) from None


def _agent(point: dict[str, Any], game: Game, ties: str) -> Agent:
    """A grid has each key for all its agents, and each takes those that it has a use for."""
    given = {key: value for key, value in point.items() if value is not None}
    if given.get("algorithm") == HUMAN:
        raise InputError(Key("agent.algorithm"), f"={HUMAN} is for one game of `plylab play`")
    fields: dict[str, Any] = {"ties": ties}
    fields |= {key: value for key, value in given.items() if "." not in key}
    options = section_of(given, "options")
    if "player" in fields:
        if fields.get("algorithm") not in (None, Settings.algorithm):
            fault = " and a player each choose the moves; to compare them, list two agents"
            raise InputError(Key("agent.algorithm"), fault)
        unused = unused_settings(fields["player"])
        fields = {key: value for key, value in fields.items() if key not in unused}
        fields["options"] = options
    elif isinstance(fields.get("algorithm"), Plugin):
        fields["options"] = _taken(options, definition_of(fields["algorithm"]).defaults)
    elif isinstance(fields.get("policy"), Plugin):
        fields["options"] = _taken(options, defaults_of(policy_builder(fields["policy"])))
    if "evaluator" in fields or "player" not in fields:
        fields["evaluator"] = evaluator_name(game, fields.get("evaluator"))
        builder, params = evaluator_builder(game, fields["evaluator"]), section_of(given, "params")
        fields["params"] = _taken(params, defaults_of(builder), takes_any_setting(builder))
        make_evaluator(game, fields["evaluator"], fields["params"])
    return resolved(Agent(**fields), game)


def _taken(given: Mapping[str, Any], defaults: Mapping[str, Any], takes_any: bool = False) -> Any:
    usable = {key: value for key, value in given.items() if key in defaults or takes_any}
    plain = values.over_defaults(usable, defaults)
    return {key: value for key, value in plain.items() if type(value) is not tuple}


def unused_keys(grid: Grid, used: Container[str]) -> Iterator[tuple[str, str]]:
    """Yield each key of a grid that none of its agents has `used`, and what is wrong with that."""
    idle = () if SEARCHES in used else set(unused_settings("uci:")) - {"ties"}
    for key, items in grid.items():
        if key.startswith("params.") and key not in used:
            yield key, "is not a parameter of any evaluator chosen"
        elif key.startswith("options.") and key not in used and items != [None]:
            yield key, "is not an option of any algorithm, player or policy chosen"
        elif key in idle and key not in used and set(items) - {None, SETTINGS[key].default}:
            yield key, "is for plylab's own search, not for a player"
