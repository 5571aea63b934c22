"""A stopwatch tells the time by the wall clock or by the thread's CPU clock, in tens of ns.

Reading the CPU clock is a system call, which takes as long as a small search. But a thread that
loses its core is away for far longer than the gap between two readings of a running search. So
across a short gap the wall clock stands in, and the next long gap corrects any difference.
"""

import ctypes

from search.jit.functions import compilable
from search.jit.system import WALL_CLOCK, now_ns

_SHORT_GAP_NS = 30_000
_NS_BETWEEN_CORRECTIONS = 10**6


class Stopwatch(ctypes.Structure):
    _fields_ = (
        ("clock", ctypes.c_int64),
        ("time", ctypes.c_int64),  # on `clock`
        ("read_at", ctypes.c_int64),  # this and the next are on the wall clock
        ("corrected_at", ctypes.c_int64),
    )


@compilable
def read(watch: Stopwatch) -> int:
    """Return the time in nanoseconds, which never runs backwards."""
    wall_time = now_ns(WALL_CLOCK)
    gap, watch.read_at = wall_time - watch.read_at, wall_time
    if gap <= _SHORT_GAP_NS or watch.clock == WALL_CLOCK:
        watch.time += gap
    else:
        watch.time = max(watch.time, now_ns(watch.clock))
    return int(watch.time)


@compilable
def start(watch: Stopwatch) -> int:
    """Read it for a new search, which must not pay for a correction or make up for an old error."""
    wall_time = now_ns(WALL_CLOCK)
    is_stale = wall_time - watch.corrected_at > _NS_BETWEEN_CORRECTIONS
    if watch.clock != WALL_CLOCK and (is_stale or wall_time - watch.read_at > _SHORT_GAP_NS):
        watch.time = now_ns(watch.clock)
        watch.read_at = watch.corrected_at = now_ns(WALL_CLOCK)
    else:
        watch.time += wall_time - watch.read_at
        watch.read_at = wall_time
    return int(watch.time)
