"""Deepening reads its plan from this struct, and writes in it what each depth has found."""

import ctypes
import math
from collections.abc import Callable
from typing import Any

from search.jit.functions import compiled_as
from search.jit.stored_calls import StoredCall, call_stored
from search.jit.structs import Struct
from search.runtime.meter import Meter
from search.values import MAX_DEPTH


class Step(ctypes.Structure):
    """This is the search of one depth. The counts are those at its end."""

    _fields_ = (
        ("nodes", ctypes.c_int64),
        ("seconds", ctypes.c_double),
        ("move", ctypes.c_int64),
        ("value", ctypes.c_double),
    )


class Plan(Struct):
    _fields_ = (
        ("first_depth", ctypes.c_int64),
        ("depth_limit", ctypes.c_int64),
        ("last_depth", ctypes.c_int64),  # past the limit, while the best move keeps changing
        ("settle", ctypes.c_int64),  # 0: never
        ("overtime", ctypes.c_double),
        ("aspiration", ctypes.c_double),  # 0: none
        ("null_windows", ctypes.c_bool),
        ("is_aided", ctypes.c_bool),
        ("in_integers", ctypes.c_bool),
        ("deepen_at", ctypes.c_int64),  # the addresses of the compiled `deepen` and `run`
        ("run_at", ctypes.c_int64),
        ("call", StoredCall),
        # The rest is what the latest search has found.
        ("depth", ctypes.c_int64),  # 0 until one is completed
        ("value", ctypes.c_double),
        ("exact", ctypes.c_bool),  # did no value rest on the evaluator?
        ("stop", ctypes.c_int64),
        ("seconds", ctypes.c_double),
        ("line_length", ctypes.c_int64),
        ("line", ctypes.c_int64 * (MAX_DEPTH + 1)),
        ("steps", Step * (MAX_DEPTH + 1)),  # by depth
    )

    #: Where deepening is interpreted, it makes its passes with one, and tells the other of each.
    search: Callable[[int, float, float], float]
    on_depth: Callable[[], None] | None


def _stored_pass(plan: Plan, meter: Meter, depth: int, alpha: Any, beta: Any) -> float:
    if meter.nodes:
        meter.next_poll = meter.nodes
    low, high = float(alpha), float(beta)
    if plan.in_integers:  # between integers, the wider window is the same one
        low, high = float(math.floor(low)), float(math.ceil(high))
    value = call_stored(plan.call, depth, low, high)
    meter.passes += 1
    return value + 0.0  # never -0.0


@compiled_as(_stored_pass)
def search_root(plan: Plan, meter: Meter, depth: int, alpha: float, beta: float) -> float:
    """Make one pass from the root, and return its value."""
    return plan.search(depth, alpha, beta)


@compiled_as(lambda plan: None)
def tell_watcher(plan: Plan) -> None:
    if plan.on_depth:
        plan.on_depth()
