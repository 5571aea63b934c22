"""A kernel bound to a game, an evaluator and its memory: compiled if it can be."""

import contextlib
import ctypes
import math
from collections.abc import Callable
from typing import Any

import numba

from search.algorithms.extra_turns import Kernel, Wrap, with_irregular_turns
from search.algorithms.leaf_scoring import in_integers
from search.games.contract import Evaluator, Game, Position
from search.jit.kernels import argument_types, compile_kernel, recursing_through
from search.plugins.compilable_copies import NotCompilable
from search.plugins.compiling import compile_with_plugins, is_plugged_in
from search.runtime.meter import COUNTERS, LimitReached, Meter, best_line, end_line
from search.settings import CLOCKS, PLY_PENALTIES, Settings
from search.techniques import transposition_table as table
from search.techniques.move_ordering import PREVIOUS, TABLE, flags_of, forget
from search.techniques.node_hooks import Aids, AnyAids, NoAids
from search.techniques.workspace import own_workspace

#: Each ply costs half a second of compiling. PVS calls itself twice, so its code would double.
_UNROLLED_PLIES = {"alphabeta": 4, "minimax": 3, "pvs": 1}
_COUNTS_BYTES = getattr(Meter, COUNTERS[-1]).offset + 8  # the meter's counts come first


_latest: tuple[int, Meter] = (0, Meter())  # how many searches have begun, and the last one's meter


def progress() -> tuple[int, int]:
    """Changes for as long as any search is getting on."""
    return _latest[0], _latest[1].nodes


def _interpreted(algorithm: Kernel, wraps: list[Wrap | None]) -> Kernel:
    def wrapped(kernel: Kernel) -> Kernel:
        for wrap in filter(None, wraps):
            kernel = wrap(kernel)
        return kernel

    return recursing_through(algorithm, wrapped) if any(wraps) else algorithm


class Engine:
    """`why_interpreted` is None if it is compiled. Passing a reason asks for the interpreter.

    The interpreter makes each call of the algorithm through `wrap(algorithm)`, if that is given.
    """

    def __init__(
        self,
        algorithm: Callable[..., float],
        game: Game,
        evaluator: Evaluator,
        settings: Settings,
        *,
        aided: bool,
        extra: Any = None,
        why_interpreted: str | None = None,
        wrap: Wrap | None = None,
    ) -> None:
        self.game, self._settings, self._extra = game, settings, extra
        self._space = own_workspace() if aided else None
        self._table_size = table.reserve(settings.table_mb or 0)
        self._ordering = flags_of(str(settings.ordering), game, settings.algorithm == "solve")
        self.meter = Meter(
            ply_penalty=PLY_PENALTIES[settings.utility], clock=CLOCKS[settings.clock]
        )
        aids: AnyAids = Aids(self._space) if self._space else NoAids()
        self._takes_window = "alpha" in algorithm.__annotations__
        self._in_integers = False
        self._state_type = None
        self._arguments = (game.rules, evaluator, aids, self.meter)

        self.why_interpreted = why_interpreted or getattr(game.rules, "why_interpreted", None)
        if not self.why_interpreted:
            try:
                self._compile(algorithm)
            except NotCompilable as reason:
                self.why_interpreted = str(reason)
        self.meter.compiled = not self.why_interpreted
        if self.why_interpreted:
            irregular = hasattr(game.rules, "why_interpreted") and extra is None
            self._kernel = _interpreted(
                algorithm, [with_irregular_turns if irregular else None, wrap]
            )
        # A first call is slow. The node limit is still zero, so this one ends at once.
        with contextlib.suppress(LimitReached):
            self.search(game.start, 1, 0, 1)

    def _compile(self, algorithm: Callable[..., float]) -> None:
        rules, evaluator, aids, meter = self._arguments

        def signature(rules: Any, evaluator: Any) -> Any:
            extra = () if self._extra is None else (self._extra,)
            types = argument_types((rules, evaluator, aids, meter, self.game.start, 0, 0, *extra))
            value = numba.int64 if in_integers(type(rules), type(evaluator)) else numba.float64
            return value(*types[:7], *[value] * (2 * self._takes_window), *types[7:])

        # With aids a node costs too much for its call to matter.
        unrolled = _UNROLLED_PLIES.get(algorithm.__name__, 0) * isinstance(aids, NoAids)
        if is_plugged_in(rules) or is_plugged_in(evaluator):
            self._kernel, rules, evaluator = compile_with_plugins(
                algorithm, self.game, evaluator, signature, unrolled
            )
            types = signature(rules, evaluator)
        else:
            types = signature(rules, evaluator)
            self._kernel = compile_kernel(algorithm, types, unrolled=unrolled)
        self._arguments = (rules, evaluator, aids, meter)
        self._state_type = types.args[4] if is_plugged_in(self.game.rules) else None
        self._in_integers = types.return_type == numba.int64

    def reset(self, root: Position, root_moves: list[int], seed: int) -> None:
        """Forget every earlier search."""
        if self._state_type is not None and numba.typeof(root.state) != self._state_type:
            raise TypeError("the state has changed its shape")  # the kernel would misread it
        global _latest
        meter = self.meter
        _latest = (_latest[0] + 1, meter)
        ctypes.memset(meter.address, 0, _COUNTS_BYTES)
        ctypes.memset(meter.nodes_by_ply, 0, ctypes.sizeof(meter.nodes_by_ply))
        meter.bulk_depth = 0
        end_line(meter, 0)
        meter.poll_interval = meter.next_poll = 1  # the root is always visited
        self.set_root_moves(root_moves)
        if space := self._space:
            space.ordering = space.root_ordering = self._ordering
            if self._settings.ties == "random":  # any other ordering would undo the shuffle
                space.root_ordering &= PREVIOUS | TABLE
            space.quiescence, space.chance, space.ply = self._settings.quiescence, seed, 0
            table.start_empty(space.table, self._table_size)
            forget(space)

    def set_root_moves(self, moves: list[int]) -> None:
        self.meter.root_moves[: len(moves)] = moves

    def follow(self, line: list[int]) -> None:
        """Tell `previous` ordering the best line so far."""
        if space := self._space:
            space.previous_line[: len(line)], space.previous_length = line, len(line)

    def search(self, state: Any, depth: int, alpha: float, beta: float) -> float:
        """One pass from the root."""
        meter = self.meter
        if meter.nodes:
            meter.next_poll = meter.nodes  # time has passed outside the kernel too
        last: tuple[Any, ...] = () if self._extra is None else (self._extra,)
        if self._takes_window:  # between integers, the wider window is the same one
            last = (math.floor(alpha), math.ceil(beta)) if self._in_integers else (alpha, beta)
        value = self._kernel(*self._arguments, state, 0, depth, *last)
        meter.passes += 1
        return value + 0.0  # a float, and never -0.0

    @property
    def best_line(self) -> list[int]:
        return best_line(self.meter)

    @property
    def root_best_move(self) -> int:
        return int(own_workspace().frames[0].best_move)

    @property
    def path(self) -> list[int]:
        """The moves to the node on which an aided search last worked."""
        space = own_workspace()
        return [frame.move for frame in space.frames[: space.ply]]
