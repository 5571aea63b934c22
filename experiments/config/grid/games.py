"""Turn the keys `game` and `game.*` into a grid for each game."""

from collections.abc import Mapping
from typing import Any

from experiments.config.composing import values
from experiments.config.grid.points import Grid
from experiments.config.grid.reading import Reading
from experiments.config.keys import NotApplicable, game_defaults, game_takes, unknown_key
from search import InputError
from search.catalog import GAMES
from search.plugins.sources import looks_like_plugin
from search.validation import nearest, one_of

_MOST_NESTED_PRESETS = 10


def choose_games(reading: Reading, so_far: list[Grid], key: str, typed: Any) -> list[Grid]:
    """Return the games named. A bare name keeps the settings so far that it has a use for."""
    chosen = []
    for item in values.axis("game", typed, reading.presets("game")):
        if isinstance(item, dict):
            chosen += _games_from(reading, item)
            continue
        for grid in _games_named(reading, item, key == "game.name"):
            if len(grid) > 1:
                chosen.append(grid)
            elif same := [old for old in so_far if old["name"] == grid["name"]]:
                chosen += same
            else:
                earlier = so_far[0] if len(so_far) == 1 else {}
                usable = game_defaults(grid["name"][0])
                chosen.append(grid | {k: v for k, v in earlier.items() if k in usable})
    return chosen


def _games_named(reading: Reading, item: Any, is_name_key: bool, nesting: int = 0) -> list[Grid]:
    """Under the key `name`, a built-in game's name is that game, whatever presets there are."""
    if looks_like_plugin(item):
        return [{"name": [reading.plugin("game", item)]}]
    if (is_name_key and item in list(GAMES)) or not reading.is_preset("game", item):
        return [{"name": [str(one_of("game", item, reading.presets("game"), "game"))]}]
    if nesting > _MOST_NESTED_PRESETS:
        raise InputError(f"the game {item} is named after itself; give it a built-in game's name")
    return _games_from(reading, reading.preset("game", item, "game") or {}, nesting + 1)


def _games_from(reading: Reading, mapping: Mapping[str, Any], nesting: int = 0) -> list[Grid]:
    name_key = next((key for key in mapping if key == "name"), None)
    if name_key is None:
        raise InputError("game needs a name, as in {name: isolation, rows: 5}")
    with reading.setting("game.name", name_key):
        names = values.axis("game.name", mapping["name"], reading.presets("game"))
        grids = [grid for name in names for grid in _games_named(reading, name, True, nesting)]
    for key, typed in mapping.items():
        if key != "name":
            with reading.setting(f"game.{key}", key):
                set_in_games(grids, key, typed)
    return grids


def set_in_games(grids: list[Grid], setting: str, typed: Any) -> None:
    key = f"game.{setting}"
    takers = [grid for grid in grids if game_takes(grid["name"][0], setting)]
    if not takers:
        names = list(dict.fromkeys(grid["name"][0] for grid in grids))
        own = [f"game.{own_setting}" for name in names for own_setting in game_defaults(name)]
        if setting == "seed":
            raise InputError("unknown key game.seed; did you mean seed?")
        if not (others := [name for name in GAMES if setting in game_defaults(name)]):
            if own:
                raise InputError(f"unknown key {key}; did you mean {nearest(key, own)}?")
            raise unknown_key(key)
        raise NotApplicable(
            f"{key} is not a setting of {' or '.join(names)}; did you mean "
            + (f"{nearest(key, own)}, or " if own else "")
            + f"game={others[0]}?"
        )
    for grid in takers:
        default = game_defaults(grid["name"][0]).get(setting)
        if isinstance(default, list | tuple):
            grid[str(setting)] = [values.nested_numbers(key, typed)]
        elif grid["name"] == ["openspiel"]:
            grid[str(setting)] = values.calls(key, typed)
        else:
            grid[str(setting)] = values.scalars(key, typed, whole=type(default) is int)
