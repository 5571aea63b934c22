"""Keep Ctrl-C and SIGTERM from code that cannot take them."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

Handler = Callable[[int, FrameType | None], object] | signal.Handlers

_ENDING = (signal.SIGINT, signal.SIGTERM)

# A process that is started while signals are put off must still be able to be ended.
os.register_at_fork(
    after_in_child=lambda: signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
)


@contextlib.contextmanager
def handling(number: int, handler: Handler | None = None) -> Iterator[None]:
    """Set a signal's handler, if one is given, and put the usual one back afterwards."""
    usual = signal.getsignal(number)
    may_set = usual is not None and threading.current_thread() is threading.main_thread()
    if may_set and handler is not None:
        signal.signal(number, handler)
    try:
        yield
    finally:
        if may_set:
            signal.signal(number, usual)


@contextlib.contextmanager
def putting_off_signals() -> Iterator[Callable[[], None]]:
    """Keep each signal until the end, or until the function that this yields is called.

    One that lands in Ray's native code as it connects can hang or crash this process.
    """
    handlers = {int(number): signal.getsignal(number) for number in _ENDING}
    usual = {number: handler for number, handler in handlers.items() if callable(handler)}
    kept: list[int] = []

    def let_through() -> None:
        # Not `sigwait`, which would never return if another thread took the signal first.
        held = signal.pthread_sigmask(signal.SIG_UNBLOCK, usual)
        signal.pthread_sigmask(signal.SIG_SETMASK, held)
        while kept:
            usual[number := kept.pop()](number, None)

    with contextlib.ExitStack() as undo:
        for number in usual:
            undo.enter_context(handling(number, lambda number, _: kept.append(number)))
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, usual)
        undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield let_through
    let_through()
