"""Gather a study's keys and their values, which are not yet multiplied out."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from analysis.row_types import Scalar
from analysis.runs.format import TRIAL_KINDS
from analysis.stats.sprt import Sprt
from analysis.vocabulary import CLAIM_IDS
from analysis.wording import SIDES
from experiments.config.composing import values
from experiments.config.composing.overrides import in_order
from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue, Level, dotted
from experiments.config.grid.games import choose_games, set_in_games
from experiments.config.grid.points import Grid, read_zips
from experiments.config.grid.reading import Reading
from experiments.config.grid.scope import ReferenceScope
from experiments.config.keys import (
    SAMPLE_KEYS,
    STARTS,
    STUDY_KEYS,
    NotApplicable,
    entry_name,
    is_plylab_key,
    not_for_kind,
    unknown_key,
)
from experiments.config.studies.lineups import Sides
from experiments.config.studies.position_lists import Source, stored_lists
from experiments.config.studies.roster import Roster
from experiments.formats.position_files import PositionFile
from experiments.formats.text_files import Text, located, origin_of
from search import InputError
from search.validation import Key, one_of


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
            name: [key.default_in(kind)]
            for name, key in self.keys.items()
            if key.is_axis and key.default is not None and name not in STARTS
        }
        self.singles: dict[str, Level] = {}
        self.samples: Sequence[Level] = [self.keys[self.sample_key].default_in(kind)]
        self.variables: ConfigTree = {}  # the user's own keys, as typed
        self.games: list[Grid] = [{"name": [self.keys["game"].default_in(kind)]}]
        sides = [side for side in SIDES if side in self.keys]
        #: Who plays: a tournament's entries, or else a grid for each side.
        self.lineup: Roster | Sides = (
            Roster(reading) if "agents" in self.keys else Sides(reading, sides)
        )
        self.start, self.starts = self._default_start()
        self.position_lists: dict[str, Source] = {}
        self.claims: list[str] | None = None  # None: every claim may use its rows
        self.plot: dict[str, str | None] = {}

    def assign(self, key: str, typed: ConfigValue) -> None:
        """Set a key, over any value that it has."""
        with self.reading.assigning(key, key):
            if not is_plylab_key(key):
                for name, item in dotted({key: typed}):
                    self.variables.pop(name, None)  # so that it has the later key's line
                    self.variables[name] = item
            elif not (entry := entry_name(key)):
                raise unknown_key(key)
            elif entry not in self.keys:
                raise not_for_kind(key, self.kind)
            else:
                self._read(entry, key, typed)

    def _read(self, entry: str, key: str, typed: ConfigValue) -> None:
        match entry:
            case "game" if key in ("game", "game.name"):
                self.games = choose_games(self.reading, self.games, key, typed)
            case "game":
                set_in_games(self.games, key.removeprefix("game."), typed)
            case "agent" | "opponent" | "agents" | "gauntlet" | "baseline":
                self.lineup.assign(key, typed)
            case "position" | "positions" | "opening_plies":
                self._set_start(key, typed)
            case "repeats" | "pairs":
                self.samples = values.scalars(key, typed, whole=True)
            case "zip":
                self.lineup.zips = read_zips(typed)
            case "claims":
                self.claims = _claims(typed)
            case "sprt":
                self._set_sprt(key, typed)
            case "plot":
                self._set_plot(key, typed)
            case _:
                domain = self.keys[key].domain
                assert domain, "a key without a domain needs a reader"
                if self.keys[key].is_axis:
                    self.axes[str(key)] = values.scalars(key, typed, whole=domain.type == "int")
                else:
                    self.singles[str(key)] = values.of_type(key, typed, domain)

    def value(self, name: str) -> Scalar:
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
        test = Sprt._make(self.value(f"sprt.{field}") for field in Sprt._fields)
        if test.elo0 >= test.elo1:
            fault = f"={test.elo0:g} must be below sprt.elo1={test.elo1:g}"
            raise InputError(Key("sprt.elo0"), fault)
        return test

    def _set_sprt(self, key: str, typed: ConfigValue) -> None:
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

    def _default_start(self) -> tuple[str, Sequence[Level]]:
        return "opening_plies", [self.keys["opening_plies"].default_in(self.kind)]

    def _set_start(self, key: str, typed: ConfigValue) -> None:
        starts: Sequence[Level]
        if key == "positions" and isinstance(typed, dict):  # as a run's config.yaml has them
            self.position_lists = stored_lists(typed)
            starts = list(self.position_lists)
        elif key == "opening_plies":
            starts = values.scalars(key, typed, whole=True)
        else:
            starts = texts = [values.text(key, item) for item in values.axis(key, typed)]
            if key == "positions":
                self.position_lists = {
                    name: PositionFile(self.reading.path(key, name)) for name in texts if name
                }
        if starts != [None]:
            self.start, self.starts = str(key), starts
        elif key == self.start:
            self.start, self.starts = self._default_start()

    def _set_plot(self, key: str, typed: ConfigValue) -> None:
        place = key.partition(".")[2]
        chosen = {place: typed} if place else values.axis("plot", typed)[0]
        if not isinstance(chosen, dict | None):
            raise InputError("plot takes places and keys, as in plot: {x: agent.depth, y: nodes}")
        self.plot = self.plot if place else {}
        self.plot |= {
            str(part): values.text(f"plot.{part}", name) for part, name in (chosen or {}).items()
        }


def _claims(typed: ConfigValue) -> list[str] | None:
    if typed is None:
        return None
    ids = [] if typed in ([], "[]") else values.axis("claims", typed)
    return [str(one_of("claims", claim, CLAIM_IDS, "claim")) for claim in ids]


def apply_overrides(
    builders: Mapping[str, StudyBuilder], overrides: ConfigTree, scope: ReferenceScope
) -> dict[str, NotApplicable]:
    """Set each key in each study that has a use for it. `studies.NAME.key` sets one study.

    Return the refusal of each key that none has a use for.
    """
    unused = {}
    for key, typed in in_order(overrides.items()):
        chosen, key_in_study = list(builders.values()), key
        if key.partition(".")[0] == "studies":
            name, _, inner = key.removeprefix("studies.").partition(".")
            if not inner or name not in builders:
                continue
            chosen, key_in_study = [builders[name]], Text.in_place_of(key, inner)
        typed, refusals = scope.prepared(key, typed), []
        for builder in chosen:
            try:
                builder.assign(key_in_study, typed)
            except NotApplicable as refusal:
                refusals.append(refusal)
        if refusals and len(refusals) == len(chosen):
            unused[key] = refusals[0]
    return unused


def check_variables(builders: Iterable[StudyBuilder], is_referenced: Callable[[str], bool]) -> None:
    """Refuse a key that is not plylab's and that no reference names, since it is misspelt."""
    for key in (key for builder in builders for key in builder.variables):
        if not is_referenced(key):
            with located(origin_of(key)):
                raise unknown_key(key)
