"""A fault in one part of a report costs only that part."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path

_TOLERATED: tuple[type[Exception], ...] = (Exception,)


class Faults:
    """It keeps a warning for each part that is missing."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    @contextlib.contextmanager
    def making(self, part: str) -> Iterator[None]:
        try:
            yield
        except OSError:  # a disk that fails will spare no other part
            raise
        except _TOLERATED as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            self.warnings.append(
                f"Missing: {part}, through a fault in plylab. The rows are whole. "
                f"{type(error).__name__}: {error} ({Path(last.filename).name}:{last.lineno})"
            )
