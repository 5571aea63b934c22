"""A study is built up here from its keys and their values, which are not yet multiplied out."""

from typing import Any

from analysis.runs.format import CLAIM_IDS, TRIAL_KINDS
from analysis.stats.sprt import Sprt
from experiments.config import sprt, values
from experiments.config.files import Text, dotted, origin_of
from experiments.config.game_grids import choose_games, set_in_games
from experiments.config.keys import (
    OPTIONAL_AXES,
    SAMPLE_KEYS,
    SIDES,
    STARTS,
    TOURNAMENT_KEYS,
    TUNING_KEYS,
    Grid,
    NotApplicable,
    is_own_key,
    unknown_key,
)
from experiments.config.points import read_zips
from experiments.config.position_tables import PositionFile
from experiments.config.reading import Reading
from experiments.config.study_kinds import STUDY_KINDS, TRIALS
from search import InputError
from search.validation import one_of


class StudyBuilder:
    def __init__(self, kind: str, reading: Reading | None = None) -> None:
        self.kind, self.reading = kind, reading or Reading()
        self.trial_rules = TRIALS[TRIAL_KINDS[kind]]
        self.lineup = STUDY_KINDS[kind].lineup(self.reading)
        self.sprt: Sprt | None = None
        self.claims: list[str] | None = None  # None: every claim may use its rows
        self.description = ""
        self.samples: list[Any] = [self.trial_rules.samples]
        self.tuning: dict[str, Any] = dict(TUNING_KEYS)
        self.cells_drawn: Any = None  # the value of `sample`
        self.plot: dict[str, Any] = {}
        self.variables: dict[str, Any] = {}  # the user's own keys, as typed
        self.games: list[Grid] = [{"name": ["tictactoe"]}]
        self.start = "opening_plies"
        self._usual_plies = STUDY_KINDS[kind].opening_plies or self.trial_rules.opening_plies
        self.starts: list[Any] = [self._usual_plies]
        self.position_lists: dict[str, PositionFile | list[Text]] = {}
        self.positions_column: str | None = None
        self.axes: Grid = {"seed": [0], "judge": [False], "shuffle_positions": [False]}

    def assign(self, key: str, typed: Any) -> None:
        section, _, setting = key.partition(".")
        with self.reading.setting(key, key):
            if self.kind == "tune" and section in ("sprt", "sample", "plot", "zip"):
                raise NotApplicable(f"{section} is not for a study of kind tune")
            if key in TUNING_KEYS:
                if self.kind != "tune":
                    raise NotApplicable(f"{key} is for studies of kind tune")
                self.tuning[str(key)] = values.scalar(key, typed)
            elif key in ("game", "game.name"):
                self.games = choose_games(self.reading, self.games, key, typed)
            elif section == "game":
                set_in_games(self.games, setting, typed)
            elif section in (*SIDES, "agents") or key in TOURNAMENT_KEYS:
                self.lineup.assign(key, typed)
            elif section == "sprt":
                test = sprt.with_setting(self.sprt, setting, typed)
                if not self.trial_rules.plays_games:
                    raise NotApplicable(f"{key} is for studies of kind match or tournament")
                self.sprt = test
            elif key == "claims":
                self.claims = None if typed is None else _claim_ids(typed)
            elif key in STARTS:
                self._set_start(key, typed)
            elif key == "positions_column":
                self.positions_column = values.text(key, typed)
            elif key == "shuffle_positions":
                if not self.trial_rules.plays_games:
                    raise NotApplicable(f"{key} is for matches; a search study takes them all")
                self.axes[str(key)] = values.scalars(key, typed)
            elif key in SAMPLE_KEYS:
                self._set_samples(key, typed)
            elif key in ("seed", "judge", "guard.nodes"):
                self.axes[str(key)] = values.scalars(key, typed, whole=True)
            elif key in OPTIONAL_AXES:
                if key != "opening_balance" and not self.trial_rules.plays_games:
                    raise NotApplicable(f"{key} is for studies of kind match or tournament")
                self.axes[str(key)] = values.scalars(key, typed, whole=setting == "plies")
            elif key == "zip":
                self.lineup.zips = read_zips(typed)
            elif key == "sample":
                if self.kind == "tournament":
                    raise NotApplicable("sample is for studies of kind search or match")
                self.cells_drawn = values.scalar(key, typed)
            elif section == "plot":
                self._set_plot(setting, typed)
            elif not is_own_key(key):
                for name, item in dotted({key: typed}):
                    self.variables.pop(name, None)  # so that it has the later key's line
                    self.variables[name] = item
            else:
                raise unknown_key(key)

    def _set_start(self, key: str, typed: Any) -> None:
        if key == "positions" and isinstance(typed, dict):  # as a run's config.yaml has them
            if not typed or not all(isinstance(lines, list) for lines in typed.values()):
                raise InputError("positions takes a file's name, or a name and a list of positions")
            self.position_lists = {
                str(name): [
                    Text.at(origin_of(line), values.text(key, line) or "") for line in lines
                ]
                for name, lines in typed.items()
            }
            starts: list[Any] = list(self.position_lists)
        elif key == "opening_plies":
            starts = values.scalars(key, typed, whole=True)
        else:
            starts = [values.text(key, item) for item in values.axis(key, typed)]
            if key == "positions":
                self.position_lists = {
                    name: PositionFile.read(self.reading.path(key, name)) for name in starts if name
                }
        if starts != [None]:
            self.start, self.starts = str(key), starts
        elif key == self.start:
            self.start, self.starts = "opening_plies", [self._usual_plies]

    def _set_plot(self, place: str, typed: Any) -> None:
        if self.kind == "tournament":
            raise NotApplicable("plot is for studies of kind search or match")
        chosen = {place: typed} if place else next(iter(values.axis("plot", typed)))
        if not isinstance(chosen, dict | None):
            raise InputError("plot takes places and keys, as in plot: {x: agent.depth, y: nodes}")
        self.plot = self.plot if place else {}
        self.plot |= {
            str(own): values.text(f"plot.{own}", name) for own, name in (chosen or {}).items()
        }

    def _set_samples(self, key: str, typed: Any) -> None:
        if key != (own := self.trial_rules.sample_key):
            raise NotApplicable(f"{key} is not a key of a {self.kind} study; did you mean {own}?")
        self.samples = values.scalars(key, typed, whole=True)


def _claim_ids(typed: Any) -> list[str]:
    ids = [] if typed in ([], "[]") else values.axis("claims", typed)
    return [str(one_of("claims", claim_id, CLAIM_IDS, "claim")) for claim_id in ids]
