"""Turn an agent's keys into a grid, and each point of the grid into a checked agent."""

import difflib
import re
from collections.abc import Container, Iterator, Mapping, Sequence

from analysis.wording import SIDES
from experiments.config.composing import values
from experiments.config.composing.references import Reference
from experiments.config.composing.yaml_trees import ConfigValue, Level, flattened
from experiments.config.grid.points import Grid, Point, section_of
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


def read_agent(reading: Reading, side: str, item: ConfigValue) -> Grid:
    """Return the grid of an agent that is given by its keys, or as a preset."""
    if not isinstance(item, dict | None):
        if not reading.is_preset("agent", name := str(item)):
            raise _unknown_preset(side, name, reading.presets("agent"))
        item = reading.preset("agent", name, side)
    grid: Grid = {}
    for key, typed in flattened(item or {}, OPEN_SECTIONS):
        with reading.assigning(f"{side}.{key}", key):
            set_in_agents(reading, [grid], side, key, typed)
    return grid


def _unknown_preset(side: str, name: str, presets: list[str]) -> InputError:
    if close := difflib.get_close_matches(name, presets, n=1):
        meant = f"{side}={close[0]}"
    elif is_engine(name) or re.search(r"\.py:[A-Z]", name):
        meant = f"{side}.player={name}"
    else:
        meant = f"{side}.{'evaluator' if looks_like_plugin(name) else 'algorithm'}={name}"
    return InputError(
        f"{side}: unknown preset {name!r}; choose from {', '.join(presets)}, "
        f"or did you mean {meant}?"
    )


def set_in_agents(
    reading: Reading, grids: list[Grid], side: str, name: str, typed: ConfigValue
) -> None:
    """Set the key `SIDE.NAME` in each of the agents."""
    if name.startswith("options."):  # an engine's have spaces, which a key cannot
        name = re.sub(r"[ -]", "_", name)
    key = f"{side}.{name}"
    if name in OPEN_SECTIONS:
        for named in values.axis(key, typed):
            if not isinstance(named, dict | None):
                raise InputError(f"{key} takes names and values, as in {key}.noise=0.5")
            for inner, item in (named or {}).items():
                set_in_agents(reading, grids, side, f"{name}.{inner}", item)
    elif name in AGENT_KEYS or re.fullmatch(r"(params|options)\.\w+", name):
        is_whole = name in SETTINGS and SETTINGS[name].domain.type == "int"
        items: Sequence[Level] = (
            values.players(key, typed)
            if name == "player"
            else values.scalars(key, typed, whole=is_whole)
        )
        if name in PLUGIN_SETTINGS:
            items = [_with_source(reading, key, item) for item in items]
        for grid in grids:
            grid[str(name)] = items
    elif side in SIDES:
        raise unknown_key(key)
    else:
        raise InputError(f"unknown key {key}; did you mean {side}.{nearest(name, AGENT_KEYS)}?")


def _with_source(reading: Reading, key: str, name: Level) -> Level:
    if is_engine(name) or not looks_like_plugin(name) or isinstance(name, Plugin | Reference):
        return name
    return reading.plugin(key, str(name), is_player=key.endswith(".player"))


def agent_at(reading: Reading, section: str, point: Point, game: Game, ties: str) -> Agent:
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


def _agent(point: Point, game: Game, ties: str) -> Agent:
    """A grid has each key for all its agents, and each takes those that it has a use for."""
    given: Point = {key: value for key, value in point.items() if value is not None}
    if given.get("algorithm") == HUMAN:
        raise InputError(Key("agent.algorithm"), f"={HUMAN} is for one game of `plylab play`")
    fields: dict[str, Level | Point] = {"ties": ties}
    fields |= {key: value for key, value in given.items() if "." not in key}
    options = section_of(given, "options")
    if "player" in given:
        if given.get("algorithm") not in (None, Settings.algorithm):
            fault = " and a player each choose the moves; to compare them, list two agents"
            raise InputError(Key("agent.algorithm"), fault)
        unused = unused_settings(str(given["player"]))
        fields = {key: value for key, value in fields.items() if key not in unused}
        fields["options"] = options
    elif isinstance(algorithm := given.get("algorithm"), Plugin):
        fields["options"] = _taken(options, definition_of(algorithm).defaults)
    elif isinstance(policy := given.get("policy"), Plugin):
        fields["options"] = _taken(options, defaults_of(policy_builder(policy)))
    if "evaluator" in fields or "player" not in fields:
        chosen = given.get("evaluator")
        evaluator = evaluator_name(game, chosen if isinstance(chosen, str | None) else str(chosen))
        builder = evaluator_builder(game, evaluator)
        params = _taken(
            section_of(given, "params"), defaults_of(builder), takes_any_setting(builder)
        )
        make_evaluator(game, evaluator, params)  # to refuse bad parameters now
        fields |= {"evaluator": evaluator, "params": params}
    return resolved(Agent(**fields), game)  # type: ignore[arg-type]  # it checks each value


def _taken(given: Point, defaults: Mapping[str, object], takes_any: bool = False) -> Point:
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
