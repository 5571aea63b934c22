"""The one table of an agent's keys gives each its type, its default and its check.

Config keys, the columns of a run and the defaults in its manifest all come from `SETTINGS`.
"""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias, TypeVar, cast

from search.jit.system import CLOCKS
from search.runtime.time_allocation import SCHEDULES
from search.runtime.utility import PLY_PENALTIES
from search.techniques.move_ordering import canonical
from search.validation import Domain, InputError, Key, number, real_numbers, whole_numbers, words
from search.values import MAX_DEPTH, MAX_SCORE

MAX_NODES = 10**15
MIN_TIME_MS, MAX_TIME_MS = 0.001, 10**9
MAX_TABLE_MB = 16_384
CHANCE_PRUNINGS = ("none", "star1", "star2")

KeyValue: TypeAlias = bool | int | float | str | None
Held = TypeVar("Held", bound=KeyValue)


def _checked_switch(key: str, value: object) -> object:
    if value not in (True, False):
        raise InputError(Key(key), f"={value!r} must be true or false")
    return value


def _checked_guess(key: str, value: object) -> float:
    if (word := str(value).lower().replace(".", "")) in ("inf", "+inf", "-inf"):  # YAML's is .inf
        return float(word)
    if not isinstance(value, int | float) or value != value:
        raise InputError(Key(key), f"={value!r} must be a number, inf or -inf")
    return number(key, value, -MAX_SCORE, MAX_SCORE)


_SWITCH = Domain("bool", _checked_switch)
#: A name is checked where it is looked up.
_NAME = Domain("text", lambda key, name: name)
_MILLISECONDS = real_numbers(MIN_TIME_MS, MAX_TIME_MS)


class Setting(NamedTuple):
    """What one key of an agent declares about itself."""

    help: str
    domain: Domain
    #: The textbook search has this value. None means that the key is unset.
    default: KeyValue
    #: It can change the value that a search to a given depth finds, and not just its cost.
    changes_value: bool = False
    #: It acts inside a node, through the hooks of `techniques/node_hooks.py`.
    needs_aids: bool = False
    #: It acts between the depths of iterative deepening.
    needs_deepening: bool = False
    #: It makes two searches of one board differ: with one of these words in its value, or if
    #: this is True, whenever it is set.
    chance: tuple[str, ...] | bool = False


def _setting(
    help: str,
    domain: Domain,
    default: Held | None = None,
    *,
    implied: bool = False,
    chance: tuple[str, ...] | bool = False,
    **traits: bool,
) -> Held:
    """Declare a key. An `implied` one is None until the others decide it, or it is given."""
    metadata = {"setting": Setting(help, domain, default, chance=chance, **traits)}
    return cast(Held, dataclasses.field(default=None if implied else default, metadata=metadata))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """The value of each of an agent's keys, checked."""

    algorithm: str = _setting(
        "The search, by name or as FILE.py:function", _NAME, "alphabeta", changes_value=True
    )
    depth: int | None = _setting(
        "Plies to look ahead", whole_numbers(1, MAX_DEPTH), changes_value=True
    )
    nodes: int | None = _setting(
        "Stop at this many nodes, counting the positions scored for ordering too",
        whole_numbers(1, MAX_NODES),
    )
    time_ms: float | None = _setting(
        "Stop after this many milliseconds", _MILLISECONDS, chance=True
    )
    deepening: bool | None = _setting(
        "Search to depth 1, 2, ... in turn; on if there is a node or time limit",
        _SWITCH,
        False,
        implied=True,
    )
    clock: str = _setting(
        "cpu is the thread's own time; wall is real time, and a player's default",
        words(CLOCKS),
        "cpu",
        implied=True,
    )
    evaluator: str | None = _setting(
        "The guess at a position's value; by default, the game's first", _NAME, changes_value=True
    )
    params: Mapping[str, object] = dataclasses.field(default_factory=dict, hash=False)
    utility: str = _setting(
        "distance prefers fast wins and slow losses; flat has all wins alike",
        words(PLY_PENALTIES),
        "distance",
        changes_value=True,
    )
    ties: str = _setting(
        "Take the first of equal moves, or a random one, as matches do by default",
        words(("first", "random")),
        "first",
        chance=("random",),
    )
    ordering: str | None = _setting(
        "Which moves to try first: none, full, or names joined by +",
        Domain("text", canonical),
        "none",
        implied=True,
        needs_aids=True,
        chance=("shuffled",),
    )
    table_mb: float | None = _setting(
        "The size of the transposition table",
        real_numbers(0, MAX_TABLE_MB),
        0.0,
        implied=True,
        needs_aids=True,
    )
    aspiration: float = _setting(
        "First search within this much of the last depth's value",
        real_numbers(0, MAX_SCORE),
        0.0,
        needs_deepening=True,
    )
    quiescence: int = _setting(
        "Search an unquiet leaf up to this many plies further",
        whole_numbers(0, MAX_DEPTH),
        0,
        changes_value=True,
        needs_aids=True,
    )
    settle: int | None = _setting(
        "Stop deepening once the best move has been the same for this many depths",
        whole_numbers(2, MAX_DEPTH),
        needs_deepening=True,
    )
    extra_depth: int = _setting(
        "Go up to this many plies past the depth, while the best move changes",
        whole_numbers(0, MAX_DEPTH),
        0,
        needs_deepening=True,
    )
    overtime: float = _setting(
        "Multiply the node and time limits by this, while the best move changes",
        real_numbers(1, 1000),
        1.0,
        needs_deepening=True,
    )
    game_time_ms: float | None = _setting("The time for the whole game", _MILLISECONDS, chance=True)
    schedule: str = _setting(
        "When a game's time is spent: even, early, middle or late", words(SCHEDULES), "even"
    )
    exploration: float = _setting(
        "The constant of exploration in MCTS",
        real_numbers(0, 1000),
        math.sqrt(2),
        changes_value=True,
    )
    increment_ms: float | None = _setting(
        "What each move adds to the game's time", real_numbers(0, MAX_TIME_MS)
    )
    margin_ms: float | None = _setting(
        "How late a move may come before it is a fault", real_numbers(0, MAX_TIME_MS)
    )
    player: str | None = _setting(
        "FILE.py:Class, uci:COMMAND or gtp:COMMAND moves in place of a search",
        _NAME,
        changes_value=True,
    )
    playouts: int | None = _setting(
        "Stop MCTS after this many playouts", whole_numbers(1, MAX_NODES), changes_value=True
    )
    policy: str | None = _setting(
        "FILE.py:function gives MCTS its priors; the evaluator then stands in for playouts",
        _NAME,
        changes_value=True,
    )
    proofs: bool = _setting(
        "MCTS backs up proven wins and losses", _SWITCH, False, changes_value=True
    )
    first_guess: float | None = _setting(
        "Where mtdf starts at each depth: inf makes it SSS*, and -inf DUAL*",
        Domain("float", _checked_guess),
    )
    chance_pruning: str = _setting(
        "How alpha-beta prunes where dice are rolled: none, star1 or star2",
        words(CHANCE_PRUNINGS),
        "none",
    )
    options: Mapping[str, object] = dataclasses.field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            value = getattr(self, name)
            if value is not getattr(Settings, name):
                object.__setattr__(self, name, setting.domain.check(f"agent.{name}", value))
        object.__setattr__(self, "clock", self.clock or ("wall" if self.player else "cpu"))
        for name in OPEN_SECTIONS:
            if not isinstance(section := getattr(self, name), Mapping):
                raise InputError(Key(f"agent.{name}"), f"={section!r} must map names to values")
            object.__setattr__(self, name, dict(section))


#: Each of these may name a plug-in.
PLUGIN_SETTINGS = ("evaluator", "algorithm", "player", "policy")
#: The keys under these are declared by an evaluator, and by an algorithm, a player or a policy.
OPEN_SECTIONS = ("params", "options")
SETTINGS: dict[str, Setting] = {
    field.name: field.metadata["setting"]
    for field in dataclasses.fields(Settings)
    if "setting" in field.metadata
}
#: The keys of the techniques, by where they act.
IN_A_NODE = tuple(name for name, setting in SETTINGS.items() if setting.needs_aids)
BETWEEN_DEPTHS = tuple(name for name, setting in SETTINGS.items() if setting.needs_deepening)


def in_use(settings: Settings, names: Iterable[str]) -> list[str]:
    """List those of these keys that are not at their default."""
    return [name for name in names if getattr(settings, name) not in (None, SETTINGS[name].default)]


def is_timed(settings: Settings) -> bool:
    """Say whether the agent has a time limit, for a move or for the game."""
    return settings.time_ms is not None or settings.game_time_ms is not None


def has_budget(settings: Settings) -> bool:
    """Say whether the agent has a node or time limit."""
    return settings.nodes is not None or is_timed(settings)
