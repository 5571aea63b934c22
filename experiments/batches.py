"""Cutting the plan into batches of about equal cost, and tracking the work that is left."""

import dataclasses
from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence

from experiments.estimates import estimate
from experiments.plan import Trial, trials_of
from experiments.study import Study
from experiments.trials import Finished

BATCH_SECONDS = 0.25
MAX_BATCH_TRIALS = 2000


@dataclasses.dataclass
class _Cost:
    guess: float
    trials_left: int
    trials_timed: int = 0
    seconds: float = 0.0

    @property
    def each(self) -> float:
        return self.seconds / self.trials_timed if self.trials_timed else self.guess


class Batches:
    """Streams the trials that are not in `done`."""

    def __init__(self, studies: Sequence[Study], done: Container[str]) -> None:
        self._costs = {
            cell.identity: _Cost(estimate(study, cell).seconds, study.trials_in(cell))
            for study in studies
            for cell in study.cells
        }
        self.trials_left = sum(cost.trials_left for cost in self._costs.values())
        #: One worker's time for all that is left, by measurement where there is one.
        self.seconds_left = sum(cost.guess * cost.trials_left for cost in self._costs.values())
        self._returned: deque[Trial] = deque()
        self._planned = self._plan(studies, done)

    def _plan(self, studies: Sequence[Study], done: Container[str]) -> Iterator[Trial]:
        # One trial of every cell comes first, so that the time left is soon a measured one.
        for first_pass in (True, False):
            for study in studies:
                for cell in study.cells:
                    trials = trials_of(study, cell)
                    first = next(trials)
                    for trial in [first] if first_pass else trials:
                        if trial.id in done:
                            self._tick_off(trial, None)
                        else:
                            yield trial

    def take(self) -> list[Trial]:
        """The next batch; empty if every trial has been handed out."""
        batch: list[Trial] = []
        seconds = 0.0
        while seconds < BATCH_SECONDS and len(batch) < MAX_BATCH_TRIALS:
            trial = self._returned.popleft() if self._returned else next(self._planned, None)
            if trial is None:
                break
            batch.append(trial)
            seconds += self._costs[trial.cell.identity].each
        return batch

    def hand_in(self, batch: Sequence[Trial], results: Iterable[Finished]) -> None:
        """Record the results of a batch's first trials, and take back the others."""
        count = 0
        for count, result in enumerate(results, 1):
            self._tick_off(batch[count - 1], result.seconds)
        self._returned.extend(batch[count:])

    def _tick_off(self, trial: Trial, seconds: float | None) -> None:
        cost = self._costs[trial.cell.identity]
        self.seconds_left -= cost.each * cost.trials_left
        self.trials_left -= 1
        cost.trials_left -= 1
        if seconds is not None:
            cost.trials_timed += 1
            cost.seconds += seconds
        self.seconds_left += cost.each * cost.trials_left
