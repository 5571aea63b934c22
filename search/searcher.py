"""An agent at one game: iterative deepening around a fixed-depth kernel."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numba

from search.algorithms import alphabeta, minimax
from search.catalog import make_evaluator
from search.checks import InputError
from search.games.contract import Evaluator, Game, Position
from search.hashing import derive_seed, scramble
from search.jit.kernels import compile_kernel
from search.jit.structs import MemoryType
from search.jit.system import CPU_CLOCK, WALL_CLOCK, now_ns
from search.leaves import leaf_value
from search.meter import NO_LIMIT, LimitReached, Meter
from search.result import Iteration, SearchResult
from search.values import INFINITY, MAX_DEPTH, MAX_SCORE, WIN

if TYPE_CHECKING:
    from search.agent import Agent

#: Each algorithm's kernel, and the window that it takes at the root.
KERNELS: dict[str, tuple[Callable[..., float], tuple[int, ...]]] = {
    "alphabeta": (alphabeta, (-INFINITY, INFINITY)),
    "minimax": (minimax, ()),
}
ALGORITHMS = (*KERNELS, "random")
CLOCKS = {"cpu": CPU_CLOCK, "wall": WALL_CLOCK}
PLY_PENALTIES = {"distance": 1, "flat": 0}

# Nodes between looks at the clock: a few microseconds' worth either way.
_COMPILED_POLL_INTERVAL, _INTERPRETED_POLL_INTERVAL = 256, 4


def has_budget(agent: Agent) -> bool:
    return agent.nodes is not None or agent.time_ms is not None


def deepens(agent: Agent) -> bool:
    return has_budget(agent) if agent.deepening is None else bool(agent.deepening)


def check_search_ends(agent: Agent, game: Game) -> None:
    if game.ends or agent.algorithm == "random" or agent.depth is not None:
        return
    if not (has_budget(agent) and deepens(agent)):
        limits = "agent.depth" if has_budget(agent) else "agent.depth, agent.nodes or agent.time_ms"
        raise InputError(f"{game.name} has no end without game.height; set that, or {limits}")


class Searcher:
    """Does the set-up once, off the clock, for any number of searches, one at a time.

    `guard` stops a search that has no node or time limit of its own.
    """

    def __init__(
        self, agent: Agent, game: Game, *, guard: int | None = None, compiled: bool = True
    ) -> None:
        check_search_ends(agent, game)
        self.agent, self.game = agent, game
        self._evaluator = make_evaluator(game, agent.evaluator, agent.params)
        self._meter = Meter(
            ply_penalty=PLY_PENALTIES[agent.utility],
            compiled=compiled,
            clock=CLOCKS[agent.clock],
            poll_interval=_COMPILED_POLL_INTERVAL if compiled else _INTERPRETED_POLL_INTERVAL,
        )
        self._plies_seen = 0
        if agent.algorithm in KERNELS:
            self._kernel, self._window = KERNELS[agent.algorithm]
            if compiled:
                signature = _signature(game, self._evaluator, len(self._window))
                self._kernel = compile_kernel(self._kernel, signature)
                # A first call is slow. The node limit is still zero, so this one ends at once.
                with contextlib.suppress(LimitReached):
                    self._search_to(1, game.start)
        self._meter.node_limit = (agent.nodes if has_budget(agent) else guard) or NO_LIMIT

    def search(self, root: Position, seed: int = 0) -> SearchResult:
        moves = self.game.legal_moves(root)
        if self.agent.ties == "random" or self.agent.algorithm == "random":
            key = derive_seed(seed, root.moves)
            moves.sort(key=lambda move: scramble(key + move))
        if not moves or self.agent.algorithm == "random":
            return self._without_search(root, moves)

        meter, started = self._meter, self._start(moves)
        iterations: list[Iteration] = []
        value, depth, line, exact = None, 0, moves[:1], False
        for iteration in self._deepen(root.state, started):
            iterations.append(iteration)
            if iteration.completed:
                value, depth = iteration.value, iteration.depth
                line, exact = meter.lines[0][: meter.line_length[0]], not meter.reached_horizon
        seconds = (now_ns(meter.clock) - started) / 1e9

        by_ply = [nodes for nodes in meter.nodes_by_ply[: self._plies_seen + 1] if nodes]
        if exact and not deepens(self.agent):
            depth = len(by_ply) - 1  # the game ended before the depth limit did
        outcome, plies_to_end = self._proof(value, exact)
        pv = [self.game.notation.name(move) for move in line]
        return SearchResult(
            move=pv[0],
            value=value,
            outcome=outcome,
            plies_to_end=plies_to_end,
            depth=depth,
            nodes=meter.nodes,
            leaves=meter.nodes - meter.expanded,
            nodes_by_ply=by_ply,
            pv=pv if depth else [],
            seconds=seconds,
            stop="proven" if outcome else "exhausted" if exact else self._limit_reached(depth),
            iterations=[*iterations[:-1], iterations[-1]._replace(depth=depth)]
            if exact
            else iterations,
        )

    def _start(self, root_moves: list[int]) -> int:
        """Reset the meter and start the clock."""
        meter = self._meter
        meter.root_moves[: len(root_moves)] = root_moves
        meter.nodes_by_ply[: self._plies_seen + 1] = [0] * (self._plies_seen + 1)
        meter.nodes = meter.expanded = meter.bulk_depth = 0
        meter.next_signal_check = meter.next_poll = 1  # the root is always visited
        time_ms = self.agent.time_ms
        allowed = NO_LIMIT if time_ms is None else round(time_ms * 1e6)
        meter.wall_deadline = now_ns(WALL_CLOCK) + allowed
        started = now_ns(meter.clock)
        meter.deadline = started + allowed
        return started

    def _deepen(self, state: Any, clock_time: int) -> Iterator[Iteration]:
        """Search to depth 1, 2, ..., until a limit is reached or more depth can change nothing."""
        meter, last_depth = self._meter, self.agent.depth or MAX_DEPTH
        for depth in range(1 if deepens(self.agent) else last_depth, last_depth + 1):
            nodes_before, began = meter.nodes, clock_time
            self._plies_seen = depth
            meter.reached_horizon = False
            meter.next_poll = max(meter.nodes, 1)  # time has passed outside the kernel too
            try:
                value: float | None = self._search_to(depth, state)
            except LimitReached:
                value = None
            clock_time = now_ns(meter.clock)
            if nodes := meter.nodes - nodes_before:
                move = None if value is None else self.game.notation.name(meter.lines[0][0])
                seconds = (clock_time - began) / 1e9
                yield Iteration(depth, nodes, move, value, seconds, value is not None)
            if value is None or abs(value) > MAX_SCORE or not meter.reached_horizon:
                return

    def _search_to(self, depth: int, state: Any) -> float:
        rules, meter = self.game.rules, self._meter
        value = self._kernel(rules, self._evaluator, meter, state, 0, depth, *self._window)
        return value + 0.0  # a float, and never -0.0

    def _proof(self, value: float | None, exact: bool) -> tuple[str | None, int | None]:
        """The outcome that `value` proves, and in how many plies."""
        if value is not None and abs(value) > MAX_SCORE:
            distance = round(WIN - abs(value)) if self._meter.ply_penalty else None
            return "win" if value > 0 else "loss", distance
        return "draw" if exact and self.game.has_winner else None, None

    def _limit_reached(self, depth: int) -> str:
        if depth == (self.agent.depth or MAX_DEPTH):
            return "depth"
        if self._meter.nodes < self._meter.node_limit:
            return "time"
        return "nodes" if has_budget(self.agent) else "guard"

    def _without_search(self, root: Position, moves: list[int]) -> SearchResult:
        """A finished game's result, or the random player's move."""
        value, finished = None, not moves
        if finished:
            value = 0.0 + leaf_value(self.game.rules, self._evaluator, self._meter, root.state, 0)
        outcome, plies_to_end = self._proof(value, exact=finished)
        return SearchResult(
            move=None if finished else self.game.notation.name(moves[0]),
            value=value,
            outcome=outcome,
            plies_to_end=plies_to_end,
            depth=0,
            nodes=1,
            leaves=int(finished),
            nodes_by_ply=[1],
            pv=[],
            seconds=0.0,
            stop="proven" if outcome else "exhausted" if finished else "depth",
            iterations=[],
        )


def _signature(game: Game, evaluator: Evaluator, window_size: int) -> Any:
    """The kernel's types. It works in integers unless a leaf can be a float."""
    rules_type, evaluator_type, state_type = map(numba.typeof, (game.rules, evaluator, game.start))
    leaves = {leaf.__annotations__["return"] for leaf in (evaluator.score, game.rules.final_value)}
    value = numba.int64 if leaves == {int} else numba.float64
    ply = depth = numba.int64
    return value(
        rules_type,
        evaluator_type,
        MemoryType(Meter),
        state_type,
        ply,
        depth,
        *[value] * window_size,
    )
