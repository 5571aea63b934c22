"""A study while it is being read: its keys and their values, not yet multiplied out."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from analysis.runs.format import CLAIM_IDS, Sprt
from experiments.config import sprt as sequential
from experiments.config import values
from experiments.config.files import Text, located, origin_of, read_lines, read_yaml
from experiments.config.keys import (
    AGENT_KEYS,
    KINDS,
    SIDES,
    STARTS,
    TOURNAMENT,
    TOURNAMENT_KEYS,
    Grid,
    game_defaults,
    game_takes,
    packaged,
    unknown_key,
)
from experiments.config.roster import Roster
from search import InputError
from search.catalog import GAMES
from search.plugins.sources import Plugin, looks_like_plugin
from search.validation import nearest, one_of

DEFAULT_SAMPLES = {"search": 1, "match": 100}
DEFAULT_TIES = {"search": "first", "match": "random"}
DEFAULT_OPENING_PLIES = {"search": 0, "match": 2}


class NotApplicable(InputError):
    """A real key that this study has no use for."""


def flattened(mapping: Mapping[str, Any], groups: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """The items, with `guard: {nodes: 9}` as `guard.nodes` for each key among `groups`."""
    for key, value in mapping.items():
        if key in groups and isinstance(value, dict):
            for inner, item in value.items():
                yield Text.at(origin_of(inner), f"{key}.{inner}"), item
        else:
            yield key, value


class Draft:
    """`saved_plugins` says where a run keeps its copy of each plug-in's file."""

    def __init__(
        self, kind: str, saved_plugins: Mapping[str, Path] | None = None, trust: bool = True
    ) -> None:
        self.roster = Roster() if kind == TOURNAMENT else None
        self.kind = kind = "match" if self.roster else kind
        self.sprt: Sprt | None = None
        self.claims: list[str] | None = None  # None: every claim may use its rows
        self._saved_plugins = saved_plugins or {}
        self._trust = trust
        self._folder = Path()
        self.description = ""
        self.samples: Any = DEFAULT_SAMPLES[kind]
        self.games: list[Grid] = [{"name": ["tictactoe"]}]
        self.sides: dict[str, list[Grid]] = {
            side: [{}] for side in SIDES[: 1 + (kind == "match" and not self.roster)]
        }
        self.start = "opening_plies"
        self.starts: list[Any] = [DEFAULT_OPENING_PLIES[kind]]
        #: For each file of positions, its lines and where each came from.
        self.position_lists: dict[str, list[tuple[str, str]]] = {}
        self.axes: Grid = {"seed": [0], "judge": [False]}
        self.origins: dict[str, str] = {}

    def assign(self, key: str, typed: Any, folder: Path = Path()) -> None:
        """Set a key. A relative path among its values starts from `folder`."""
        section, _, setting = key.partition(".")
        self._folder = folder
        with located(self._note_origin(key, key)):
            if key in ("game", "game.name"):
                self._choose_games(typed)
            elif section == "game":
                self._set_in_games(self.games, setting, typed)
            elif section in SIDES:
                self._set_side(section, setting, typed)
            elif section == "agents" or key in TOURNAMENT_KEYS:
                if not self.roster:
                    raise NotApplicable(
                        f"{section} is for studies of kind tournament; did you mean agent?"
                    )
                self.roster.assign(section, setting, typed, self._agent_from)
            elif section == "sprt":
                test = sequential.with_setting(self.sprt, setting, typed)
                if self.kind != "match":
                    raise NotApplicable(f"{key} is for studies of kind match or tournament")
                self.sprt = test
            elif key == "claims":
                ids = [] if typed in ([], "[]") else values.axis(key, typed)
                self.claims = (
                    None
                    if typed is None
                    else [str(one_of(key, it, CLAIM_IDS, "claim")) for it in ids]
                )
            elif key in STARTS:
                self._set_start(key, typed)
            elif key in KINDS.values():
                self._set_samples(key, typed)
            elif key in ("seed", "judge", "guard.nodes"):
                self.axes[str(key)] = _scalars(key, typed)
            else:
                raise unknown_key(key)

    def _note_origin(self, key: str, typed_key: str) -> str:
        self.origins[key] = origin_of(typed_key)
        return self.origins[key]

    def _choose_games(self, typed: Any) -> None:
        """A bare name keeps the settings so far that it has a use for."""
        chosen = []
        for item in values.axis("game", typed):
            if isinstance(item, dict):
                chosen += self._games_from(item)
                continue
            for grid in self._games_named(item):
                if len(grid) > 1:
                    chosen.append(grid)
                elif same := [old for old in self.games if old["name"] == grid["name"]]:
                    chosen += same
                else:
                    earlier = self.games[0] if len(self.games) == 1 else {}
                    usable = game_defaults(grid["name"][0])
                    chosen.append(grid | {k: v for k, v in earlier.items() if k in usable})
        self.games = chosen

    def _plugin(self, key: str, spec: str) -> Plugin:
        file = spec.rpartition(":")[0]
        if not self._trust:
            raise InputError(
                f"{key}={spec} is code from the run's author; read it in the run's plugins folder, "
                "and add --trust to run it"
            )
        path = self._saved_plugins.get(file) or self._folder / Path(file).expanduser()
        return Plugin.read(key, str(spec), path)

    def _games_named(self, item: Any) -> list[Grid]:
        if looks_like_plugin(item):
            return [{"name": [self._plugin("game", item)]}]
        presets = packaged("game")
        name = one_of("game", item, [*GAMES, *presets], "game")
        if name in GAMES:
            return [{"name": [str(name)]}]
        return Draft(self.kind)._games_from(read_yaml(presets[name]))

    def _games_from(self, mapping: Mapping[str, Any]) -> list[Grid]:
        name_key = next((key for key in mapping if key == "name"), None)
        if name_key is None:
            raise InputError("game needs a name, as in {name: isolation, rows: 5}")
        with located(origin_of(name_key)):
            names = values.axis("game.name", mapping["name"])
            grids = [grid for name in names for grid in self._games_named(name)]
        for key, typed in mapping.items():
            if key != "name":
                with located(self._note_origin(f"game.{key}", key)):
                    self._set_in_games(grids, key, typed)
        return grids

    @staticmethod
    def _set_in_games(grids: list[Grid], setting: str, typed: Any) -> None:
        key = f"game.{setting}"
        takers = [grid for grid in grids if game_takes(grid["name"][0], setting)]
        if not takers:
            names = list(dict.fromkeys(grid["name"][0] for grid in grids))
            own = [f"game.{it}" for name in names for it in game_defaults(name)]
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
            if isinstance(game_defaults(grid["name"][0]).get(setting), list | tuple):
                grid[str(setting)] = [values.nested_numbers(key, typed)]
            elif grid["name"] == ["openspiel"]:
                grid[str(setting)] = values.calls(key, typed)
            else:
                grid[str(setting)] = _scalars(key, typed)

    def _set_side(self, side: str, setting: str, typed: Any) -> None:
        grids = self.sides.get(side, [{}])  # a misspelt key is an error in any kind of study
        if setting:
            self._set_in_agents(grids, side, setting, typed)
        else:
            grids = [self._agent_from(side, item) for item in values.axis(side, typed)]
        if side not in self.sides and self.roster:
            raise NotApplicable(f"a tournament has no {side}; did you mean agents.NAME.{setting}?")
        if side not in self.sides:
            raise NotApplicable(f"{side} is for studies of kind match; did you mean agent?")
        self.sides[side] = grids

    def _agent_from(self, side: str, item: Any) -> Grid:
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
            with located(self._note_origin(f"{side}.{key}", key)):
                self._set_in_agents([grid], side, key, typed)
        return grid

    def _set_in_agents(self, grids: list[Grid], side: str, setting: str, typed: Any) -> None:
        key = f"{side}.{setting}"
        if setting == "params":
            for params in values.axis(key, typed):
                if not isinstance(params, dict | None):
                    raise InputError(f"{key} takes names and values, as in {key}.noise=0.5")
                for name, item in (params or {}).items():
                    self._set_in_agents(grids, side, f"params.{name}", item)
        elif setting in AGENT_KEYS or re.fullmatch(r"params\.\w+", setting):
            items = _scalars(key, typed)
            if setting == "evaluator":
                items = [self._plugin(key, it) if looks_like_plugin(it) else it for it in items]
            for grid in grids:
                grid[str(setting)] = items
        elif side in SIDES:
            raise unknown_key(key)
        else:
            raise InputError(
                f"unknown key {key}; did you mean {side}.{nearest(setting, AGENT_KEYS)}?"
            )

    def _set_start(self, key: str, typed: Any) -> None:
        if key == "positions" and isinstance(typed, dict):  # as a run's config.yaml has them
            if not typed or not all(isinstance(lines, list) for lines in typed.values()):
                raise InputError("positions takes a file's name, or a name and a list of positions")
            self.position_lists = {
                str(name): [(values.text(key, line) or "", origin_of(line)) for line in lines]
                for name, lines in typed.items()
            }
            starts: list[Any] = list(self.position_lists)
        elif key == "opening_plies":
            starts = _scalars(key, typed)
        else:
            starts = [values.text(key, item) for item in values.axis(key, typed)]
            if key == "positions":
                self.position_lists = {
                    name: read_lines(self._folder / name) for name in starts if name
                }
        if starts != [None]:
            self.start, self.starts = str(key), starts
        elif key == self.start:
            self.start, self.starts = "opening_plies", [DEFAULT_OPENING_PLIES[self.kind]]

    def _set_samples(self, key: str, typed: Any) -> None:
        if key != KINDS[self.kind]:
            raise NotApplicable(
                f"{key} is not a key of a {self.kind} study; did you mean {KINDS[self.kind]}?"
            )
        self.samples, *more = _scalars(key, typed)
        if more:
            raise InputError(
                f"{key} is the size of each cell's sample, and takes one value; "
                "for independent samples, give seed several"
            )


def _scalars(key: str, typed: Any) -> list[Any]:
    return [values.scalar(key, item) for item in values.axis(key, typed)]
