"""The watchdog notices that a plug-in hangs. A long search is no hang: its node count rises."""

import contextlib
import faulthandler
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator

from search import InputError
from search.algorithms import bound_kernel
from search.jit.status import watching_compiler
from search.plugins.errors import users_line
from search.plugins.jit.ownership import MODULE_PREFIX

_TICKS = 20
_CALL_COMPILED_CODE = ("search.algorithms.", "search.plugins.compiling")
#: How much longer a hang in compiled code, which sees no signal, may last before its worker ends.
_GRACE_SECONDS = 5
#: Only a worker may be ended, and never the driver.
may_end_process = False


class Hung(BaseException):
    """This is not an Exception, so that a plug-in's own `except Exception` cannot swallow it."""


@contextlib.contextmanager
def watching(progress: Callable[[], object], seconds: float) -> Iterator[None]:
    """Raise `Hung` if `progress()` stands still that long."""
    if threading.current_thread() is not threading.main_thread():  # it could get no signal
        yield
        return
    over, main = threading.Event(), threading.get_ident()

    def watch(is_compiling: Callable[[], bool]) -> None:
        last, still = None, 0
        while True:
            # An import is progress too, and compiling can take many seconds.
            if (now := (progress(), len(sys.modules))) != last or is_compiling():
                last, still = now, 0
                if may_end_process:  # runs without the GIL, so it works whatever the plug-in holds
                    limit = seconds + _GRACE_SECONDS
                    faulthandler.dump_traceback_later(limit, exit=True, file=sys.__stderr__ or 2)
            elif (still := still + 1) == _TICKS:  # ticks, not time: the machine may have slept
                signal.pthread_kill(main, signal.SIGUSR2)
            if over.wait(seconds / _TICKS):
                return

    def interrupt(*_: object) -> None:
        if not over.is_set():
            raise Hung(f"no progress for {seconds:g} s")

    usual_handler = signal.signal(signal.SIGUSR2, interrupt)
    with watching_compiler() as is_compiling:
        watcher = threading.Thread(target=watch, args=[is_compiling])
        watcher.start()
        try:
            yield
        finally:
            over.set()
            watcher.join()
            if may_end_process:
                faulthandler.cancel_dump_traceback_later()
            signal.signal(signal.SIGUSR2, usual_handler)


def hang_text(hang: Hung) -> str:
    """Say where a plug-in hung, as the error of a row or a command."""
    return f"it hung, with {hang}{users_line(hang)}; see guard.hang_seconds"


@contextlib.contextmanager
def watching_users_code(seconds: float) -> Iterator[None]:
    """Guard work that is no trial, and so may well wait for a person or a file without progress."""
    main = threading.get_ident()

    def call_under_way() -> object:
        frames = [frame for frame, _ in traceback.walk_stack(sys._current_frames()[main])]
        modules = [frame.f_globals.get("__name__", "") for frame in frames]
        plugins = [
            frame
            for frame, name in zip(frames, modules, strict=True)
            if name.startswith(MODULE_PREFIX)
        ]
        is_compiled = modules[0].startswith(_CALL_COMPILED_CODE)
        return plugins[-1] if plugins else frames[0] if is_compiled else object()

    try:
        with watching(lambda: (call_under_way(), bound_kernel.progress()), seconds):
            yield
    except Hung as hang:
        raise InputError(f"a plug-in was given up: {hang_text(hang)}") from None
