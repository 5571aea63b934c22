"""A fault in one part of a report costs only that part."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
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
            frames = traceback.extract_tb(error.__traceback__)
            # A line inside pandas would say little. This function's own frame is always there.
            last = [frame for frame in frames if Path(frame.filename).is_relative_to(_PACKAGE)][-1]
            self.warnings.append(
                f"Missing: {part}, through a fault in plylab. The rows are whole. "
                f"{type(error).__name__}: {error} ({Path(last.filename).name}:{last.lineno})"
            )
