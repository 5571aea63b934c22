"""The table of a config's keys, which drives reading, checking, writing back and `plylab list`.

An agent's keys are in `search/settings.py`, and a game's are the arguments of its builder.
"""

import difflib
from collections.abc import Mapping
from typing import NamedTuple

from analysis.row_types import Scalar
from analysis.runs.format import TRIAL_KINDS
from analysis.stats.sprt import Sprt
from analysis.wording import SIDES
from search import InputError
from search.catalog import GAMES, MAX_SEED, defaults_of, game_builder
from search.players.referee import MAX_TURNS
from search.settings import MAX_NODES, SETTINGS
from search.validation import Domain, flag, real_numbers, whole_numbers, words
from search.values import MAX_DEPTH, MAX_SCORE

MAX_CELLS, MAX_TRIALS = 100_000, 10**8
MAX_CANDIDATES, MAX_TUNING_PAIRS = 5000, 100_000
MAX_WORKERS = 100_000
#: An algorithm that only `plylab play` has.
HUMAN = "human"
#: Each says where trials start, and a study has one of them.
STARTS = ("position", "positions", "opening_plies")
AGENT_KEYS = tuple(SETTINGS)

#: The kinds of study.
KINDS = tuple(TRIAL_KINDS)
_WITH_GAMES = ("match", "tournament", "tune")
_GRIDS, _TESTABLE = ("search", "match"), ("match", "tournament")


class ConfigKey(NamedTuple):
    """A key's entry in the table."""

    help: str  # all that `plylab list` and docs/keys.md say of it
    #: None for a key that holds more than plain values, and so has a reader of its own.
    domain: Domain | None = None
    default: Scalar | Mapping[str, Scalar] = None  # a mapping gives it for each kind of study
    kinds: tuple[str, ...] = KINDS
    #: It can differ from cell to cell, and is a column of the rows.
    is_axis: bool = False
    needs_start: str | None = None  # it acts only in a study that has this one of `STARTS`

    def default_in(self, kind: str = "search") -> Scalar:
        return self.default[kind] if isinstance(self.default, Mapping) else self.default

    def checked(self, name: str, value: object) -> Scalar:
        """Return the value to keep. A key with no default may be left unset."""
        assert self.domain, "a key without a domain needs a reader"
        if value is None and self.default is None:
            return None
        kept: object = self.domain.check(name, value)
        assert isinstance(kept, int | float | str | None)
        return kept


def _or_null(domain: Domain) -> Domain:
    return Domain(
        domain.type, lambda key, value: None if value is None else domain.check(key, value)
    )


_TEXT = Domain("text", lambda key, value: None if value is None else str(value))
_SWITCH = Domain("bool", lambda key, value: value is not None and flag(key, value))
_ELO, _ERROR_RATE = real_numbers(-1000, 1000), real_numbers(1e-9, 0.4)

#: A study's keys. The order of its axes here is the order of its cells.
STUDY_KEYS = {
    "game": ConfigKey(
        "A game, a preset, its YAML file or FILE.py:Class; game.* are its keys", default="tictactoe"
    ),
    "agent": ConfigKey(
        "A preset or its YAML file; agent.* are its keys. A tournament's entries start from it"
    ),
    "opponent": ConfigKey("The other side, given as an agent is", kinds=("match", "tune")),
    "agents": ConfigKey(
        "The entries by name, or a pattern of files. One with an axis enters once for each value",
        kinds=("tournament",),
    ),
    "gauntlet": ConfigKey(
        "The entries that play all the others, in place of a round robin", kinds=("tournament",)
    ),
    "baseline": ConfigKey(
        "The entry whose Elo is 0; by default, the mean is", kinds=("tournament",)
    ),
    "position": ConfigKey(
        "Where every trial starts. A study has one of position, positions and opening_plies",
        _TEXT,
        is_axis=True,
    ),
    "positions": ConfigKey("A file of positions to start from", _TEXT, is_axis=True),
    "positions_column": ConfigKey(
        "The file's column of positions: a number from 1, a header, or all for the whole line",
        _TEXT,
        needs_start="positions",
    ),
    "opening_plies": ConfigKey(
        "Start after this many random moves. The openings are distinct, and none ends the game",
        whole_numbers(0, MAX_DEPTH),
        # Two plies give most games too few openings for a tuning to keep some fresh.
        {"search": 0, "match": 2, "tournament": 2, "tune": 4},
        is_axis=True,
    ),
    "repeats": ConfigKey(
        "Searches in each cell, or of each position in a file",
        whole_numbers(1, MAX_TRIALS),
        1,
        ("search",),
    ),
    "pairs": ConfigKey(
        "Pairs of games for each cell or candidate; under sprt, the most. Each takes the next "
        "opening, and if those run out they are used again",
        whole_numbers(1, MAX_TRIALS),
        100,
        _WITH_GAMES,
    ),
    "seed": ConfigKey(
        "The root of all random trees, openings and choices",
        whole_numbers(0, MAX_SEED),
        0,
        is_axis=True,
    ),
    "judge": ConfigKey(
        "Compare each move with perfect play, to find mistakes", _SWITCH, False, is_axis=True
    ),
    "shuffle_positions": ConfigKey(
        "Take the file's openings in an order drawn by the seed, and not from the top",
        _SWITCH,
        False,
        _WITH_GAMES,
        is_axis=True,
        needs_start="positions",
    ),
    "guard.nodes": ConfigKey(
        "Stop a search that has no node or time limit after this many nodes. It is recorded as "
        "cut short, and its game is void",
        _or_null(whole_numbers(1, MAX_NODES)),
        10**9,
        is_axis=True,
    ),
    "opening_balance": ConfigKey(
        "Keep only the random openings in which neither side leads by more than this, by a search "
        "to depth 4 with 8 plies of quiescence and the game's default evaluator",
        real_numbers(0, MAX_SCORE),
        is_axis=True,
        needs_start="opening_plies",
    ),
    "adjudicate.plies": ConfigKey(
        "Draw a game at this many plies, counting its opening",
        whole_numbers(1, MAX_TURNS),
        kinds=_WITH_GAMES,
        is_axis=True,
    ),
    "adjudicate.lead": ConfigKey(
        "Give the game to a side that the game's default evaluator has this far ahead for 6 plies "
        "in a row. In Go that counts komi",
        real_numbers(0, MAX_SCORE),
        kinds=_WITH_GAMES,
        is_axis=True,
    ),
    "on_fault": ConfigKey(
        "forfeit or void: what a crash, a timeout or an illegal move makes of a game. By default, "
        "forfeit if either side is a class or an engine, and else void",
        words(("forfeit", "void")),
        kinds=_WITH_GAMES,
        is_axis=True,
    ),
    "sprt": ConfigKey(
        "Stop each match once a sequential test is decided. Setting any sprt.* key does so too",
        default=False,
        kinds=_TESTABLE,
    ),
    "sprt.elo0": ConfigKey(
        "The agent's lead in logistic Elo if it is not stronger", _ELO, Sprt().elo0, _TESTABLE
    ),
    "sprt.elo1": ConfigKey(
        "The agent's lead in logistic Elo if it is stronger", _ELO, Sprt().elo1, _TESTABLE
    ),
    "sprt.alpha": ConfigKey(
        "The chance of deciding for elo1 when elo0 is true", _ERROR_RATE, Sprt().alpha, _TESTABLE
    ),
    "sprt.beta": ConfigKey(
        "The chance of deciding for elo0 when elo1 is true", _ERROR_RATE, Sprt().beta, _TESTABLE
    ),
    "candidates": ConfigKey(
        f"Agents to try, up to {MAX_CANDIDATES:,}. Allow about 40 for each key that is tuned",
        whole_numbers(1, MAX_CANDIDATES),
        100,
        ("tune",),
    ),
    "validation_pairs": ConfigKey(
        "Pairs that the winner plays on fresh openings, to measure its gain",
        whole_numbers(1, MAX_TUNING_PAIRS),
        1000,
        ("tune",),
    ),
    "zip": ConfigKey(
        "Keys that take their values in step, as [a, b], or [[a, b], [c, d]] for two groups",
        kinds=(*_GRIDS, "tournament"),
    ),
    "sample": ConfigKey(
        "Run only this many cells of the grid, drawn at random for each seed",
        whole_numbers(1, MAX_CELLS),
        kinds=_GRIDS,
    ),
    "claims": ConfigKey("The claims that may use the study's rows; by default, all"),
    "plot": ConfigKey(
        "The figure's x, y, hue, col, row, title, xlabel, ylabel and legend", kinds=_GRIDS
    ),
}
#: These axes are columns even at their defaults. Add none, or old trials would get new ids.
ALWAYS_COLUMNS = (*STARTS, "seed", "judge", "shuffle_positions", "guard.nodes")
#: At the top of a file these are defaults for the studies. Other keys there are overrides.
DEFAULTS_AT_TOP = ("seed", "guard.nodes")

#: The key for how long a plug-in may hang, and its default.
PATIENCE, HANG_SECONDS = "guard.hang_seconds", 60
#: These say where trials run, and change no row.
RESOURCE_KEYS = {
    "ray.workers": ConfigKey(
        "Workers on a private Ray, or the most to use of a cluster; 0 runs in this process. By "
        "default, up to one process for each core of the machine, container or SLURM job",
        whole_numbers(0, MAX_WORKERS),
    ),
    "ray.address": ConfigKey("HOST:PORT or auto joins a cluster", _TEXT),
    PATIENCE: ConfigKey(
        "Fail a trial, or any command, whose plug-in makes no progress for this long. It is also "
        "the longest wait for a move from a player that has no time limit",
        real_numbers(1, 10**7),
        HANG_SECONDS,
    ),
}
#: These are for the whole run.
RUN_KEYS = {
    "name": ConfigKey("The run's name; by default, the experiment's", _TEXT),
    "description": ConfigKey("A line for the report. A study may have one too", _TEXT, ""),
    "out": ConfigKey("The run folder; by default, runs/NAME-HASH, from the config's hash", _TEXT),
    "scale": ConfigKey(
        "Multiplies every study's repeats, pairs and validation_pairs, to no less than 1",
        real_numbers(1e-6, 10**6),
        1,
    ),
    "files": ConfigKey("Further files, folders or patterns that the plug-ins need"),
    **RESOURCE_KEYS,
}

#: Each gives the size of a cell's sample. It is no axis, but may follow one.
SAMPLE_KEYS = ("repeats", "pairs")
_RESERVED = ("kind", "studies", "plugins", "defaults", "hydra", "hypotheses")
#: The keys under these are not in the table.
_OPEN_SECTIONS = ("game", *SIDES, "agents", "plot")
#: A suggestion that shares less than this with what was typed is far-fetched.
_LIKENESS = 0.6


class NotApplicable(InputError):
    """The key is a real one, but this study has no use for it."""


def is_plylab_key(key: str) -> bool:
    """Say whether a key is plylab's. Any other is the user's, for references to name."""
    section = key.partition(".")[0]
    names = (*STUDY_KEYS, *RUN_KEYS, *_RESERVED)
    return any(name.partition(".")[0] == section for name in names)


def entry_name(key: str) -> str | None:
    """Return the name under which `STUDY_KEYS` has a key: `game` for `game.rows`."""
    section = key.partition(".")[0]
    return section if section in _OPEN_SECTIONS else str(key) if key in STUDY_KEYS else None


def checked_count(name: str, value: object) -> int:
    """Check the value of a study's key that takes whole numbers."""
    count = STUDY_KEYS[name].checked(name, value)
    assert isinstance(count, int)
    return count


def game_defaults(game: str) -> dict[str, object]:
    """Return a game's keys, with their defaults. Its seed is not one: each trial has its own."""
    defaults = defaults_of(game_builder(game))
    return {key: default for key, default in defaults.items() if key != "seed"}


def not_for_kind(key: str, kind: str) -> NotApplicable:
    """Return the refusal of a key that this kind of study lacks."""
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
    """Return the refusal of a misspelt key, with the nearest real one."""
    known = [
        *STUDY_KEYS,
        *RUN_KEYS,
        *("experiment", "studies", "hypotheses", "defaults"),
        *(f"game.{name}" for game in GAMES for name in ["name", *game_defaults(game)]),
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
