"""Turn the keys `game` and `game.*` into a grid for each game."""

from experiments.config.composing import values
from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue, key_as_typed
from experiments.config.grid.points import Grid
from experiments.config.grid.reading import Reading
from experiments.config.keys import NotApplicable, game_defaults, unknown_key
from search import InputError
from search.catalog import GAMES, game_builder, takes_any_setting
from search.plugins.sources import looks_like_plugin
from search.validation import nearest, one_of

_MOST_NESTED_PRESETS = 10


def game_name(name: object) -> str:
    """Return the value of `game.name` as the text that it is. A plug-in keeps its code."""
    assert isinstance(name, str)
    return name


def choose_games(reading: Reading, so_far: list[Grid], key: str, typed: ConfigValue) -> list[Grid]:
    """Return the games named. A bare name keeps the keys so far that it has a use for."""
    chosen = []
    for item in values.axis("game", typed, reading.presets("game")):
        if isinstance(item, dict):
            chosen += _games_from(reading, item)
            continue
        for grid in _games_named(reading, str(item), key == "game.name"):
            if len(grid) > 1:
                chosen.append(grid)
            elif same := [old for old in so_far if old["name"] == grid["name"]]:
                chosen += same
            else:
                earlier = so_far[0] if len(so_far) == 1 else {}
                usable = game_defaults(game_name(grid["name"][0]))
                chosen.append(grid | {name: earlier[name] for name in earlier if name in usable})
    return chosen


def _games_named(reading: Reading, item: str, is_name_key: bool, nesting: int = 0) -> list[Grid]:
    """Under the key `name`, a built-in game's name is that game, whatever presets there are."""
    if looks_like_plugin(item):
        return [{"name": [reading.plugin("game", item)]}]
    if (is_name_key and item in GAMES) or not reading.is_preset("game", item):
        return [{"name": [str(one_of("game", item, reading.presets("game"), "game"))]}]
    if nesting > _MOST_NESTED_PRESETS:
        raise InputError(f"the game {item} is named after itself; give it a built-in game's name")
    return _games_from(reading, reading.preset("game", item, "game"), nesting + 1)


def _games_from(reading: Reading, mapping: ConfigTree, nesting: int = 0) -> list[Grid]:
    if "name" not in mapping:
        raise InputError("game needs a name, as in {name: isolation, rows: 5}")
    with reading.assigning("game.name", key_as_typed(mapping, "name")):
        names = values.axis("game.name", mapping["name"], reading.presets("game"))
        grids = [grid for name in names for grid in _games_named(reading, str(name), True, nesting)]
    for key, typed in mapping.items():
        if key != "name":
            with reading.assigning(f"game.{key}", key):
                set_in_games(grids, key, typed)
    return grids


def set_in_games(grids: list[Grid], name: str, typed: ConfigValue) -> None:
    """Set the key `game.NAME` in each of the games that has it."""
    key, games = f"game.{name}", [game_name(grid["name"][0]) for grid in grids]
    if name == "seed":
        raise InputError("unknown key game.seed; did you mean seed?")
    if not any(_takes(game, name) for game in games):
        raise _refusal(list(dict.fromkeys(games)), name)
    for game, grid in zip(games, grids, strict=True):
        if not _takes(game, name):
            continue
        if isinstance(default := game_defaults(game).get(name), list | tuple):
            grid[str(name)] = [values.nested_numbers(key, typed)]
        elif game == "openspiel":
            grid[str(name)] = values.calls(key, typed)
        else:
            grid[str(name)] = values.scalars(key, typed, whole=type(default) is int)


def _takes(game: str, name: str) -> bool:
    return name in game_defaults(game) or takes_any_setting(game_builder(game))


def _refusal(games: list[str], name: str) -> InputError:
    key = f"game.{name}"
    known = [f"game.{other}" for game in games for other in game_defaults(game)]
    hints = [nearest(key, known)] if known else []
    if taker := next((game for game in GAMES if name in game_defaults(game)), None):
        ways_out = ", or ".join([*hints, f"game={taker}"])
        return NotApplicable(
            f"{key} is not a key of {' or '.join(games)}; did you mean {ways_out}?"
        )
    return InputError(f"unknown key {key}; did you mean {hints[0]}?") if hints else unknown_key(key)
