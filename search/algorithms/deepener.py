"""Run `deepening.py` over one kernel: compiled if that is, unless someone is watching."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.deepening import iterative_deepening
from search.algorithms.deepening_plan import Plan
from search.algorithms.driver import Answer
from search.jit.function_pointers import ADDRESSES, call_at, try_at
from search.jit.functions import compiled_as
from search.jit.kernels import compile_kernel
from search.jit.signatures import INTEGER, NOTHING, argument_types, is_allocated
from search.jit.stored_calls import store_arguments, store_state
from search.runtime.budget import DEPTH, INTERRUPTED, limit_reached, seconds_used, start_clock
from search.runtime.meter import LimitReached, Meter
from search.settings import Settings
from search.techniques.node_hooks import Aids, AnyAids
from search.techniques.workspace import own_workspace
from search.values import MAX_DEPTH, within_range


@compiled_as(
    lambda plan, meter, aids: try_at(plan.deepen_at, (plan, meter, aids), meter.is_stopped)
)
def _deepen_until_a_limit(plan: Plan, meter: Meter, aids: AnyAids) -> None:
    with contextlib.suppress(LimitReached):
        iterative_deepening(plan, meter, aids)


def run(plan: Plan, meter: Meter, aids: AnyAids) -> int:
    """Make a whole search, on the clock, and return why it stopped."""
    plan.depth, plan.value, plan.exact, plan.stop, plan.line_length = 0, 0.0, False, DEPTH, 0
    plan.guesses, plan.stable_depths = meter.guesses, 0
    start_clock(meter)
    _deepen_until_a_limit(plan, meter, aids)
    plan.seconds = seconds_used(meter)
    if meter.is_stopped[0]:
        plan.stop = limit_reached(meter)
    return int(plan.stop)


# fmt: off


def _enter(plan: Plan, meter: Meter, aids: Aids, arguments: Any, state: Any,
           window: Any, value: Any, runs: bool) -> None:
    """Store the kernel's arguments, and if it `runs`, search while they are sure to be alive."""
    store_arguments(plan.call, arguments, state, window, value)
    store_state(plan.call, state)
    if runs:
        call_at(plan.run_at, 0, (plan, meter, aids))

# fmt: on


@functools.cache
def compile_deepening() -> tuple[int, int]:
    """Return the addresses of `iterative_deepening` and `run`, which serve every kernel."""
    types = argument_types((Plan(), Meter(), Aids(own_workspace())))
    deepen = compile_kernel(iterative_deepening, NOTHING(*types))
    return ADDRESSES[deepen], ADDRESSES[compile_kernel(run, INTEGER(*types))]


class Deepener:
    def __init__(self, kernel: BoundKernel, agent: Settings, null_windows: bool) -> None:
        limit, self._kernel = agent.depth or MAX_DEPTH, kernel
        self.plan = Plan(
            first_depth=1 if agent.deepening else limit,
            depth_limit=limit,
            last_depth=min(limit + agent.extra_depth, MAX_DEPTH) if agent.deepening else limit,
            settle=agent.settle or 0,
            overtime=agent.overtime,
            aspiration=agent.aspiration if kernel.takes_window else 0,
            first_guess=within_range(agent.first_guess or 0.0),
            has_first_guess=agent.first_guess is not None,
            null_windows=null_windows,
            is_aided=isinstance(kernel.aids, Aids),
            in_integers=kernel.in_integers,
        )
        if not kernel.why_interpreted:
            self._compile()

    def _compile(self) -> None:
        kernel, plan = self._kernel, self.plan
        self._common = (plan, kernel.meter, Aids(own_workspace()))
        plan.deepen_at, plan.run_at = compile_deepening()
        plan.call.kernel = ADDRESSES[kernel.function]
        value = 0 if kernel.in_integers else 0.0
        self._models = ((value, value) if kernel.takes_window else (), value)
        types = argument_types(
            (*self._common, kernel.arguments, kernel.game.start, *self._models, True)
        )
        #: False if its arguments hold a plug-in's text or arrays, which last for one call only.
        self.can_be_stored = not any(map(is_allocated, types))
        # It runs none of a plug-in's code, so it depends on the layout of the types alone.
        self._enter = compile_kernel(
            _enter, types, fingerprint=kernel.name_on_disk(types), allocates=not self.can_be_stored
        )

    def store(self) -> None:
        """Let other compiled code run `plan`, on any state that it stores there."""
        kernel = self._kernel
        self._enter(*self._common, kernel.arguments, kernel.game.start, *self._models, False)

    def search(self, state: Any, on_depth: Callable[[Answer], None] | None) -> Answer:
        """With `on_depth`, Ctrl-C ends the search as a limit would."""
        kernel, plan = self._kernel, self.plan
        if not (kernel.why_interpreted or on_depth):
            self._enter(*self._common, kernel.arguments, state, *self._models, True)
            return self._answer()
        plan.search = functools.partial(kernel.search, state)
        plan.on_depth = (lambda: on_depth(self._answer())) if on_depth else None
        try:
            run(plan, kernel.meter, kernel.aids)
        except KeyboardInterrupt:
            if not on_depth:
                raise
            plan.stop, plan.seconds = INTERRUPTED, seconds_used(kernel.meter)
        return self._answer()

    def _answer(self) -> Answer:
        iterations: list[tuple[Any, ...]] = []
        plan, nodes, seconds = self.plan, 0, 0.0
        depth = plan.first_depth
        for step in plan.steps[depth : plan.depth + 1]:
            iterations.append(
                (depth, step.nodes - nodes, step.move, step.value, step.seconds - seconds, True)
            )
            depth, nodes, seconds = depth + 1, step.nodes, step.seconds
        if abandoned := self._kernel.meter.nodes - nodes:
            iterations.append((depth, abandoned, None, None, plan.seconds - seconds, False))
        value = plan.value if plan.depth else None
        line = plan.line[: plan.line_length]
        return Answer(line, value, plan.depth, plan.exact, plan.stop, plan.seconds, iterations)
