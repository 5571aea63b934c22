"""Plain child processes that work for this one. Unlike Ray's workers, they start at once."""

import contextlib
import functools
import gc
import multiprocessing
import os
import queue
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection, wait
from typing import NoReturn, ParamSpec, TypeVar, cast

from experiments.signals import putting_off_signals
from search.players.processes import end_with_parent

#: On macOS the system's libraries, and NumPy's among them, do not survive a fork.
CAN_FORK = sys.platform == "linux"
_SECONDS_TO_EXIT = 3.0
_FRESH_START = (
    f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import Connection, serve; "
    "serve(Connection(int(sys.argv[1])))"
)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class WorkerError(RuntimeError):
    """A worker could not be started, or has failed in a way that no trial's row can hold."""


class Died(WorkerError):
    """A child ended before it had answered."""


class Fork:
    """A copy of this process, which does `work` with its end of `connection`, and then exits.

    What it prints is lost. It ends with this process, and all that it starts can be ended with it.
    """

    def __init__(self, work: Callable[[Connection], None]) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        parent = os.getpid()
        # Python warns of other threads, whose locks the child has no use for.
        quietly = warnings.catch_warnings(action="ignore", category=DeprecationWarning)
        with theirs, quietly, contextlib.ExitStack() as signals:
            # A Ctrl-C would be lost in the functions that Python calls around a fork.
            signals.enter_context(putting_off_signals())
            self._pid = os.fork()
            if not self._pid:
                self._become(work, theirs, parent, signals.close)

    def _become(
        self,
        work: Callable[[Connection], None],
        connection: Connection,
        parent: int,
        restore_signals: Callable[[], None],
    ) -> NoReturn:
        try:
            restore_signals()
            os.setsid()  # Ctrl-C is for the parent, which then ends it
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            end_with_parent()
            self.connection.close()
            null = open(os.devnull, "r+")  # noqa: PTH123, SIM115
            sys.stdin = sys.stdout = sys.stderr = null
            for stream in range(3):
                os.dup2(null.fileno(), stream)
            gc.freeze()  # the parent's garbage is for the parent to tidy up
            if os.getppid() == parent:
                work(connection)
        finally:
            os._exit(0)

    def kill(self) -> None:
        for kill in (os.kill, os.killpg):  # it may not have made its group yet
            with contextlib.suppress(OSError):
                kill(self._pid, signal.SIGKILL)

    def end(self) -> int:
        """Return its exit code, which is minus the signal if one ended it."""
        self.kill()
        _, status = os.waitpid(self._pid, 0)
        self.connection.close()
        return os.waitstatus_to_exitcode(status)


class Child(Fork):
    """It makes the calls that it is sent, one at a time.

    A fork has all that this process has imported and compiled. But the threads of a user's
    libraries would be missing from it, so their code needs a child that `is_fresh`.
    """

    def __init__(self, *, is_fresh: bool = False) -> None:
        super().__init__(_serve_afresh if is_fresh or not CAN_FORK else serve)

    def begin(self, call: Callable[[], object] | None) -> None:
        """Send it a call, or None to ask it to exit."""
        with contextlib.suppress(ConnectionError):  # `answer` will find that it has died
            self.connection.send(call)

    def answer(self) -> object:
        try:
            fault, result = self.connection.recv()
        except (EOFError, ConnectionError):
            raise Died from None
        if fault:
            raise WorkerError(f"a worker failed: {fault}")
        return result


def dismiss(children: Sequence[Child]) -> None:
    """Give idle children a moment to exit as any program does. They must then still be ended."""
    for child in children:
        child.begin(None)
    deadline = time.monotonic() + _SECONDS_TO_EXIT
    for child in children:
        wait([child.connection], max(deadline - time.monotonic(), 0))


class Helpers(ThreadPoolExecutor):
    """It makes calls in so many children. They all fork at once, while this process is small."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._children = [Child() for _ in range(count)]
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        for child in self._children:
            self._idle.put(child)

    def submit(
        self,
        call: Callable[Arguments, Result],
        /,
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Future[Result]:
        return super().submit(self._in_a_child, functools.partial(call, *arguments, **keywords))

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.kill()
        self.shutdown(cancel_futures=True)
        for child in self._children:
            child.end()

    def _in_a_child(self, call: Callable[[], Result]) -> Result:
        child = self._idle.get()
        try:
            child.begin(call)
            return cast(Result, child.answer())
        finally:
            self._idle.put(child)


def _serve_afresh(parent: Connection) -> None:
    os.set_inheritable(parent.fileno(), True)
    words = ["-c", _FRESH_START, str(parent.fileno()), *map(os.path.abspath, sys.path)]
    os.execv(sys.executable, [sys.executable, *words])


def serve(parent: Connection) -> None:
    """Make the calls that come, and send back their results."""
    # The parent takes the closing of this copy, which Python knows nothing of, for the exit.
    os.set_inheritable(os.dup(parent.fileno()), False)
    os.set_inheritable(parent.fileno(), False)
    with contextlib.suppress(EOFError):
        while call := parent.recv():
            try:
                parent.send((None, call()))
            except Exception as error:  # which might not survive being pickled
                parent.send((traceback.format_exception_only(error)[-1].strip(), None))
