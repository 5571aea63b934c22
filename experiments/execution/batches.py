"""Cut the plan into batches of about equal cost, and track the work that is left."""

import dataclasses
import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

from experiments.execution.compiling import Compiling
from experiments.execution.worker import failed
from experiments.planning.cell import Cell
from experiments.planning.cost_estimates import estimate
from experiments.planning.trial_plan import Finished, Result, Trial
from experiments.planning.trial_sources import Skipped, TrialSource

BATCH_SECONDS = 0.25
MAX_BATCH_TRIALS = 2000
#: A trial has failed once it has taken this many workers down while it ran alone.
DEATHS_ALLOWED = 2
#: With no success, give up after so many failures in every cell together, or in so many cells.
FAILURES_TO_GIVE_UP, CELLS_TO_GIVE_UP = 10, 1000

_DIED = "its worker died each time: a crash, a lack of memory, or a hang in compiled code"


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
    """It takes trials from the sources in batches, and tells each source of its results."""

    def __init__(self, sources: Sequence[TrialSource]) -> None:
        self._sources = {source.study.name: source for source in sources}
        self._costs = {
            cell.workload_key: _Cost(estimate(source.study, cell).seconds, trials)
            for source in sources
            for cell, trials in source.study.workload
        }
        self.trials_left = sum(cost.trials_left for cost in self._costs.values())
        #: One worker's time for all that is left, by measurement where there is one.
        self.seconds_left = sum(cost.guess * cost.trials_left for cost in self._costs.values())
        self._returned: deque[Trial] = deque()
        self._suspects: deque[Trial] = deque()
        self._deaths: Counter[str] = Counter()
        self._successes = self._failures = 0
        self._failing_cells: set[str] = set()
        # One trial of every cell comes first, so that the time left is soon a measured one.
        self._first_trials = (source.take() for source in sources for _ in source.study.cells)
        self.compiling = Compiling(cell for source in sources for cell in source.study.cells)
        self._compilers: deque[Trial] = deque()
        if self.compiling.pending:  # each new kernel goes to a worker alone, so that none waits
            for trial in self._unskipped(self._first_trials):
                (self._compilers if self.compiling.claim(trial.cell) else self._returned).append(
                    trial
                )
            self.compiling.drop_unclaimed()

    def take(self) -> list[Trial]:
        """Return the next batch. It is empty if there is nothing to run until more is handed in."""
        if alone := self._suspects or self._compilers:
            return [alone.popleft()]
        batch: list[Trial] = []
        seconds, offered = 0.0, self._offered()
        while seconds < BATCH_SECONDS and len(batch) < MAX_BATCH_TRIALS:
            trial = self._returned.popleft() if self._returned else next(offered, None)
            if trial is None:
                break
            batch.append(trial)
            seconds += self._costs[trial.cell.workload_key].each
        return batch

    def _offered(self) -> Iterator[Trial]:
        later = (iter(source.take, None) for source in self._sources.values())
        return self._unskipped(itertools.chain(self._first_trials, *later))

    def _unskipped(self, offers: Iterable[Trial | Skipped | None]) -> Iterator[Trial]:
        for offer in offers:
            if isinstance(offer, Skipped):
                self._tick_off(offer.cell, None, offer.trials)
            elif offer:
                yield offer

    def hand_in(self, batch: list[Trial], rows: list[Finished]) -> list[Result]:
        """Take the rows of a batch's first trials, and the rest undone. Return what to store."""
        by_study: dict[str, list[Result]] = defaultdict(list)
        for trial, finished in zip(batch, rows, strict=False):
            by_study[trial.cell.study].append((trial, finished))
            self._tick_off(trial.cell, finished.seconds)
            if self.compiling.pending:
                self.compiling.note_result(trial.cell)
            self._successes += not finished.has_failed
            if finished.has_failed:
                self._failures += 1
                self._failing_cells.add(trial.cell.workload_key)
        self._returned.extend(batch[len(rows) :])
        return [
            result
            for study, results in by_study.items()
            for result in self._sources[study].tell(results)
        ]

    def hand_back(self, batch: list[Trial], suspect: bool) -> list[Result]:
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

    def _tick_off(self, cell: Cell, seconds: float | None, trials: int = 1) -> None:
        cost = self._costs[cell.workload_key]
        self.seconds_left -= cost.each * cost.trials_left
        self.trials_left -= trials
        cost.trials_left -= trials
        if seconds is not None:
            cost.trials_timed += 1
            cost.seconds += seconds
        self.seconds_left += cost.each * cost.trials_left
