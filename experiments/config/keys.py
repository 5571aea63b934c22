"""The table of a config's keys, which drives reading, checking, writing back and `plylab list`.

An agent's keys are in `search/settings.py`, and a game's are the arguments of its builder.
"""

import difflib
from collections.abc import Mapping
from typing import Any, NamedTuple

from analysis.runs.format import TRIAL_KINDS
from analysis.stats.sprt import Sprt
from analysis.wording import SIDES
from search import InputError
from search.catalog import GAMES, MAX_SEED, defaults_of, game_builder, takes_any_setting
from search.players.referee import MAX_TURNS
from search.settings import MAX_NODES, SETTINGS
from search.validation import Domain, flag, real_numbers, whole_numbers, words
from search.values import MAX_DEPTH, MAX_SCORE

MAX_CELLS, MAX_TRIALS = 100_000, 10**8
MAX_CANDIDATES, MAX_TUNING_PAIRS = 5000, 100_000
MAX_WORKERS = 100_000
HUMAN = "human"  # an algorithm that only `plylab play` has
STARTS = ("position", "positions", "opening_plies")  # a study has one of them
AGENT_KEYS = tuple(SETTINGS)

KINDS = tuple(TRIAL_KINDS)
_WITH_GAMES = ("match", "tournament", "tune")
_GRIDS, _TESTABLE = ("search", "match"), ("match", "tournament")


class ConfigKey(NamedTuple):
    help: str
    #: None for a key that holds more than plain values, and so has a reader of its own.
    domain: Domain | None = None
    default: Any = None  # or a mapping that gives it for each kind of study
    kinds: tuple[str, ...] = KINDS
    #: It can differ from cell to cell, and is a column of the rows.
    is_axis: bool = False
    #: It is in a run's config and rows even if it was not set. A new key must not be, or old
    #: configs would get new trial ids and folders.
    is_always_stored: bool = False
    needs_start: str | None = None  # it acts only in a study that has this one of `STARTS`
    #: At the top of a file it is a default for the studies. Other keys there are overrides.
    is_default_at_top: bool = False
    in_single_trials: bool = False  # `plylab search`, `play` and `tree` take it

    def default_in(self, kind: str) -> Any:
        return self.default[kind] if isinstance(self.default, Mapping) else self.default

    def checked(self, name: str, value: Any) -> Any:
        is_unset = value is None and self.default is None
        return value if is_unset or not self.domain else self.domain.check(name, value)


def _or_null(domain: Domain) -> Domain:
    return Domain(
        domain.type, lambda key, value: None if value is None else domain.check(key, value)
    )


_TEXT = Domain("text", lambda key, value: value)
_SWITCH = Domain("bool", lambda key, value: value is not None and flag(key, value))
_ELO, _ERROR_RATE = real_numbers(-1000, 1000), real_numbers(1e-9, 0.4)

# fmt: off
#: A run's config has them in this order, which its folder's name depends on. Add at the end.
STUDY_KEYS = {
    "claims": ConfigKey("The claims that may use the study's rows; by default, all"),
    "game": ConfigKey(
        "A game, a preset or FILE.py:Class; game.* are its settings", default="tictactoe",
        in_single_trials=True),
    "agent": ConfigKey("A preset or its file; agent.* are its settings", in_single_trials=True),
    "opponent": ConfigKey(
        "The other side, given as an agent is", kinds=("match", "tune"), in_single_trials=True),
    "agents": ConfigKey("The entries by name, or a pattern of files", kinds=("tournament",)),
    "gauntlet": ConfigKey(
        "The entries that meet all the others, in place of a round robin", kinds=("tournament",)),
    "baseline": ConfigKey("The entry whose Elo is 0", kinds=("tournament",)),
    "sprt": ConfigKey(
        "Stop each match once a sequential test is decided", default=False, kinds=_TESTABLE),
    "sprt.elo0": ConfigKey("The agent's Elo if it is not stronger", _ELO, Sprt().elo0, _TESTABLE),
    "sprt.elo1": ConfigKey("The agent's Elo if it is stronger", _ELO, Sprt().elo1, _TESTABLE),
    "sprt.alpha": ConfigKey(
        "The chance of deciding for elo1 when elo0 is true", _ERROR_RATE, Sprt().alpha, _TESTABLE),
    "sprt.beta": ConfigKey(
        "The chance of deciding for elo0 when elo1 is true", _ERROR_RATE, Sprt().beta, _TESTABLE),
    "position": ConfigKey(
        "Where every trial starts", _TEXT,
        is_axis=True, is_always_stored=True, in_single_trials=True),
    "positions": ConfigKey(
        "A file of positions to start from", _TEXT, is_axis=True, is_always_stored=True),
    "opening_plies": ConfigKey(
        "Start after this many random moves", whole_numbers(0, MAX_DEPTH),
        # Two plies give most games too few openings for a tuning to keep some fresh.
        {"search": 0, "match": 2, "tournament": 2, "tune": 4},
        is_axis=True, is_always_stored=True, in_single_trials=True),
    "positions_column": ConfigKey(
        "The file's column of positions: a number, a header, or all", _TEXT,
        needs_start="positions"),
    "repeats": ConfigKey(
        "Searches for each cell, or for each position in a file", whole_numbers(1, MAX_TRIALS), 1,
        ("search",)),
    "pairs": ConfigKey(
        "Pairs of games for each cell", whole_numbers(1, MAX_TRIALS), 100, _WITH_GAMES),
    "candidates": ConfigKey(
        "Agents to try", whole_numbers(1, MAX_CANDIDATES), 100, ("tune",), is_always_stored=True),
    "validation_pairs": ConfigKey(
        "Pairs that the winner plays on fresh openings", whole_numbers(1, MAX_TUNING_PAIRS), 1000,
        ("tune",)),
    "seed": ConfigKey(
        "The root of all trees, openings and random choices", whole_numbers(0, MAX_SEED), 0,
        is_axis=True, is_always_stored=True, is_default_at_top=True, in_single_trials=True),
    "judge": ConfigKey(
        "Judge each move against the solved game", _SWITCH, False,
        is_axis=True, is_always_stored=True),
    "shuffle_positions": ConfigKey(
        "Take the file's openings in an order drawn by the seed", _SWITCH, False, _WITH_GAMES,
        is_axis=True, is_always_stored=True, needs_start="positions"),
    "guard.nodes": ConfigKey(
        "Stop a search with no node or time limit", _or_null(whole_numbers(1, MAX_NODES)), 10**9,
        is_axis=True, is_always_stored=True, is_default_at_top=True),
    "opening_balance": ConfigKey(
        "Keep only the random openings worth no more than this", real_numbers(0, MAX_SCORE),
        is_axis=True, needs_start="opening_plies", in_single_trials=True),
    "adjudicate.plies": ConfigKey(
        "Draw a game at this many plies", whole_numbers(1, MAX_TURNS), kinds=_WITH_GAMES,
        is_axis=True),
    "adjudicate.lead": ConfigKey(
        "Give the game to a side that keeps this lead", real_numbers(0, MAX_SCORE),
        kinds=_WITH_GAMES, is_axis=True),
    "on_fault": ConfigKey(
        "A side's fault makes its game a forfeit, or void", words(("forfeit", "void")),
        kinds=_WITH_GAMES, is_axis=True),
    "zip": ConfigKey("Keys that take their values in step", kinds=(*_GRIDS, "tournament")),
    "sample": ConfigKey(
        "Draw this many cells of the grid", whole_numbers(1, MAX_CELLS), kinds=_GRIDS),
    "plot": ConfigKey((
        "The figure's x, y, hue, col, row, title, xlabel, ylabel and legend"
    ), kinds=_GRIDS),
}
#: These say where trials run, and change no row.
RESOURCE_KEYS = {
    "ray.workers": ConfigKey(
        "By default, one for each core; 0 runs in this process", whole_numbers(0, MAX_WORKERS)),
    "ray.address": ConfigKey("HOST:PORT or auto joins a cluster", _TEXT),
    "guard.hang_seconds": ConfigKey(
        "Fail a trial whose plug-in makes no progress for this long", real_numbers(1, 10**7), 60),
}
#: These are for the whole run.
RUN_KEYS = {
    "name": ConfigKey("The run's name; by default, the experiment's", _TEXT),
    "description": ConfigKey("A line for the report", _TEXT, ""),
    "out": ConfigKey("The run folder; by default, runs/NAME-HASH", _TEXT),
    "scale": ConfigKey("Multiplies every study's sample", real_numbers(1e-6, 10**6), 1),
    "files": ConfigKey("Further files, folders or patterns that the plug-ins need"),
    **RESOURCE_KEYS,
}
# fmt: on

#: Each gives the size of a cell's sample. It is no axis, but may follow one.
SAMPLE_KEYS = ("repeats", "pairs")
_RESERVED = ("kind", "studies", "plugins", "defaults", "hydra", "hypotheses")
#: The keys under these are not in the table.
_OPEN_SECTIONS = ("game", *SIDES, "agents", "plot")
#: A suggestion that shares less than this with what was typed is far-fetched.
_LIKENESS = 0.6


class NotApplicable(InputError):
    """The key is a real one, but this study has no use for it."""


def is_own_key(key: str) -> bool:
    """Say whether a key is plylab's. Any other is the user's, for references to name."""
    section = key.partition(".")[0]
    names = (*STUDY_KEYS, *RUN_KEYS, *_RESERVED)
    return any(name.partition(".")[0] == section for name in names)


def entry_name(key: str) -> str | None:
    """Return the name under which `STUDY_KEYS` has a key: `game` for `game.rows`."""
    section = key.partition(".")[0]
    return section if section in _OPEN_SECTIONS else str(key) if key in STUDY_KEYS else None


def is_default_at_top(key: str) -> bool:
    return key in STUDY_KEYS and STUDY_KEYS[key].is_default_at_top


def top_level_defaults() -> dict[str, Any]:
    keys = (STUDY_KEYS | RUN_KEYS).items()
    return {name: key.default for name, key in keys if key.is_default_at_top or name in RUN_KEYS}


def game_defaults(name: str) -> dict[str, Any]:
    """Return a game's settings. Its seed is not one: each trial has its own."""
    return {
        key: default for key, default in defaults_of(game_builder(name)).items() if key != "seed"
    }


def game_takes(name: str, key: str) -> bool:
    return key in game_defaults(name) or (takes_any_setting(game_builder(name)) and key != "seed")


def not_for_kind(key: str, kind: str) -> NotApplicable:
    name = entry_name(key) or key
    meant = {
        "repeats": "pairs",
        "pairs": "repeats",
        "opponent": f"agents.NAME{key.removeprefix(name)}" if kind == "tournament" else "agent",
        "agents": "agent, or `plylab run tournament`",
    }
    kinds = " or ".join(STUDY_KEYS[name].kinds)
    return NotApplicable(
        f"{name} is not for a study of kind {kind}, but of kind {kinds}"
        + (f"; did you mean {meant[name]}?" if name in meant else "")
    )


def unknown_key(key: str) -> InputError:
    known = [
        *STUDY_KEYS,
        *RUN_KEYS,
        *("experiment", "studies", "hypotheses", "defaults"),
        *(f"game.{setting}" for name in GAMES for setting in ["name", *game_defaults(name)]),
        *(f"{side}.{name}" for side in SIDES for name in AGENT_KEYS),
        *(f"{side}.params.{name}" for side in SIDES for name in ("noise", "cost", "weight")),
    ]
    # `depth` is nearest to `agent.depth`, though they differ in most of their letters.
    same_end = [name for name in known if name.split(".")[-1] == key.split(".")[-1] != name]
    close = difflib.get_close_matches(
        key.lower(), same_end or known, 1, 0 if same_end else _LIKENESS
    )
    way_out = f"did you mean {close[0]}?" if close else "`plylab list` shows the keys"
    return InputError(f"unknown key {key}; {way_out}")
