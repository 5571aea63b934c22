"""The watchdog notices that a plug-in hangs. A long search is no hang: its node count rises."""

import contextlib
import faulthandler
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from search.jit.status import watching_compiler

_TICKS = 20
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

    def interrupt(*_: Any) -> None:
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
