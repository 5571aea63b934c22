"""A deepener runs `deepening.py` over one kernel: compiled if that is, unless someone watches."""

import functools
from collections.abc import Callable
from typing import Any

import numba

from search.algorithms import deepening
from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.deepening_plan import Plan
from search.algorithms.driver import Finding
from search.jit.function_pointers import ADDRESSES, call_at
from search.jit.kernels import argument_types, compile_kernel
from search.jit.stored_calls import store_arguments, store_state
from search.plugins.fingerprints import portable
from search.runtime.budget import INTERRUPTED, seconds_used
from search.settings import Settings
from search.techniques.node_hooks import Aids
from search.techniques.workspace import own_workspace
from search.values import MAX_DEPTH

# fmt: off


def _enter(plan: Plan, meter: Any, aids: Aids, arguments: Any, state: Any,
           window: Any, value: Any, runs: bool) -> None:
    """Store the kernel's arguments, and if it `runs`, search while they are sure to be alive."""
    store_arguments(plan.call, arguments, state, window, value)
    store_state(plan.call, state)
    if runs:
        call_at(plan.run_at, 0, (plan, meter, aids))

# fmt: on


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
            null_windows=null_windows,
            is_aided=isinstance(kernel.aids, Aids),
            in_integers=kernel.in_integers,
        )
        if not kernel.why_interpreted:
            self._compile()

    def _compile(self) -> None:
        kernel, plan = self._kernel, self.plan
        self._common = (plan, kernel.meter, Aids(own_workspace()))
        types = argument_types(self._common)
        plan.deepen_at = ADDRESSES[compile_kernel(deepening.deepen, numba.none(*types))]
        plan.run_at = ADDRESSES[compile_kernel(deepening.run, numba.int64(*types))]
        plan.call.kernel = ADDRESSES[kernel.function]
        value = 0 if kernel.in_integers else 0.0
        self._models = ((value, value) if kernel.takes_window else (), value)
        types = argument_types(
            (*self._common, kernel.arguments, kernel.game.start, *self._models, True)
        )
        #: False if its arguments hold a plug-in's text or arrays, which last for one call only.
        self.can_be_stored = not any(map(_is_allocated, types))
        # It runs none of a plug-in's code, so it depends on the layout of the types alone.
        self._enter = compile_kernel(
            _enter, types, fingerprint=portable(str(types)), allocates=not self.can_be_stored
        )

    def store(self) -> None:
        """Let other compiled code run `plan`, on any state that it stores there."""
        kernel = self._kernel
        self._enter(*self._common, kernel.arguments, kernel.game.start, *self._models, False)

    def search(self, state: Any, on_depth: Callable[[Finding], None] | None) -> Finding:
        """With `on_depth`, Ctrl-C ends the search as a limit would."""
        kernel, plan = self._kernel, self.plan
        if not (kernel.why_interpreted or on_depth):
            self._enter(*self._common, kernel.arguments, state, *self._models, True)
            return self._finding()
        plan.search = functools.partial(kernel.search, state)
        plan.on_depth = (lambda: on_depth(self._finding())) if on_depth else None
        try:
            deepening.run(plan, kernel.meter, kernel.aids)
        except KeyboardInterrupt:
            if not on_depth:
                raise
            plan.stop, plan.seconds = INTERRUPTED, seconds_used(kernel.meter)
        return self._finding()

    def _finding(self) -> Finding:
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
        return Finding(
            line, value, plan.depth, plan.exact, plan.stop, None, plan.seconds, iterations
        )


@functools.cache
def _is_allocated(kind: Any) -> bool:
    return bool(numba.core.datamodel.default_manager[kind].contains_nrt_meminfo())
