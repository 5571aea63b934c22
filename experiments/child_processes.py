"""Plain child processes that make calls for this one. Unlike Ray's workers, they start at once."""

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
from typing import Any, NoReturn

from search.players.processes import end_with_parent

#: On macOS the system's libraries, and NumPy's among them, do not survive a fork.
CAN_FORK = sys.platform == "linux"
_SECONDS_TO_EXIT = 3.0
_FRESH_START = (
    f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import Connection, serve; "
    "serve(Connection(int(sys.argv[1])))"
)


class WorkerError(RuntimeError):
    """A worker could not be started, or has failed in a way that no trial's row can hold."""


class Died(WorkerError):
    """A child ended before it had answered."""


class Child:
    """It makes one call at a time, and what it prints is lost.

    A fork has all that this process has imported and compiled. But the threads of a user's
    libraries would be missing from it, so their code needs a child that `is_fresh`.
    """

    def __init__(self, *, is_fresh: bool = False) -> None:
        self._connection, theirs = multiprocessing.Pipe()
        parent = os.getpid()
        # Python warns of other threads, whose locks the child has no use for.
        with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._pid = os.fork()
            if not self._pid:
                self._become(theirs, parent, is_fresh or not CAN_FORK)

    def _become(self, connection: Connection, parent: int, is_fresh: bool) -> NoReturn:
        try:
            os.setsid()  # Ctrl-C is for the parent, which then ends it
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            end_with_parent()
            self._connection.close()
            null = open(os.devnull, "r+")  # noqa: PTH123, SIM115
            sys.stdin = sys.stdout = sys.stderr = null
            for stream in range(3):
                os.dup2(null.fileno(), stream)
            if is_fresh:
                os.set_inheritable(descriptor := connection.fileno(), True)
                words = ["-c", _FRESH_START, str(descriptor), *map(os.path.abspath, sys.path)]
                os.execv(sys.executable, [sys.executable, *words])
            gc.freeze()  # the parent's garbage is for the parent to tidy up
            if os.getppid() == parent:
                serve(connection)
        finally:
            os._exit(0)

    def fileno(self) -> int:
        """This can be read once there is an answer."""
        return self._connection.fileno()

    def begin(self, call: Callable[[], Any]) -> None:
        with contextlib.suppress(ConnectionError):  # `answer` will find that it has died
            self._connection.send(call)

    def answer(self) -> Any:
        try:
            fault, result = self._connection.recv()
        except (EOFError, ConnectionError):
            raise Died from None
        if fault:
            raise WorkerError(f"a worker failed: {fault}")
        return result

    def ask_to_exit(self) -> None:
        with contextlib.suppress(ConnectionError):
            self._connection.send(None)

    def kill(self) -> None:
        for kill in (os.kill, os.killpg):  # it may not have made its group yet
            with contextlib.suppress(OSError):
                kill(self._pid, signal.SIGKILL)

    def end(self) -> None:
        self.kill()
        os.waitpid(self._pid, 0)
        self._connection.close()


def dismiss(children: Sequence[Child]) -> None:
    """Give idle children a moment to exit as any program does. They must then still be ended."""
    for child in children:
        child.ask_to_exit()
    deadline = time.monotonic() + _SECONDS_TO_EXIT
    for child in children:
        wait([child.fileno()], max(deadline - time.monotonic(), 0))


class Helpers(ThreadPoolExecutor):
    """It makes calls in so many children. They all fork at once, while this process is small."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._children = [Child() for _ in range(count)]
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        for child in self._children:
            self._idle.put(child)

    def submit(self, call: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        return super().submit(self._in_a_child, functools.partial(call, *arguments, **keywords))

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.kill()
        self.shutdown(cancel_futures=True)
        for child in self._children:
            child.end()

    def _in_a_child(self, call: Callable[[], Any]) -> Any:
        child = self._idle.get()
        try:
            child.begin(call)
            return child.answer()
        finally:
            self._idle.put(child)


def serve(parent: Connection) -> None:
    # The parent takes the closing of this copy, which Python knows nothing of, for the exit.
    os.set_inheritable(os.dup(parent.fileno()), False)
    os.set_inheritable(parent.fileno(), False)
    with contextlib.suppress(EOFError):
        while call := parent.recv():
            try:
                parent.send((None, call()))
            except Exception as error:  # which might not survive being pickled
                parent.send((traceback.format_exception_only(error)[-1].strip(), None))
