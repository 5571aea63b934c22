"""The bookkeeping of a search: its counts, its limits and its best line."""

import ctypes

from search.jit.functions import compilable, rarely_called
from search.jit.structs import Struct
from search.jit.system import WALL_CLOCK, handle_signals, now_ns
from search.values import MAX_BRANCHING, MAX_DEPTH

NO_LIMIT = 2**62
#: What each technique did. docs/techniques.md defines them.
COUNTERS = (
    "cutoffs",
    "first_move_cutoffs",
    "ordering_scores",
    "table_probes",
    "table_hits",
    "re_searches",
    "passes",
    "extensions",
    "playouts",
)
_PLIES = MAX_DEPTH + 1
_NODES_BETWEEN_SIGNAL_CHECKS = 2**21


class LimitReached(Exception):
    """The node or time limit ends the search here."""


class Meter(Struct):
    """What a search reads and writes as it goes."""

    _fields_ = (
        ("nodes", ctypes.c_int64),
        ("expanded", ctypes.c_int64),  # nodes that are not leaves
        ("guesses", ctypes.c_int64),  # rises whenever a value rests on the evaluator
        *((name, ctypes.c_int64) for name in COUNTERS),
        ("ply_penalty", ctypes.c_int64),  # what a win loses for each ply of distance
        ("node_limit", ctypes.c_int64),
        ("clock", ctypes.c_int64),
        ("deadline", ctypes.c_int64),  # on `clock`, in nanoseconds
        ("wall_deadline", ctypes.c_int64),  # `deadline` cannot pass before this
        ("poll_interval", ctypes.c_int64),
        ("next_poll", ctypes.c_int64),
        ("compiled", ctypes.c_bool),
        ("bulk_depth", ctypes.c_int64),  # 1 while leaves may be counted in bulk, else 0
        ("next_signal_check", ctypes.c_int64),
        ("nodes_by_ply", ctypes.c_int64 * _PLIES),
        ("root_moves", ctypes.c_int64 * MAX_BRANCHING),
        ("line_length", ctypes.c_int64 * _PLIES),
        ("lines", ctypes.c_int32 * _PLIES * _PLIES),  # the best line from each ply
    )


@compilable
def visit(meter: Meter, ply: int) -> None:
    """Count one node, unless a limit forbids it."""
    if meter.nodes >= meter.next_poll:
        poll(meter)
    meter.nodes += 1
    meter.nodes_by_ply[ply] += 1


@compilable
def poll(meter: Meter) -> None:
    rarely_called()
    if meter.nodes >= meter.node_limit:
        raise LimitReached
    # The CPU clock is slow to read and never outruns the wall clock, so ask the wall clock first.
    wall_time = now_ns(WALL_CLOCK)
    if wall_time >= meter.wall_deadline:
        time_left = meter.deadline - now_ns(meter.clock)
        if time_left <= 0:
            raise LimitReached
        meter.wall_deadline = wall_time + time_left
    if meter.nodes >= meter.next_signal_check:
        meter.next_signal_check = meter.nodes + _NODES_BETWEEN_SIGNAL_CHECKS
        handle_signals()
    meter.next_poll = min(meter.nodes + meter.poll_interval, meter.node_limit)
    # Near the node limit, count one leaf at a time, so as to stop exactly on it.
    meter.bulk_depth = meter.compiled and meter.next_poll + MAX_BRANCHING <= meter.node_limit


@compilable
def record_best(meter: Meter, ply: int, move: int) -> None:
    """The best line from `ply` is now `move`, then the best line from the child."""
    rarely_called()
    line, rest, length = meter.lines[ply], meter.lines[ply + 1], meter.line_length[ply + 1]
    line[0] = move
    for index in range(length):
        line[index + 1] = rest[index]
    meter.line_length[ply] = length + 1


@compilable
def count_cutoff(meter: Meter, rank: int) -> None:
    meter.cutoffs += 1
    meter.first_move_cutoffs += rank == 0
