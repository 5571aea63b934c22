"""Bind a kernel to a game, an evaluator and its memory, and compile it if it can be."""

import contextlib
import math
from typing import Any, NamedTuple, TypeAlias

from search.algorithms.extra_turns import KernelFunction, Wrap, wraps_for
from search.algorithms.leaf_scoring import with_leaves_in_line
from search.game_types import Move, State
from search.games.contract import Evaluator, Game, Position, Rules, has_whole_scores
from search.jit.border import CompiledType, Signature
from search.jit.kernels import compile_kernel, recursing_through
from search.jit.signatures import FLOAT, INTEGER, argument_types, is_allocated
from search.jit.status import NotCompilable
from search.jit.structs import untouched
from search.jit.system import CLOCKS
from search.runtime.budget import ClockStop
from search.runtime.meter import AverageBounds, LimitReached, Meter, best_line, start_counting
from search.runtime.utility import PLY_PENALTIES
from search.settings import CHANCE_PRUNINGS, Settings
from search.techniques import transposition_table
from search.techniques.move_ordering import PREVIOUS, TABLE
from search.techniques.node_hooks import Aids, AnyAids, NoAids
from search.techniques.workspace import HISTORY_SLOTS, Techniques, own_workspace
from search.values import MAX_DEPTH, Value

#: What a kernel takes as its last argument. Only that kernel, compiled or not, knows its type.
Memory: TypeAlias = Any

#: How many searches or games have begun, and the meters of the last.
_latest: tuple[int, tuple[Meter, ...]] = (0, ())


def progress() -> tuple[int, ...]:
    """Return a value that changes for as long as any search is getting on."""
    return _latest[0], *(meter.nodes for meter in _latest[1])


def show_progress_of(*meters: Meter) -> None:
    """Have `progress` follow these meters, whose search or game is starting."""
    global _latest
    _latest = (_latest[0] + 1, meters)


class Kernel(NamedTuple):
    """A kernel is the function that searches, with the same source compiled or interpreted.

    Its arguments are `game, evaluator, aids, meter, state, ply, depth`; then `alpha, beta` if it
    `takes_window`; then its algorithm's own memory, if that has any.
    """

    function: KernelFunction
    takes_window: bool = False
    #: So many of the last plies become nested loops. Each costs half a second of compiling.
    unrolled_plies: int = 0
    #: True if it takes a window, and at its last depth only counts a node and gives `leaf_value`.
    has_plain_leaves: bool = False
    #: It works in floats, and its value is no proof.
    averages: bool = False


def _techniques_of(settings: Settings, ordering: int, game: Game) -> Techniques:
    # At the root, any other ordering would undo the shuffle that breaks ties.
    root_ordering = ordering & (PREVIOUS | TABLE) if settings.ties == "random" else ordering
    return Techniques(
        ordering=ordering,
        root_ordering=root_ordering,
        quiescence=settings.quiescence,
        table_size=transposition_table.reserve(own_workspace().table, settings.table_mb or 0),
        history_slots=min(game.move_numbers, HISTORY_SLOTS),
    )


class BoundKernel:
    """It runs passes of a kernel from the root. `why_interpreted` is None if it is compiled.

    `ordering` has the flags of the move ordering, and needs `aided`, as a table and quiescence do.
    Passing `why_interpreted` asks for the interpreter, which makes each call of the kernel through
    `wrap`, if that is given.
    """

    #: False if each search needs Python before or after it, and so cannot be in a compiled game.
    runs_alone = True

    def __init__(
        self,
        kernel: Kernel,
        game: Game,
        evaluator: Evaluator,
        settings: Settings,
        *,
        aided: bool,
        ordering: int,
        memory: Memory = None,
        why_interpreted: str | None = None,
        wrap: Wrap | None = None,
    ) -> None:
        self.game, self.memory, self._settings = game, memory, settings
        self.aids: AnyAids = Aids(own_workspace()) if aided else NoAids()
        self.techniques = _techniques_of(settings, ordering, game) if aided else Techniques()
        self.meter = Meter(
            ply_penalty=PLY_PENALTIES[settings.utility],
            clock=CLOCKS[settings.clock],
            averages=kernel.averages or game.has_chance,
            chance_pruning=CHANCE_PRUNINGS.index(settings.chance_pruning),
        )
        if game.has_chance and kernel.takes_window:
            self.meter.averages_by_ply = untouched(AverageBounds, MAX_DEPTH)
        self.takes_window = kernel.takes_window
        # A kernel with a memory of its own never calls itself.
        self._wraps = wraps_for(game, kernel.takes_window) if memory is None else ()
        self.in_integers = False
        self._arguments = (game.rules, evaluator, self.aids, self.meter)
        self._last_arguments = () if memory is None else (memory,)

        self.why_interpreted = why_interpreted or game.why_interpreted
        if not self.why_interpreted:
            try:
                self.function = self._compiled(kernel)
            except NotCompilable as reason:
                self.why_interpreted = str(reason)
        self.meter.compiled = not self.why_interpreted
        if self.why_interpreted:
            self.function = self._interpreted(kernel, wrap)
        # A first call is slow. The node limit is still zero, so this one ends at once.
        with contextlib.suppress(LimitReached):
            self.search(game.start, 1, 0, 1)

    def _interpreted(self, kernel: Kernel, outer_wrap: Wrap | None) -> KernelFunction:
        wraps = [*self._wraps, *filter(None, [outer_wrap])]

        def wrapped(function: KernelFunction) -> KernelFunction:
            for wrap in wraps:
                function = wrap(function)
            return function

        return recursing_through(kernel.function, wrapped)

    def _compiled(self, kernel: Kernel) -> KernelFunction:
        rules, evaluator, aids, meter = self._arguments
        # With aids, or in a heavy game, a node costs too much for its call to matter.
        is_light = isinstance(aids, NoAids) and rules.moves_are_cheap()
        unrolled = kernel.unrolled_plies if is_light else 0
        wraps = self._wraps
        if kernel.has_plain_leaves and isinstance(aids, Aids) and not wraps:
            wraps = (with_leaves_in_line,)
        rules, evaluator = self._compilable(rules, evaluator)
        before = argument_types((rules, evaluator, aids, meter, self.game.start, 0, 0))
        # The table gives its values the type of the window, and so floats if there is none.
        needs_floats = kernel.averages or (isinstance(aids, Aids) and not kernel.takes_window)
        is_whole = has_whole_scores(type(rules), type(evaluator)) and not needs_floats
        value = INTEGER if is_whole else FLOAT
        window = (value, value) if kernel.takes_window else ()
        types = value(*before, *window, *argument_types(self._last_arguments))
        function = self._machine_code(kernel.function, types, unrolled, wraps)
        self._arguments = (rules, evaluator, aids, meter)
        self.in_integers = types.return_type == INTEGER
        return function

    def _compilable(self, rules: Rules, evaluator: Evaluator) -> tuple[Rules, Evaluator]:
        """Return what stands for these two in compiled code."""
        return rules, evaluator

    def _machine_code(
        self, function: KernelFunction, signature: Signature, unrolled: int, wraps: tuple[Wrap, ...]
    ) -> KernelFunction:
        return compile_kernel(function, signature, unrolled=unrolled, wraps=wraps)

    def name_on_disk(self, types: tuple[CompiledType, ...]) -> str | None:
        """Name these types as any other process would, if their own names will not do."""
        return None

    def reset(self, root: Position, root_moves: list[Move], seed: int) -> None:
        """Forget every earlier search."""
        show_progress_of(self.meter)
        start_counting(self.meter)
        self.set_root_moves(root_moves)
        self.aids.start_search(self.techniques, seed)

    def forget(self) -> None:
        """Start a trial. Only a user's algorithm keeps anything from one search to the next."""

    def set_clock(self, seconds_allowed: float | None, replay: ClockStop | None) -> None:
        """Only a user's whole search reads the clock, and so must be told of it."""

    def told(self) -> dict[str, object]:
        """Return the fields of the last search's result that are not as a built-in search has."""
        return {}

    def move_to(self, game: Game) -> None:
        """Search another of a built-in game's seeded trees."""
        self.game, self._arguments = game, (game.rules, *self._arguments[1:])

    def set_root_moves(self, moves: list[Move]) -> None:
        self.meter.root_moves[: len(moves)] = moves

    @property
    def arguments(self) -> tuple[tuple[object, ...], tuple[object, ...]]:
        """Return those that come before the state, and those that come after the window."""
        return self._arguments, self._last_arguments

    @property
    def can_be_stored(self) -> bool:
        """Say no if its arguments hold a plug-in's text or arrays, which last for one call only."""
        return not any(map(is_allocated, argument_types((self.arguments, self.game.start))))

    def search(self, state: State, depth: int, alpha: Value, beta: Value) -> Value:
        """Make one pass from the root, and return its value."""
        meter = self.meter
        if meter.nodes:
            meter.next_poll = meter.nodes  # time has passed outside the kernel too
        window: tuple[Value, ...] = ()
        if self.takes_window:  # between integers, the wider window is the same one
            window = (math.floor(alpha), math.ceil(beta)) if self.in_integers else (alpha, beta)
        value = self.function(*self._arguments, state, 0, depth, *window, *self._last_arguments)
        meter.passes += 1
        return value + 0.0  # a float, and never -0.0

    @property
    def best_line(self) -> list[Move]:
        return best_line(self.meter)

    @property
    def root_best_move(self) -> Move:
        return self.aids.root_best_move()

    @property
    def path(self) -> list[Move]:
        """Return the moves to the node on which an aided search last worked."""
        space = own_workspace()
        return [frame.move for frame in space.frames[: space.ply]]
