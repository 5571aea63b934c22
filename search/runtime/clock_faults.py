"""The CPU clock misses the time that a thread waits, and on some systems it is coarse."""

import contextlib
import resource
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from search.jit.system import CPU_CLOCK, now_ns

#: A clock must tick this many times within a limit, to measure it.
TICKS_A_LIMIT = 10
_FINE_TICK_MS = 0.1
#: Any thread is put to sleep now and then, as when another holds Python's lock.
_USUAL_WAIT_SECONDS, _USUAL_SLEEPS = 0.02, 2
_THIS_THREAD = getattr(resource, "RUSAGE_THREAD", resource.RUSAGE_SELF)


@cache
def cpu_tick_ms() -> float | None:
    """Return the least step of the CPU clock, or None if it is too small to matter."""
    steps = []
    for _ in range(3):
        before = now_ns(CPU_CLOCK)
        while (after := now_ns(CPU_CLOCK)) == before:
            pass
        steps.append((after - before) / 1e6)
    return round(min(steps), 1) if min(steps) >= _FINE_TICK_MS else None


class _Idleness(NamedTuple):
    seconds: float
    sleeps: int


def _idleness() -> _Idleness:
    """Measure the time that this thread neither ran nor queued for a core, from some origin."""
    queued = 0
    with contextlib.suppress(OSError):  # only Linux keeps this count
        queued = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
    seconds = time.monotonic() - (now_ns(CPU_CLOCK) + queued) / 1e9
    return _Idleness(seconds, resource.getrusage(_THIS_THREAD).ru_nvcsw)


class WaitWatch:
    """It measures how long a search sleeps, on a lock, a pipe or another thread."""

    def __init__(self) -> None:
        self._start = _idleness()

    def seconds(self) -> float:
        """Return the time waited, or 0 if it is no more than any search may wait."""
        now = _idleness()
        waited, sleeps = now.seconds - self._start.seconds, now.sleeps - self._start.sleeps
        return waited if waited > _USUAL_WAIT_SECONDS and sleeps > _USUAL_SLEEPS else 0.0

    def excuse(self, since: "WaitWatch") -> None:
        """Leave out all that has passed since another watch was started."""
        now = _idleness()
        self._start = _Idleness(
            self._start.seconds + now.seconds - since._start.seconds,
            self._start.sleeps + now.sleeps - since._start.sleeps,
        )
