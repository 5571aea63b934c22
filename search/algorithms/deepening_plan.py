"""The struct from which deepening reads its plan, and in which it keeps each depth's answer."""

import ctypes
import math
from collections.abc import Callable

from search.jit.functions import compilable, compiled_as
from search.jit.stored_calls import StoredCall, call_stored
from search.jit.structs import Struct
from search.runtime.budget import seconds_used
from search.runtime.meter import Meter, copy_best_line
from search.values import MAX_DEPTH, Value


class CompletedDepth(ctypes.Structure):
    """The search of one depth. The counts are those at its end."""

    _fields_ = (
        ("nodes", ctypes.c_int64),
        ("seconds", ctypes.c_double),
        ("move", ctypes.c_int64),
        ("value", ctypes.c_double),
    )


class Plan(Struct):
    """How one agent deepens, and what its latest search has found."""

    _fields_ = (
        ("first_depth", ctypes.c_int64),
        ("depth_limit", ctypes.c_int64),
        ("last_depth", ctypes.c_int64),  # past the limit, while the best move keeps changing
        ("settle", ctypes.c_int64),  # 0: never
        ("overtime", ctypes.c_double),
        ("aspiration", ctypes.c_double),  # 0: none
        ("first_guess", ctypes.c_double),
        ("has_first_guess", ctypes.c_bool),
        ("null_windows", ctypes.c_bool),
        ("is_selective", ctypes.c_bool),  # if so, a deeper search may refute a win
        ("is_aided", ctypes.c_bool),
        ("in_integers", ctypes.c_bool),
        ("deepen_at", ctypes.c_int64),  # the addresses of `iterative_deepening` and `run`
        ("run_at", ctypes.c_int64),
        ("call", StoredCall),
        # The rest is what the latest search has found.
        ("depth", ctypes.c_int64),  # 0 until one is completed
        ("value", ctypes.c_double),
        ("exact", ctypes.c_bool),  # did no value rest on the evaluator?
        ("guesses", ctypes.c_int64),  # the meter's count at the end of that depth
        ("move_changed", ctypes.c_bool),  # did that depth change the best move?
        ("stable_depths", ctypes.c_int64),  # in a row, at which this move has been best
        ("stop", ctypes.c_int64),
        ("seconds", ctypes.c_double),
        ("line_length", ctypes.c_int64),
        ("line", ctypes.c_int64 * (MAX_DEPTH + 1)),
        ("steps", CompletedDepth * (MAX_DEPTH + 1)),  # by depth
    )

    #: Where deepening is interpreted, it makes its passes with one, and tells the other of each.
    search: Callable[[int, Value, Value], Value]
    on_depth: Callable[[], None] | None


def _stored_pass(plan: Plan, meter: Meter, depth: int, alpha: Value, beta: Value) -> Value:
    if meter.nodes:
        meter.next_poll = meter.nodes
    low, high = float(alpha), float(beta)
    if plan.in_integers:  # between integers, the wider window is the same one
        low, high = float(math.floor(low)), float(math.ceil(high))
    value = call_stored(plan.call, depth, low, high)
    meter.passes += 1
    return value + 0.0  # never -0.0


@compiled_as(_stored_pass)
def search_root(plan: Plan, meter: Meter, depth: int, alpha: Value, beta: Value) -> Value:
    """Make one pass from the root, and return its value."""
    return plan.search(depth, alpha, beta)


@compiled_as(lambda plan: None)
def _tell_watcher(plan: Plan) -> None:
    if plan.on_depth:
        plan.on_depth()


@compilable
def keep_answer(plan: Plan, meter: Meter, depth: int, value: Value) -> None:
    """Record a completed depth."""
    earlier_move = plan.line[0]
    plan.line_length = copy_best_line(meter, plan.line)
    step = plan.steps[depth]
    step.seconds, step.nodes = seconds_used(meter), meter.nodes
    step.move, step.value = plan.line[0], value

    plan.move_changed = plan.depth > 0 and plan.line[0] != earlier_move
    meter.move_changes += plan.move_changed
    plan.stable_depths = 1 if plan.move_changed else plan.stable_depths + 1
    plan.exact, plan.guesses = meter.guesses == plan.guesses, meter.guesses
    plan.value, plan.depth = value, depth
    _tell_watcher(plan)
