"""Track the trials that are left and what they cost, to size batches and to show progress."""

import dataclasses
from collections.abc import Sequence

from experiments.execution.worker import Tally
from experiments.planning.cell import Cell
from experiments.planning.cost_estimates import estimate
from experiments.planning.study import Study

#: Each batch costs the driver a few milliseconds, and a kill loses those that are running.
BATCH_SECONDS = 1.5
#: Batches are short while their cost is a guess, a source awaits them, or the sweep nears its end.
_SHORT_SECONDS = 0.25
_BATCHES_LEFT_PER_WORKER = 3
#: Many workers get longer batches, so that the driver is handed no more than this.
_BATCHES_A_SECOND = 200
BATCH_ROWS = 500_000
#: With no success, give up after so many failures in every cell together, or in so many cells.
FAILURES_TO_GIVE_UP, CELLS_TO_GIVE_UP = 10, 1000


@dataclasses.dataclass
class _Cost:
    guess: float
    trials_left: int
    trials_timed: int = 0
    seconds: float = 0.0
    rows: int = 0

    @property
    def each(self) -> float:
        return self.seconds / self.trials_timed if self.trials_timed else self.guess


class Workload:
    """Each cell's trials that are left, and their cost: a guess, until one has been timed."""

    def __init__(self, studies: Sequence[Study]) -> None:
        self._costs = {
            cell.workload_key: _Cost(estimate(study, cell).seconds, trials)
            for study in studies
            for cell, trials in study.workload
        }
        self.trials_left = sum(cost.trials_left for cost in self._costs.values())
        #: One worker's time for all that is left, by measurement where there is one.
        self.seconds_left = sum(cost.guess * cost.trials_left for cost in self._costs.values())
        self.has_troubles = False
        self._successes = self._failures = 0
        self._failing_cells: set[str] = set()

    def share_of_a_batch(self, study: Study, cell: Cell, workers: int) -> float:
        """Return how much of a batch one of this cell's trials fills, by its time or its rows."""
        cost = self._costs[cell.workload_key]
        seconds = max(_SHORT_SECONDS, workers / _BATCHES_A_SECOND)
        if cost.trials_timed and not study.is_adaptive:
            seconds = max(seconds, self.seconds_left / (workers * _BATCHES_LEFT_PER_WORKER))
        seconds = min(seconds, BATCH_SECONDS)
        return max(cost.each / seconds, max(cost.rows / (cost.trials_timed or 1), 1) / BATCH_ROWS)

    def skip(self, cell: Cell, trials: int) -> None:
        cost = self._costs[cell.workload_key]
        self.seconds_left -= cost.each * trials
        self.trials_left -= trials
        cost.trials_left -= trials

    def record(self, cell: Cell, tally: Tally) -> None:
        self.skip(cell, tally.trials)
        cost = self._costs[cell.workload_key]
        self.seconds_left -= cost.each * cost.trials_left
        cost.trials_timed += tally.trials
        cost.seconds += tally.seconds
        cost.rows += tally.rows
        self.seconds_left += cost.each * cost.trials_left
        self._successes += tally.trials - tally.failures
        self._failures += tally.failures
        self.has_troubles |= tally.has_troubles
        if tally.failures:
            self._failing_cells.add(cell.workload_key)

    @property
    def all_are_failing(self) -> bool:
        widely = len(self._failing_cells) >= min(len(self._costs), CELLS_TO_GIVE_UP)
        return not self._successes and widely and self._failures >= FAILURES_TO_GIVE_UP
