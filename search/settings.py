"""An agent's settings, checked."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, TypeVar

from search.games.contract import Game
from search.jit.system import CPU_CLOCK, WALL_CLOCK
from search.runtime.time_allocation import SCHEDULES
from search.techniques.move_ordering import canonical
from search.validation import InputError, number, one_of, whole_number
from search.values import MAX_DEPTH, MAX_SCORE

DEPTH_FIRST = ("alphabeta", "minimax", "pvs", "mtdf")
ALGORITHMS = (*DEPTH_FIRST, "solve", "mcts", "random")
CLOCKS = {"cpu": CPU_CLOCK, "wall": WALL_CLOCK}
PLY_PENALTIES = {"distance": 1, "flat": 0}

MAX_NODES = 10**15
MIN_TIME_MS, MAX_TIME_MS = 0.001, 10**9
MAX_TABLE_MB = 16_384
_DEFAULT_TABLE_MB = {"mtdf": 16.0, "solve": 64.0}

_CHOICES = {
    "algorithm": ALGORITHMS,
    "clock": CLOCKS,
    "utility": PLY_PENALTIES,
    "ties": ("first", "random"),
    "schedule": SCHEDULES,
}
_RANGES: dict[str, tuple[Any, float, float]] = {
    "depth": (whole_number, 1, MAX_DEPTH),
    "nodes": (whole_number, 1, MAX_NODES),
    "time_ms": (number, MIN_TIME_MS, MAX_TIME_MS),
    "game_time_ms": (number, MIN_TIME_MS, MAX_TIME_MS),
    "table_mb": (number, 0, MAX_TABLE_MB),
    "aspiration": (number, 0, MAX_SCORE),
    "quiescence": (whole_number, 0, MAX_DEPTH),
    "settle": (whole_number, 2, MAX_DEPTH),
    "extra_depth": (whole_number, 0, MAX_DEPTH),
    "overtime": (number, 1, 1000),
    "exploration": (number, 0, 1000),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    algorithm: str = "alphabeta"
    depth: int | None = None
    nodes: int | None = None
    time_ms: float | None = None
    deepening: bool | None = None  # None: exactly when there is a node or time limit
    clock: str = "cpu"
    evaluator: str | None = None  # None: the game's default
    params: Mapping[str, Any] = dataclasses.field(default_factory=dict, hash=False)
    utility: str = "distance"
    ties: str = "first"
    ordering: str | None = None  # None: `full` for solve, else `none`
    table_mb: float | None = None  # None: a table for mtdf and solve alone
    aspiration: float = 0.0
    quiescence: int = 0
    settle: int | None = None
    extra_depth: int = 0
    overtime: float = 1.0
    game_time_ms: float | None = None
    schedule: str = "even"
    exploration: float = math.sqrt(2)

    def __post_init__(self) -> None:
        for name, valid in _CHOICES.items():
            one_of(f"agent.{name}", getattr(self, name), valid, name)
        for name, (check, low, high) in _RANGES.items():
            if getattr(self, name) is not None or getattr(Settings, name) is not None:
                self._store(name, check(f"agent.{name}", getattr(self, name), low, high))
        if self.ordering is not None:
            self._store("ordering", canonical(self.ordering))
        if self.deepening not in (None, True, False):
            raise InputError(f"agent.deepening={self.deepening!r} must be true or false")
        if not isinstance(self.params, Mapping):
            raise InputError(f"agent.params={self.params!r} must map names to values")
        self._store("params", dict(self.params))
        self._check_combinations()

    def _store(self, name: str, checked: object) -> None:
        object.__setattr__(self, name, checked)

    def _check_combinations(self) -> None:
        if self.algorithm == "mcts" and not has_budget(self):
            raise InputError("agent.algorithm=mcts never ends; set agent.nodes or agent.time_ms")
        if self.algorithm in DEPTH_FIRST and self.deepening is None and not has_budget(self):
            for name in ("aspiration", "settle", "extra_depth", "overtime"):
                if getattr(self, name) != getattr(Settings, name):
                    raise InputError(f"agent.{name} works between depths; set agent.deepening=true")


AnySettings = TypeVar("AnySettings", bound=Settings)


def is_timed(settings: Settings) -> bool:
    return settings.time_ms is not None or settings.game_time_ms is not None


def has_budget(settings: Settings) -> bool:
    return settings.nodes is not None or is_timed(settings)


def resolved(settings: AnySettings, game: Game) -> AnySettings:
    """With the defaults that follow from other settings filled in, and checked against the game."""
    algorithm = settings.algorithm
    deepening = has_budget(settings) if settings.deepening is None else bool(settings.deepening)
    deepening &= algorithm in DEPTH_FIRST
    if not game.ends and algorithm != "random":
        if algorithm == "solve":
            raise InputError(f"{game.name} has no end to solve without game.height; set that")
        if settings.depth is None and not (has_budget(settings) and deepening):
            limits = "agent.depth" + ", agent.nodes or agent.time_ms" * (not has_budget(settings))
            raise InputError(f"{game.name} has no end without game.height; set that, or {limits}")
    table_mb = _DEFAULT_TABLE_MB.get(algorithm, 0.0)
    defaults: dict[str, Any] = {
        "deepening": deepening,
        "ordering": settings.ordering or ("full" if algorithm == "solve" else "none"),
        "table_mb": table_mb if settings.table_mb is None else settings.table_mb,
    }
    if all(getattr(settings, name) == value for name, value in defaults.items()):
        return settings
    return dataclasses.replace(settings, **defaults)
