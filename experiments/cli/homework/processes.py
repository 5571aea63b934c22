"""Check each submission in a process of its own, so that nothing it does can cost another."""

import contextlib
import functools
import os
import resource
import signal
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from multiprocessing.connection import Connection, wait
from types import FrameType

from experiments.child_processes import Fork
from experiments.machines import usable_cores
from search.homework.marking import Homework, reference
from search.homework.observing import Conduct, users_frame
from search.homework.problems import Problem
from search.homework.textbook import MINIMAX, Variant
from search.homework.verdicts import LOAD, TIMEOUT, Verdict, example_of, verdict_on
from search.plugins.sources import Plugin
from search.tracing import Line

#: Seconds of CPU time, and then of real time, for which a machine may be busy with other work.
_TO_LOAD, _FOR_A_TREE, _FOR_ALL = (4, 15), (1, 4), (10, 60)
_TIMERS = {signal.ITIMER_PROF: signal.SIGPROF, signal.ITIMER_REAL: signal.SIGALRM}


def verdicts_on(
    plugins: Sequence[Plugin], options: Mapping[str, object], assignment: Homework
) -> Iterator[tuple[int, Verdict]]:
    """Yield each submission's place and verdict, as they come."""
    for problem in assignment.problems:  # once, for all the forks
        reference(problem, MINIMAX, Variant())
        reference(problem, assignment.like, Variant())
    waiting = list(enumerate(plugins))[::-1]
    running: dict[Connection, tuple[int, Fork, float]] = {}
    with tempfile.TemporaryDirectory(prefix="plylab-check-", ignore_cleanup_errors=True) as scratch:
        try:
            while waiting or running:
                while waiting and len(running) < usable_cores():
                    place, plugin = waiting.pop()
                    folder = tempfile.mkdtemp(dir=scratch) if len(plugins) > 1 else os.curdir
                    child = Fork(functools.partial(_check, plugin, options, assignment, folder))
                    running[child.connection] = place, child, time.monotonic() + _FOR_ALL[1]
                ready = wait(list(running), timeout=1)
                for receiver, (place, child, deadline) in list(running.items()):
                    if receiver in ready or time.monotonic() > deadline:
                        del running[receiver]
                        yield place, _collected(child, is_ready=receiver in ready)
        finally:
            for _, child, _ in running.values():
                child.end()


def _collected(child: Fork, is_ready: bool) -> Verdict:
    verdict = None
    with contextlib.suppress(EOFError, ConnectionError):
        verdict = child.connection.recv() if is_ready else None
    exit_code = child.end()
    if isinstance(verdict, Verdict):
        return verdict
    if not is_ready or exit_code in (-signal.SIGXCPU, -signal.SIGKILL):
        return Verdict(False, "Your code took too much time or memory, and was stopped.", TIMEOUT)
    return Verdict(False, "Your code ended its process, or crashed it.", "crash")


def _check(
    plugin: Plugin, options: Mapping[str, object], task: Homework, folder: str, sender: Connection
) -> None:
    os.chdir(folder)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (_FOR_ALL[0], _FOR_ALL[0] + 1))
    latest: list[Problem] = []

    def allow(seconds: tuple[int, int]) -> None:
        for timer, limit in zip(_TIMERS, seconds, strict=True):
            signal.setitimer(timer, limit)

    def on_call(problem: Problem) -> None:
        latest[:] = [problem]
        allow(_FOR_A_TREE)

    def send(verdict: Verdict) -> None:
        allow((0, 0))
        sender.send(verdict)
        os._exit(0)

    def on_timeout(_: int, frame: FrameType | None) -> None:
        if stuck := users_frame(frame):  # or else the time is plylab's own
            send(_stuck_at(Line(stuck.f_code.co_filename, stuck.f_lineno or 1), latest, task))
        allow(_FOR_A_TREE)

    for number in _TIMERS.values():
        signal.signal(number, on_timeout)
    allow(_TO_LOAD)
    send(verdict_on(plugin, options, task, on_call))


def _stuck_at(line: Line, latest: list[Problem], task: Homework) -> Verdict:
    if not latest:
        return Verdict(False, f"Your file does not finish loading. It was stopped at {line}.", LOAD)
    text = f"Your code does not finish, and may have an endless loop. It was stopped at {line}."
    (problem,) = latest
    example = example_of(problem, reference(problem, task.like, Variant()), Conduct(), task.like)
    return Verdict(False, text, TIMEOUT, example=example if problem.puzzle else None)
