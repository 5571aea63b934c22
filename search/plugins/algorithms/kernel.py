"""Bind a user's algorithm to a game, and compile it if that changes nothing it does."""

import dataclasses
import functools
import math
from collections.abc import Hashable
from typing import Unpack

import numpy as np

from search.algorithms.bound_kernel import BoundKernel, Kernel
from search.algorithms.driver import Answer, Root
from search.algorithms.extra_turns import KernelFunction, Wrap, wraps_for
from search.algorithms.registry import OWN_ALGORITHM, WHOLE_SEARCH, Algorithm, with_flat_utility
from search.game_types import State
from search.games.contract import Evaluator, Game, Position
from search.jit.function_pointers import ADDRESSES
from search.jit.signatures import FLOAT, argument_types
from search.jit.status import NotCompilable
from search.plugins.algorithms.compiling import Quiescence, compiled_or_reason
from search.plugins.algorithms.definition import Definition
from search.plugins.algorithms.design import Design, design_of
from search.plugins.algorithms.interpreting import Interpreted
from search.plugins.algorithms.ledger import CLOCK_STEPS, Ledger
from search.plugins.algorithms.limits import is_idle
from search.plugins.algorithms.sampling import SampleSearches
from search.plugins.algorithms.shapes import shapes_or_reason
from search.plugins.algorithms.showing import Showing
from search.plugins.compiling import PluginKernel, checked_copies
from search.plugins.jit.copies import frozen, is_typed
from search.plugins.self_checking import Binding, SelfCheckingKernel
from search.plugins.tallies import PREFIX, tallies_of
from search.runtime.budget import EXHAUSTED, RETURNED, ClockStop
from search.runtime.meter import LimitReached
from search.settings import Settings
from search.techniques.transposition_table import NO_MOVE
from search.values import INFINITY

_SAMPLE_DEPTH = 12
_LOOKS_A_STEP = 10  # of the made-up clock of a sample, which both kernels must read alike
#: What sampling has found, by the algorithm, its options and the game.
_return_moves: dict[Hashable, bool] = {}
_with_plain_leaves: set[Hashable] = set()


@functools.lru_cache(maxsize=256)
def algorithm_from(definition: Definition) -> Algorithm:
    """Return the entry that a user's algorithm would have in the registry."""

    def adapt(agent: Settings, game: Game) -> Settings:
        is_followed = not isinstance(shapes_or_reason(definition, game.extra_turns), str)
        return agent if is_followed else with_flat_utility(agent, game)

    bind = functools.partial(AlgorithmKernel, definition)
    if definition.is_whole:
        return dataclasses.replace(WHOLE_SEARCH, bind=bind, adapt=adapt, drive=_drive)
    return dataclasses.replace(OWN_ALGORITHM, bind=bind, adapt=adapt)


def _design(definition: Definition, agent: Settings, game: Game, evaluator: Evaluator) -> Design:
    samples = SampleSearches(definition, game, evaluator, agent.options)
    setup = (definition, game.name, repr([agent.options, {**game.settings, "seed": 0}]))
    if setup not in _return_moves:
        _return_moves[setup] = not definition.is_whole and samples.returns_move()
    design = design_of(definition, agent, game, _return_moves[setup])
    if design.has_quiescence and setup not in _with_plain_leaves:
        samples.check_leaves(design, agent.quiescence)
        _with_plain_leaves.add(setup)
    return design


class AlgorithmKernel(SelfCheckingKernel):
    """`kernel` is the built-in search, which answers for quiescence."""

    def __init__(
        self,
        definition: Definition,
        kernel: Kernel,
        game: Game,
        evaluator: Evaluator,
        settings: Settings,
        **how: Unpack[Binding],
    ) -> None:
        self._design = design = _design(definition, settings, game, evaluator)
        self._ordering = how["ordering"]
        self.ledger = Ledger(
            is_whole=definition.is_whole,
            is_shuffled=settings.ties == "random" and not definition.is_whole,
            is_static=settings.ordering != "none",
            turns_values=bool(design.shapes),
        )
        self._tallies = tallies_of(definition.plugin, True)
        self.runs_alone = not (self._tallies or definition.uses("random"))
        self._options = {name: settings.options[name] for name in sorted(settings.options)}
        self._arrays: list[tuple[np.ndarray, np.ndarray]] = []  # each in use, and as it starts
        limits = (settings.depth, settings.nodes, settings.playouts, settings.increment_ms or 0.0)
        options = frozen(list(self._options.values()))
        memory = (self.ledger, options, limits if definition.is_whole else ())
        how |= {"aided": design.is_aided, "memory": memory}
        super().__init__(kernel, game, evaluator, settings, **how)
        self.forget()

    @property
    def label(self) -> str:
        return self._design.definition.label

    def forget(self) -> None:
        for array, at_first in self._arrays:
            np.copyto(array, at_first)

    def reset(self, root: Position, root_moves: list[int], seed: int) -> None:
        super().reset(root, root_moves, seed)
        ledger = self.ledger
        ledger.chance, ledger.seed, ledger.root_move = seed, seed % 2**32, NO_MOVE
        ledger.has_our_wins = ledger.has_own_wins = False
        ledger.tallies[: len(self._tallies)] = [0] * len(self._tallies)

    def set_clock(self, seconds_allowed: float | None, replay: ClockStop | None) -> None:
        if not (ledger := self.ledger).is_whole:
            return
        seconds, marks = replay[1:] if replay else (seconds_allowed, ())
        ledger.ms_allowed, ledger.reported_value = 1e3 * (seconds or math.inf), math.nan
        ledger.looks = ledger.idle_looks = ledger.nodes_at_look = ledger.steps_gone = 0
        ledger.clock_marks[:] = [*marks, *[0] * CLOCK_STEPS][:CLOCK_STEPS]

    def told(self) -> dict[str, object]:
        names = [PREFIX + name for name in self._tallies]
        told: dict[str, object] = dict(zip(names, self.ledger.tallies, strict=False))
        if self.ledger.has_own_wins or not self.ledger.has_our_wins:
            told["plies_to_end"] = None
        return told if self._design.shapes else told | {"nodes_by_ply": []}

    def _built_in(
        self, kernel: Kernel, why_interpreted: str | None, wrap: Wrap | None
    ) -> BoundKernel:
        first = (kernel, self.game, self._evaluator, self._settings)
        return PluginKernel(
            *first, aided=True, ordering=self._ordering, why_interpreted=why_interpreted, wrap=wrap
        )

    def _interpreted(self, kernel: Kernel, outer_wrap: Wrap | None) -> KernelFunction:
        quiescence = None
        if self._design.has_quiescence:
            quiescence = self._built_in(kernel, "to match", outer_wrap).function
        observer = Showing(outer_wrap) if outer_wrap else None
        return Interpreted(self._design, self.game, self._options, observer, quiescence)

    def _compiled(self, kernel: Kernel) -> KernelFunction:
        design, game = self._design, self.game
        if not is_typed(frozen(list(self._options.values()))):
            fault = "an option is not a 64-bit number or a word; give it one of those"
            raise NotCompilable(f"{self.label}: {fault}")
        arguments = (*checked_copies(game, self._evaluator), *self._arguments[2:])
        quiescence = Quiescence()
        if design.has_quiescence:
            if (built_in := self._built_in(kernel, None, None)).why_interpreted:
                raise NotCompilable(built_in.why_interpreted)
            self.meter.quiescence_at = ADDRESSES[built_in.function]
            quiescence = Quiescence(wraps_for(game, True), built_in.in_integers)
        types = argument_types((*arguments, game.start, 0, 0, 0.0, 0.0, self.memory))
        found = compiled_or_reason(design, tuple(self._options), quiescence, FLOAT(*types))
        if isinstance(found, str):
            raise NotCompilable(f"{self.label}: {found}")
        self._arrays = [(array.copy(), array) for array in found.arrays]
        self.ledger.arrays[: len(found.arrays)] = [in_use.ctypes.data for in_use, _ in self._arrays]
        self._arguments = arguments
        return found.kernel

    def _sample_search(self, state: State, answers: list[object]) -> None:
        ledger, agent = self.ledger, self._settings
        limit_ms = agent.time_ms or agent.game_time_ms
        marks = range(_LOOKS_A_STEP, _LOOKS_A_STEP * (CLOCK_STEPS + 1), _LOOKS_A_STEP)
        self.set_clock(None, ClockStop(0, limit_ms / 1e3, marks) if limit_ms else None)
        try:
            for depth in range(1, 2 if ledger.is_whole else _SAMPLE_DEPTH + 1):
                value = self.search(state, depth, -INFINITY, INFINITY)
                answers.append((value, self.meter.nodes, self.best_line[:1]))
        finally:
            answers.append((self.told(), ledger.root_move, repr(ledger.reported_value)))


def _drive(kernel: BoundKernel, agent: Settings, root: Root, found: Answer) -> None:
    """Run a whole search. If a limit stops it, its answer is what it has last reported."""
    assert isinstance(kernel, AlgorithmKernel)
    ledger = kernel.ledger
    try:
        kernel.search(root.state, 0, -INFINITY, INFINITY)
        found.stop = RETURNED
        if ledger.root_move == NO_MOVE:
            raise ValueError("it returned no move")
    except LimitReached:
        if not is_idle(ledger):
            raise
        found.stop = EXHAUSTED
    finally:
        if ledger.root_move != NO_MOVE:
            found.line, found.told["depth"] = [ledger.root_move], None
            if not math.isnan(value := ledger.reported_value):
                found.value = value + 0.0
        found.told["clock_marks"] = ledger.clock_marks[: ledger.steps_gone] or None
