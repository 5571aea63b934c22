"""Iterative deepening searches to depth 1, 2, ..., and keeps the last answer that it completed.

Like the algorithms, it runs compiled or as plain Python.
"""

import contextlib
from typing import Any

from search.algorithms.deepening_plan import Plan, tell_watcher
from search.algorithms.root_windows import aspiration, mtdf
from search.jit.function_pointers import try_at
from search.jit.functions import compiled_as
from search.runtime.budget import DEPTH, SETTLED, limit_reached, seconds_used, start_clock, stretch
from search.runtime.meter import LimitReached, Meter, copy_best_line
from search.techniques.node_hooks import AnyAids
from search.values import MAX_SCORE


def deepen(plan: Plan, meter: Meter, aids: AnyAids) -> None:
    """Search each depth in turn. An agent that does not deepen has only one."""
    steady = 0  # depths for which the best move has stood
    for depth in range(plan.first_depth, plan.last_depth + 1):
        guesses, earlier_move = meter.guesses, plan.line[0]
        if plan.null_windows:
            value = mtdf(plan, meter, aids, depth)
        else:
            value = aspiration(plan, meter, depth)
        plan.line_length = copy_best_line(meter, plan.line)
        step = plan.steps[depth]
        step.seconds, step.nodes = seconds_used(meter), meter.nodes
        step.move, step.value = plan.line[0], value

        changed = plan.depth > 0 and plan.line[0] != earlier_move
        steady = 1 if changed else steady + 1
        meter.move_changes += changed
        plan.value, plan.depth, plan.exact = value, depth, meter.guesses == guesses
        tell_watcher(plan)
        if plan.exact or abs(value) > MAX_SCORE or (depth >= plan.depth_limit and not changed):
            break
        if steady == plan.settle:
            plan.stop = SETTLED
            break
        if plan.is_aided:
            aids.follow(plan.line, plan.line_length)
        if plan.overtime > 1:
            stretch(meter, plan.overtime if changed else 1.0)


@compiled_as(
    lambda plan, meter, aids: try_at(plan.deepen_at, (plan, meter, aids), meter.is_stopped)
)
def _deepen_until_a_limit(plan: Plan, meter: Meter, aids: Any) -> None:
    with contextlib.suppress(LimitReached):
        deepen(plan, meter, aids)


def run(plan: Plan, meter: Meter, aids: AnyAids) -> int:
    """Make a whole search, on the clock, and return why it stopped."""
    plan.depth, plan.value, plan.exact, plan.stop, plan.line_length = 0, 0.0, False, DEPTH, 0
    start_clock(meter)
    _deepen_until_a_limit(plan, meter, aids)
    plan.seconds = seconds_used(meter)
    if meter.is_stopped[0]:
        plan.stop = limit_reached(meter)
    return int(plan.stop)
