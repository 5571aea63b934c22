"""Ray kills a worker when its whole node is short of memory, whichever program is at fault."""

import math
import time

from analysis.wording import plural
from experiments.execution.ray_setup import RayError
from experiments.progress import note

#: After each kill in a row of a batch that ran alone, wait this long. Then give up.
PAUSES = (2.0, 5.0, 15.0, 45.0)
_SECONDS_TO_RECOVER = 60


class MemoryPressure:
    """It halves the batches in flight at each kill, and doubles them after each calm minute."""

    def __init__(self) -> None:
        self._most, self._changed, self._kills_alone = math.inf, 0.0, 0

    def batches_allowed(self, wanted: int) -> int:
        if self._most < wanted and time.monotonic() - self._changed > _SECONDS_TO_RECOVER:
            self._most, self._changed = 2 * self._most, time.monotonic()
        return int(min(wanted, self._most))

    def succeeded(self) -> None:
        self._kills_alone = 0

    def back_off(self, error: Exception, at_work: int, purpose: str) -> None:
        """Act on a kill that came while so many batches were at work."""
        cause = " ".join(" ".join(str(error).strip().splitlines()[:2]).split())[:400]
        self._most, self._changed = max(min(at_work, self._most) // 2, 1), time.monotonic()
        if at_work == 1 and self._kills_alone == len(PAUSES):
            raise RayError(
                f"a node is short of memory even for one worker, on {purpose}. Free some, "
                f"or let the study use less, and run the same command to resume. Ray says: {cause}"
            )
        workers = plural(int(self._most), "worker")
        note(f"note: a node is short of memory; going on with {workers}. Ray says: {cause}")
        if at_work == 1:
            time.sleep(PAUSES[self._kills_alone])
            self._kills_alone += 1
