"""Cutting the plan into batches of about equal cost, and tracking the work that is left."""

import dataclasses
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence

from experiments.execution.worker import Finished, failed
from experiments.planning.cost_estimates import estimate
from experiments.planning.study import Cell, Study
from experiments.planning.trial_plan import Trial, trials_of

BATCH_SECONDS = 0.25
MAX_BATCH_TRIALS = 2000
#: A trial has failed once it has taken this many workers down while it ran alone.
DEATHS_ALLOWED = 2
#: With no success, give up after so many failures in every cell together, or in so many cells.
FAILURES_TO_GIVE_UP, CELLS_TO_GIVE_UP = 10, 1000

_DIED = "its worker died each time: a crash, a lack of memory, or a hang in compiled code"
Selection = Callable[[Trial], Trial | None]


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
    """Streams the planned trials as `select` returns them, less those that it drops.

    A cell that `is_decided` needs no more.
    """

    def __init__(
        self,
        studies: Sequence[Study],
        select: Selection,
        is_decided: Callable[[Cell], bool] = lambda cell: False,
    ) -> None:
        self._is_decided = is_decided
        self._costs = {
            cell.identity: _Cost(estimate(study, cell).seconds, study.trials_in(cell))
            for study in studies
            for cell in study.cells
        }
        self.trials_left = sum(cost.trials_left for cost in self._costs.values())
        #: One worker's time for all that is left, by measurement where there is one.
        self.seconds_left = sum(cost.guess * cost.trials_left for cost in self._costs.values())
        self._returned: deque[Trial] = deque()
        self._suspects: deque[Trial] = deque()
        self._deaths: Counter[str] = Counter()
        self._successes = self._failures = 0
        self._failing_cells: set[str] = set()
        self._planned = self._plan(studies, select)

    def _plan(self, studies: Sequence[Study], select: Selection) -> Iterator[Trial]:
        # One trial of every cell comes first, so that the time left is soon a measured one.
        for first_pass in (True, False):
            for study in studies:
                for cell in study.cells:
                    trials = trials_of(study, cell)
                    first = next(trials)
                    for trial in [first] if first_pass else trials:
                        if self._is_decided(cell):
                            self._tick_off(trial, None, study.trials_in(cell) - trial.number)
                            break
                        if selected := select(trial):
                            yield selected
                        else:
                            self._tick_off(trial, None)

    def take(self) -> list[Trial]:
        """The next batch; empty if every trial has been handed out."""
        if self._suspects:
            return [self._suspects.popleft()]
        batch: list[Trial] = []
        seconds = 0.0
        while seconds < BATCH_SECONDS and len(batch) < MAX_BATCH_TRIALS:
            trial = self._returned.popleft() if self._returned else next(self._planned, None)
            if trial is None:
                break
            batch.append(trial)
            seconds += self._costs[trial.cell.identity].each
        return batch

    def hand_in(self, batch: list[Trial], results: list[Finished]) -> list[tuple[Trial, Finished]]:
        """Record the results of a batch's first trials, and take back the others."""
        finished = list(zip(batch, results, strict=False))
        for trial, result in finished:
            self._tick_off(trial, result.seconds)
            self._successes += not result.has_failed
            if result.has_failed:
                self._failures += 1
                self._failing_cells.add(trial.cell.identity)
        self._returned.extend(batch[len(results) :])
        return finished

    def hand_back(self, batch: list[Trial], suspect: bool) -> list[tuple[Trial, Finished]]:
        """Take back a lost batch. If it may have killed its worker, its trials now run alone."""
        if not suspect:
            self._returned.extend(batch)
        elif len(batch) > 1:
            self._suspects.extend(batch)
        else:
            self._deaths[batch[0].id] += 1
            if self._deaths[batch[0].id] >= DEATHS_ALLOWED:
                return self.hand_in(batch, [failed(batch[0], _DIED)])
            self._suspects.appendleft(batch[0])
        return []

    @property
    def all_are_failing(self) -> bool:
        widely = len(self._failing_cells) >= min(len(self._costs), CELLS_TO_GIVE_UP)
        return not self._successes and widely and self._failures >= FAILURES_TO_GIVE_UP

    def _tick_off(self, trial: Trial, seconds: float | None, trials: int = 1) -> None:
        cost = self._costs[trial.cell.identity]
        self.seconds_left -= cost.each * cost.trials_left
        self.trials_left -= trials
        cost.trials_left -= trials
        if seconds is not None:
            cost.trials_timed += 1
            cost.seconds += seconds
        self.seconds_left += cost.each * cost.trials_left
