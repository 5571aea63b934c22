"""The CPU time of a player's process, with that of every process that it has started."""

import math
import os
import resource
import time

import psutil

#: A player may ask for the time at every node, and to list its children takes milliseconds.
_SECONDS_BETWEEN_COUNTS = 0.02


def descendants() -> list[psutil.Process]:
    if hasattr(os, "waitid"):  # which says at once that there are none
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return []
    return list(psutil.Process().children(recursive=True))


class CpuClock:
    def __init__(self) -> None:
        self._counted_at, self._of_children, self._spent_counting = -math.inf, 0.0, 0.0

    def __call__(self) -> float:
        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            self.count_children()
        return time.process_time() - self._spent_counting + self._of_children

    def count_children(self) -> None:
        began, ended = time.thread_time(), resource.getrusage(resource.RUSAGE_CHILDREN)
        self._of_children = ended.ru_utime + ended.ru_stime + sum(map(_seconds_of, descendants()))
        self._spent_counting += time.thread_time() - began
        self._counted_at = time.monotonic()


def _seconds_of(process: psutil.Process) -> float:
    try:
        return float(sum(process.cpu_times()[:4]))  # its own, and its ended children's
    except psutil.Error:
        return 0.0
