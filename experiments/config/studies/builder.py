"""Gather a study's keys and their values, which are not yet multiplied out."""

from collections.abc import Callable
from typing import Any

from analysis.runs.format import TRIAL_KINDS
from analysis.stats.sprt import Sprt
from analysis.vocabulary import CLAIM_IDS
from analysis.wording import SIDES
from experiments.config.composing import values
from experiments.config.composing.yaml_trees import dotted
from experiments.config.grid.games import choose_games, set_in_games
from experiments.config.grid.points import Grid, read_zips
from experiments.config.grid.reading import Reading
from experiments.config.keys import (
    SAMPLE_KEYS,
    STARTS,
    STUDY_KEYS,
    entry_name,
    is_own_key,
    not_for_kind,
    unknown_key,
)
from experiments.config.studies.lineups import Lineup, Sides
from experiments.config.studies.position_lists import Source, stored_lists
from experiments.config.studies.roster import Roster
from experiments.formats.position_files import PositionFile
from experiments.formats.text_files import Text
from search import InputError
from search.validation import Key, one_of

_LINEUP_KEYS = (*SIDES, "agents", "gauntlet", "baseline")


class StudyBuilder:
    def __init__(self, kind: str, reading: Reading) -> None:
        self.kind, self.reading, self.description = kind, reading, ""
        #: The keys that this kind of study has.
        self.keys = {name: key for name, key in STUDY_KEYS.items() if kind in key.kinds}
        self.plays_games = TRIAL_KINDS[kind] == "match"
        #: Random ties keep the games of a match from repeating.
        self.default_ties = "random" if self.plays_games else "first"
        self.sample_key = next(name for name in SAMPLE_KEYS if name in self.keys)

        #: The values, not yet checked, of each key that can be an axis, and of each other one.
        self.axes: Grid = {
            name: [key.default]
            for name, key in self.keys.items()
            if key.is_axis and key.default is not None and name not in STARTS
        }
        self.singles: dict[str, Any] = {}
        self.samples: list[Any] = [self.keys[self.sample_key].default]
        self.variables: dict[str, Any] = {}  # the user's own keys, as typed
        self.games: list[Grid] = [{"name": [self.keys["game"].default]}]
        sides = [side for side in SIDES if side in self.keys]
        self.lineup: Lineup = Roster(reading) if "agents" in self.keys else Sides(reading, sides)
        self.start, self.starts = self._default_start()
        self.position_lists: dict[str, Source] = {}
        self.claims: list[str] | None = None  # None: every claim may use its rows
        self.plot: dict[str, Any] = {}

    def assign(self, key: str, typed: Any) -> None:
        with self.reading.setting(key, key):
            if not is_own_key(key):
                self._set_variable(key, typed)
            elif not (name := entry_name(key)):
                raise unknown_key(key)
            elif name not in self.keys:
                raise not_for_kind(key, self.kind)
            else:
                _READERS.get(name, StudyBuilder._set_plain)(self, key, typed)

    def value(self, name: str) -> Any:
        """Return the checked value of a key that cannot be an axis."""
        key = STUDY_KEYS[name]
        return key.checked(name, self.singles.get(name, key.default))

    def is_set(self, name: str) -> bool:
        default = STUDY_KEYS[name].default
        given = self.axes.get(name, [self.singles.get(name)])
        return any(value is not None and value != default for value in given)

    def sprt(self) -> Sprt | None:
        if not any(name.partition(".")[0] == "sprt" for name in self.singles):
            return None
        test = Sprt(*(self.value(f"sprt.{field}") for field in Sprt._fields))
        if test.elo0 >= test.elo1:
            fault = f"={test.elo0:g} must be below sprt.elo1={test.elo1:g}"
            raise InputError(Key("sprt.elo0"), fault)
        return test

    def _set_plain(self, key: str, typed: Any) -> None:
        entry = self.keys[key]
        assert entry.domain, "a key without a domain needs a reader"
        if entry.is_axis:
            self.axes[str(key)] = values.scalars(key, typed, whole=entry.domain.type == "int")
        else:
            self.singles[str(key)] = values.of_type(key, typed, entry.domain)

    def _set_variable(self, key: str, typed: Any) -> None:
        for name, item in dotted({key: typed}):
            self.variables.pop(name, None)  # so that it has the later key's line
            self.variables[name] = item

    def _set_game(self, key: str, typed: Any) -> None:
        if key in ("game", "game.name"):
            self.games = choose_games(self.reading, self.games, key, typed)
        else:
            set_in_games(self.games, key.removeprefix("game."), typed)

    def _set_in_lineup(self, key: str, typed: Any) -> None:
        self.lineup.assign(key, typed)

    def _set_zip(self, key: str, typed: Any) -> None:
        self.lineup.zips = read_zips(typed)

    def _set_samples(self, key: str, typed: Any) -> None:
        self.samples = values.scalars(key, typed, whole=True)

    def _set_claims(self, key: str, typed: Any) -> None:
        self.claims = None
        if typed is not None:
            ids = [] if typed in ([], "[]") else values.axis(key, typed)
            self.claims = [str(one_of("claims", claim, CLAIM_IDS, "claim")) for claim in ids]

    def _set_sprt(self, key: str, typed: Any) -> None:
        """Read `true`, `false`, or a whole test such as `{elo1: 20}`."""
        item = values.single(key, typed)
        wanted = item if isinstance(item, dict) else values.scalar(key, item)
        if not isinstance(wanted, dict | bool | None):
            raise InputError(f"sprt={item} must be true or false; or set sprt.elo0 and sprt.elo1")
        if wanted is not True:
            for name in [name for name in self.singles if name.partition(".")[0] == "sprt"]:
                del self.singles[name]
        if wanted not in (False, None):
            self.singles["sprt"] = True
        if isinstance(wanted, dict):
            for name, inner in wanted.items():
                self.assign(Text.in_place_of(name, f"sprt.{name}"), inner)

    def _default_start(self) -> tuple[str, list[Any]]:
        return "opening_plies", [self.keys["opening_plies"].default_in(self.kind)]

    def _set_start(self, key: str, typed: Any) -> None:
        if key == "positions" and isinstance(typed, dict):  # as a run's config.yaml has them
            self.position_lists = stored_lists(typed)
            starts: list[Any] = list(self.position_lists)
        elif key == "opening_plies":
            starts = values.scalars(key, typed, whole=True)
        else:
            starts = [values.text(key, item) for item in values.axis(key, typed)]
            if key == "positions":
                self.position_lists = {
                    name: PositionFile(self.reading.path(key, name)) for name in starts if name
                }
        if starts != [None]:
            self.start, self.starts = str(key), starts
        elif key == self.start:
            self.start, self.starts = self._default_start()

    def _set_plot(self, key: str, typed: Any) -> None:
        place = key.partition(".")[2]
        chosen = {place: typed} if place else next(iter(values.axis("plot", typed)))
        if not isinstance(chosen, dict | None):
            raise InputError("plot takes places and keys, as in plot: {x: agent.depth, y: nodes}")
        self.plot = self.plot if place else {}
        self.plot |= {
            str(part): values.text(f"plot.{part}", name) for part, name in (chosen or {}).items()
        }


#: The keys that hold more than plain values. All others are read by their entry in the table.
_READERS: dict[str, Callable[[StudyBuilder, str, Any], None]] = {
    "claims": StudyBuilder._set_claims,
    "game": StudyBuilder._set_game,
    **dict.fromkeys(_LINEUP_KEYS, StudyBuilder._set_in_lineup),
    "sprt": StudyBuilder._set_sprt,
    **dict.fromkeys(STARTS, StudyBuilder._set_start),
    **dict.fromkeys(SAMPLE_KEYS, StudyBuilder._set_samples),
    "zip": StudyBuilder._set_zip,
    "plot": StudyBuilder._set_plot,
}
