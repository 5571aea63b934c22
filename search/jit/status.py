"""Whether the compiler is switched off, or is at work."""

import contextlib
from collections.abc import Callable, Iterator

import numba
from numba.core import event


class NotCompilable(Exception):
    """It says in one line why a search must run interpreted."""


def is_switched_off() -> bool:
    """Say whether NUMBA_DISABLE_JIT is set."""
    return bool(numba.config.DISABLE_JIT)


class _Compilations(event.Listener):  # type: ignore[misc]
    under_way = 0

    def on_start(self, _: object) -> None:
        self.under_way += 1

    def on_end(self, _: object) -> None:
        self.under_way -= 1


@contextlib.contextmanager
def watching_compiler() -> Iterator[Callable[[], bool]]:
    """Yield a function that says whether code is being compiled, or waited for."""
    compilations = _Compilations()
    with event.install_listener("numba:compiler_lock", compilations):
        yield lambda: compilations.under_way > 0
