"""An agent: an algorithm, its limits and its evaluator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from search.catalog import MAX_SEED
from search.checks import InputError, number, one_of, whole_number
from search.games.contract import Game
from search.result import SearchResult
from search.searcher import ALGORITHMS, CLOCKS, PLY_PENALTIES, Searcher
from search.values import MAX_DEPTH

MAX_NODES = 10**15
MIN_TIME_MS, MAX_TIME_MS = 0.001, 10**10


@dataclass(frozen=True, kw_only=True)
class Agent:
    """Settings for a search. The first limit reached ends it; with none, the game's end does."""

    algorithm: str = "alphabeta"
    depth: int | None = None
    nodes: int | None = None
    time_ms: float | None = None
    deepening: bool | None = None  # None: exactly when there is a node or time limit
    clock: str = "cpu"
    evaluator: str | None = None  # None: the game's default
    params: Mapping[str, Any] = field(default_factory=dict, hash=False)
    utility: str = "distance"
    ties: str = "first"

    def __post_init__(self) -> None:
        one_of("agent.algorithm", self.algorithm, ALGORITHMS, "algorithm")
        one_of("agent.clock", self.clock, CLOCKS, "clock")
        one_of("agent.utility", self.utility, PLY_PENALTIES, "utility")
        one_of("agent.ties", self.ties, ("first", "random"), "rule")
        if self.depth is not None:
            self._store("depth", whole_number("agent.depth", self.depth, 1, MAX_DEPTH))
        if self.nodes is not None:
            self._store("nodes", whole_number("agent.nodes", self.nodes, 1, MAX_NODES))
        if self.time_ms is not None:
            self._store("time_ms", number("agent.time_ms", self.time_ms, MIN_TIME_MS, MAX_TIME_MS))
        if self.deepening not in (None, True, False):
            raise InputError(f"agent.deepening={self.deepening!r} must be true or false")
        if not isinstance(self.params, Mapping):
            raise InputError(f"agent.params={self.params!r} must map names to values")
        self._store("params", dict(self.params))

    def _store(self, name: str, checked: object) -> None:
        object.__setattr__(self, name, checked)

    def search(self, game: Game, position: str = "", *, seed: int = 0) -> SearchResult:
        """Choose a move. `seed` drives random ties and the random player."""
        if not isinstance(game, Game):
            raise InputError(f"game={game!r} must come from make_game")
        seed = whole_number("seed", seed, 0, MAX_SEED)
        root = game.position(position)
        return Searcher(self, game).search(root, seed)
