"""Set a search's node and time limits in its meter, which then enforces them."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from search.jit.functions import compilable
from search.runtime import stopwatch
from search.runtime.clock_faults import WaitWatch
from search.runtime.meter import NO_LIMIT, Meter

#: A search ends for one of these reasons. Compiled code knows each by its place.
STOPS = (
    *("depth", "nodes", "time", "guard", "settled", "proven", "exhausted", "interrupted"),
    *("playouts", "returned"),
)
DEPTH, NODES, TIME, GUARD, SETTLED, PROVEN, EXHAUSTED, INTERRUPTED, PLAYOUTS, RETURNED = range(10)


class ClockStop(NamedTuple):
    """What the clock did to a search. It stands in for the clock when that search is replayed."""

    nodes: int
    #: Only a whole search can read the clock. `limits.py` explains the marks.
    seconds_allowed: float | None = None
    marks: Sequence[int] = ()


def set_limits(
    meter: Meter,
    nodes: int | None = None,
    seconds: float | None = None,
    guard: int | None = None,
    replay_to: int | None = None,
) -> None:
    """`replay_to` stands in for the clock: the count at which it stopped this search before."""
    meter.nodes_allowed, meter.guard = nodes or NO_LIMIT, guard or NO_LIMIT
    meter.ns_allowed = NO_LIMIT if seconds is None or replay_to else round(seconds * 1e9)
    meter.replay_to = replay_to or NO_LIMIT


@compilable
def start_clock(meter: Meter) -> None:
    """Start a search's time, and put its limits in force."""
    meter.is_stopped[0] = False
    meter.started = stopwatch.start(meter.stopwatch)
    meter.polled_at = meter.stopwatch.read_at
    stretch(meter, 1.0)


@compilable
def stretch(meter: Meter, factor: float) -> None:
    """Allow this multiple of the limits, from the start of the search."""
    nodes, allowed, watch = meter.nodes_allowed, meter.ns_allowed, meter.stopwatch
    meter.own_limit = meter.guard
    if nodes != NO_LIMIT:
        meter.own_limit = int(nodes * factor) - meter.ordering_scores
    meter.node_limit = min(meter.own_limit, meter.replay_to)
    meter.deadline = meter.started + (allowed if allowed == NO_LIMIT else int(allowed * factor))
    meter.wall_deadline = watch.read_at + (meter.deadline - watch.time)


@compilable
def seconds_used(meter: Meter) -> float:
    """Return the time since `start_clock`."""
    return float(stopwatch.read(meter.stopwatch) - meter.started) / 1e9


@compilable
def limit_reached(meter: Meter) -> int:
    """Say which limit has stopped the search, as one of `STOPS`."""
    if meter.nodes < meter.own_limit:
        return TIME
    return GUARD if meter.nodes_allowed == NO_LIMIT else NODES


def watch_for_waits(meter: Meter, seconds_allowed: float | None) -> WaitWatch:
    """Have a search that may wait off the clock end once it has waited for over its limit."""
    watch = WaitWatch()
    meter.has_waited_too_long = lambda: watch.seconds() > (seconds_allowed or math.inf)
    return watch


@contextlib.contextmanager
def paused(meter: Meter, waits: WaitWatch | None) -> Iterator[None]:
    """Stop the clock, so that showing a search takes none of its time."""
    before, pause = stopwatch.read(meter.stopwatch), WaitWatch()
    yield
    if waits:
        waits.excuse(pause)
    lost = stopwatch.read(meter.stopwatch) - before
    meter.started += lost
    meter.deadline += lost
