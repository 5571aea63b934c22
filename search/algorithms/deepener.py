"""Run `deepening.py` over one kernel: compiled if that is, unless someone is watching."""

import contextlib
import functools
from collections.abc import Callable

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.deepening import iterative_deepening
from search.algorithms.deepening_options import stops_early
from search.algorithms.deepening_plan import Plan
from search.algorithms.driver import Answer, UnnamedIteration
from search.game_types import State
from search.jit.function_pointers import ADDRESSES, call_at, try_at
from search.jit.functions import compiled_as
from search.jit.kernels import compile_kernel
from search.jit.signatures import INTEGER, NOTHING, argument_types
from search.jit.stored_calls import store_arguments, store_state
from search.runtime.budget import (
    DEPTH,
    INTERRUPTED,
    SETTLED,
    limit_reached,
    seconds_used,
    start_clock,
)
from search.runtime.meter import LimitReached, Meter
from search.settings import Settings
from search.techniques.node_hooks import Aids, AnyAids
from search.techniques.workspace import own_workspace
from search.values import MAX_DEPTH, Value, within_range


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
    elif stops_early(plan):
        plan.stop = SETTLED
    return int(plan.stop)


# fmt: off


def _enter(plan: Plan, meter: Meter, aids: Aids, arguments: tuple[object, ...], state: State,
           window: tuple[Value, ...], value: Value, runs: bool) -> None:
    """Store the kernel's arguments, and if it `runs`, search while they are sure to be alive."""
    store_arguments(plan.call, arguments, state, window, value)
    store_state(plan.call, state)
    if runs:
        call_at(plan.run_at, 0, (plan, meter, aids))

# fmt: on


@functools.cache
def compile_deepening(loop: Callable[..., None] = iterative_deepening) -> tuple[int, int]:
    """Return the addresses of the loop and of `run`, which serve every kernel."""
    types = argument_types((Plan(), Meter(), Aids(own_workspace())))
    compiled = compile_kernel(loop, NOTHING(*types))
    return ADDRESSES[compiled], ADDRESSES[compile_kernel(run, INTEGER(*types))]


class StoredSearch:
    """It lets compiled code run a compiled kernel from the root, by the `loop` of its `plan`."""

    def __init__(
        self, kernel: BoundKernel, plan: Plan, loop: Callable[..., None] = iterative_deepening
    ) -> None:
        self._kernel, self.plan = kernel, plan
        self._common = (plan, kernel.meter, Aids(own_workspace()))
        plan.is_aided, plan.in_integers = isinstance(kernel.aids, Aids), kernel.in_integers
        plan.deepen_at, plan.run_at = compile_deepening(loop)
        plan.call.kernel = ADDRESSES[kernel.function]
        value = 0 if kernel.in_integers else 0.0
        self._models = ((value, value) if kernel.takes_window else (), value)
        types = argument_types(
            (*self._common, kernel.arguments, kernel.game.start, *self._models, True)
        )
        # It runs none of a plug-in's code, so it depends on the layout of the types alone.
        self._enter = compile_kernel(
            _enter,
            types,
            fingerprint=kernel.name_on_disk(types),
            allocates=not kernel.can_be_stored,
        )

    def store(self) -> None:
        """Let other compiled code run `plan`, on any state that it stores there."""
        kernel = self._kernel
        self._enter(*self._common, kernel.arguments, kernel.game.start, *self._models, False)

    def search(self, state: State) -> None:
        self._enter(*self._common, self._kernel.arguments, state, *self._models, True)


class Deepener:
    """It makes an agent's searches by iterative deepening, as its keys say."""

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
            is_selective=kernel.meter.is_selective,
            is_aided=isinstance(kernel.aids, Aids),
        )
        self.stored = None if kernel.why_interpreted else StoredSearch(kernel, self.plan)

    def search(self, state: State, on_depth: Callable[[Answer], None] | None) -> Answer:
        """With `on_depth`, Ctrl-C ends the search as a limit would."""
        kernel, plan = self._kernel, self.plan
        if self.stored and not on_depth:
            self.stored.search(state)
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
        iterations: list[UnnamedIteration] = []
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
