"""A budget holds the node and time limits of one search, and sets the meter to enforce them."""

import contextlib
import math
from collections.abc import Iterator

from search.jit.system import WALL_CLOCK, now_ns
from search.runtime.clock_faults import WaitWatch
from search.runtime.meter import NO_LIMIT, Meter


class Budget:
    """Making one starts the clock.

    `replay_to` stands in for the clock: the count at which it stopped this search before.
    A search that `may_wait` off the clock ends once it has waited for longer than its time limit.
    """

    def __init__(
        self,
        meter: Meter,
        nodes: int | None,
        seconds: float | None,
        guard: int | None,
        replay_to: int | None,
        may_wait: bool = False,
    ) -> None:
        self._meter, self._nodes, self._guard = meter, nodes, guard
        self._seconds = seconds if replay_to is None else None
        self._replay_to = replay_to or NO_LIMIT
        watch = self._watch = WaitWatch() if may_wait else None
        if watch:
            meter.has_waited_too_long = lambda: watch.seconds() > (seconds or math.inf)
        self._wall_start, self._start = now_ns(WALL_CLOCK), now_ns(meter.clock)
        self.stretch(1.0)

    def stretch(self, factor: float) -> None:
        """Allow this multiple of the limits, from the start of the search."""
        meter = self._meter
        self._own_limit = int(self._nodes * factor) if self._nodes else self._guard or NO_LIMIT
        meter.node_limit = min(self._own_limit, self._replay_to)
        allowed = NO_LIMIT if self._seconds is None else round(self._seconds * factor * 1e9)
        meter.deadline, meter.wall_deadline = self._start + allowed, self._wall_start + allowed

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock, so that showing a search takes none of its time."""
        meter = self._meter
        wall_time, time = now_ns(WALL_CLOCK), now_ns(meter.clock)
        pause = WaitWatch()
        yield
        if self._watch:
            self._watch.excuse(pause)
        lost, wall_lost = now_ns(meter.clock) - time, now_ns(WALL_CLOCK) - wall_time
        self._start, self._wall_start = self._start + lost, self._wall_start + wall_lost
        meter.deadline += lost
        meter.wall_deadline += wall_lost

    @property
    def seconds_used(self) -> float:
        return (now_ns(self._meter.clock) - self._start) / 1e9

    @property
    def seconds_waited(self) -> float | None:
        return self._watch.seconds() if self._watch else None

    @property
    def limit_reached(self) -> str:
        if self._meter.nodes < self._own_limit:
            return "time"
        return "nodes" if self._nodes else "guard"
