"""Start, talk to and keep an outside player's process. Every wait has a deadline."""

import atexit
import contextlib
import ctypes
import os
import selectors
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Hashable, Sequence
from multiprocessing.connection import Connection

from search.players.player import Fault

_KEEPER = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from search.agents.keeper import keep; keep(int(sys.argv[1]))"
)
_LONGEST_LINE, _TAIL_BYTES, _CHUNK_BYTES = 2**20, 400, 2**16
_SECONDS_A_BEAT, _SECONDS_TO_EXIT = 0.25, 0.05
_MOST_IDLE = 4
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36

#: It rises while a wait goes on, to show a watchdog that the wait is no hang.
heartbeats = 0


def end_with_parent() -> None:
    """Have this process killed when its parent ends, however that ends."""
    _on_linux(_PR_SET_PDEATHSIG, signal.SIGKILL)


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent ends."""
    _on_linux(_PR_SET_CHILD_SUBREAPER, 1)


def _on_linux(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


class _Keeper:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-c",
                    _KEEPER,
                    str(theirs.fileno()),
                    *map(os.path.abspath, sys.path),
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd="/",
                env=os.environ | {"PYTHONHASHSEED": "0"},  # so that a set of words has one order
                start_new_session=True,
            )
        self._requests = Connection(os.dup(self._socket.fileno()))

    def ask(self, request: tuple[object, ...], streams: Sequence[int] = ()) -> int:
        try:
            self._requests.send(request)
            if streams:
                socket.send_fds(self._socket, [b"."], streams)
            while not self._requests.poll(_SECONDS_A_BEAT):
                _beat()
            return int(self._requests.recv())
        except BaseException:  # its next answer would be to this request
            self.close()
            raise

    def close(self) -> None:
        self._requests.close()
        self._socket.close()
        self.process.wait()


_lock = threading.RLock()
_keeper: _Keeper | None = None
_idle: list["Process"] = []
#: By key, these are the faults of the processes that hung as they started, since one last did not.
stalled_starts: dict[Hashable, list[Fault]] = {}


def _beat() -> None:
    global heartbeats
    heartbeats += 1


class Process:
    """An engine, or with no `command`, a host for a class.

    `key` says what it is set up for. With `echo`, what it writes to standard error is passed on.
    """

    def __init__(self, command: list[str], key: Hashable) -> None:
        global _keeper
        self.key, self.echo, self.is_alive = key, False, True
        self.facts: object = None  # what its player has learnt of it
        self.children: list[int] = []  # it may have started them outside its process group
        self._is_paused = False
        (their_input, self._input), (self._output, their_output) = os.pipe(), os.pipe()
        self._errors, their_errors = os.pipe()
        theirs = [their_input, their_output, their_errors]
        try:
            with _lock:
                if _keeper is None or _keeper.process.poll() is not None:
                    end_all()
                    _keeper = _Keeper()
                self._keeper = _keeper
                self.pid = _keeper.ask(("start", command, os.getcwd(), dict(os.environ)), theirs)  # noqa: PTH109
        finally:
            for stream in theirs:
                os.close(stream)
        os.set_blocking(self._input, False)
        self._unsent, self._unread, self._last_errors = b"", b"", b""
        self._selector = selectors.PollSelector()
        for stream in (self._output, self._errors):
            self._selector.register(stream, selectors.EVENT_READ)

    def send(self, line: str) -> None:
        """Send a line. What does not fit in the pipe goes while the answer is awaited."""
        self._unsent += line.encode() + b"\n"
        self._flush()
        if self._is_paused:
            self._signal(signal.SIGCONT)

    def pause(self) -> None:
        """Stop it, and all that it has started, until it is next sent a line."""
        self._signal(signal.SIGSTOP)

    def _signal(self, number: int) -> None:
        self._is_paused = number == signal.SIGSTOP
        for target in (-self.pid, *self.children):
            with contextlib.suppress(OSError):  # it has ended, which reading will find
                os.kill(target, number)

    def read_line(self, deadline: float) -> str:
        """Raise TimeoutError at the `deadline`, and a `Fault` if the process has ended."""
        while b"\n" not in self._unread:
            wait = min(deadline - time.monotonic(), _SECONDS_A_BEAT)
            if wait < 0:
                raise TimeoutError
            self._exchange(min(wait, 0.001) if self._unsent else wait)
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode(errors="replace").strip()

    def _flush(self) -> None:
        with contextlib.suppress(BlockingIOError, BrokenPipeError):  # reading will find it ended
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]

    def _exchange(self, seconds: float) -> None:
        _beat()
        if self._unsent:
            self._flush()
        ready = {key.fd for key, _ in self._selector.select(seconds)}
        if self._errors in ready:
            self._drain_errors()
        if self._output in ready:
            if not (chunk := os.read(self._output, _CHUNK_BYTES)):
                raise self._death()
            self._unread += chunk
            if len(self._unread) > _LONGEST_LINE:
                raise Fault("crash", "it wrote a line of over a megabyte")

    def _drain_errors(self) -> None:
        if not (chunk := os.read(self._errors, _CHUNK_BYTES)):
            self._selector.unregister(self._errors)
        self._last_errors = (self._last_errors + chunk)[-_TAIL_BYTES:]
        if self.echo:
            sys.stderr.write(chunk.decode(errors="replace"))

    def _death(self) -> Fault:
        time.sleep(_SECONDS_TO_EXIT)
        if any(key.fd == self._errors for key, _ in self._selector.select(0)):
            self._drain_errors()
        code = self.end()
        how = f"with exit code {code}" if code >= 0 else f"by a signal ({signal.strsignal(-code)})"
        words = self._last_errors.decode(errors="replace").strip().splitlines()
        return Fault(
            "crash", f"its process ended {how}" + "".join(f", after: {w}" for w in words[-1:])
        )

    def end(self) -> int:
        if not self.is_alive:
            return 0
        self.is_alive, code = False, -signal.SIGKILL.value
        with _lock, contextlib.suppress(OSError, EOFError):  # it ended with its keeper
            code = self._keeper.ask(("end", self.pid))
        for stream in (self._input, self._output, self._errors):
            os.close(stream)
        return code


def take(command: list[str], key: Hashable) -> Process:
    """Return an idle process that was set up for `key`, or else a new one."""
    key = (key, os.getcwd())  # noqa: PTH109
    with _lock:
        for process in (process for process in _idle if process.key == key):
            _idle.remove(process)
            return process
    return Process(command, key)


def give_back(process: Process) -> None:
    """Keep a process for its player's next game."""
    with _lock:
        _idle.append(process)
        if len(_idle) > _MOST_IDLE:
            _idle.pop(0).end()


@atexit.register
def end_all() -> None:
    global _keeper
    with _lock:
        stalled_starts.clear()
        while _idle:
            _idle.pop().end()
        if _keeper:
            _keeper.close()
            _keeper = None
