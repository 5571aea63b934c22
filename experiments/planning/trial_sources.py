"""A running study is a source of trials, which is told their results."""

import itertools
from collections.abc import Callable, Container, Iterator, Mapping
from typing import NamedTuple, Protocol

from analysis.stats.pairs import ScoredPair
from experiments.planning.cell import Cell
from experiments.planning.study import Study
from experiments.planning.trial_plan import Result, Trial, trials_of
from experiments.planning.tuning import Journal, TuningStudy


class Skipped(NamedTuple):
    """So many of a cell's planned trials need not run."""

    cell: Cell
    trials: int


class TrialSource(Protocol):
    @property
    def study(self) -> Study: ...

    def take(self) -> Trial | Skipped | None:
        """Return what comes next. After None there may be more, once more results are in."""

    def tell(self, results: list[Result]) -> list[Result]:
        """Take in results, which come in any order, and return those that are to be stored now."""


class DoneBefore(NamedTuple):
    """What the run folder holds already."""

    ids: Container[str]
    pairs_of: Callable[[Study], Mapping[str, ScoredPair]]  # by trial
    save_journal: Callable[[TuningStudy, Journal], None] = lambda study, journal: None


class GridSource:
    """It gives the planned trials as `select` returns them, less those that it drops.

    The first trial of every cell comes first. A cell that `is_decided` needs no more.
    """

    def __init__(
        self,
        study: Study,
        select: Callable[[Trial], Trial | None],
        is_decided: Callable[[Cell], bool] = lambda cell: False,
    ) -> None:
        self.study, self._select, self._is_decided = study, select, is_decided
        self._planned = self._plan()

    def take(self) -> Trial | Skipped | None:
        return next(self._planned, None)

    def tell(self, results: list[Result]) -> list[Result]:
        return results

    def _plan(self) -> Iterator[Trial | Skipped]:
        for cell in self.study.cells_played:
            yield self._select(next(trials_of(self.study, cell))) or Skipped(cell, 1)
        for cell in self.study.cells_played:
            for trial in itertools.islice(trials_of(self.study, cell), 1, None):
                if self._is_decided(cell):
                    yield Skipped(cell, self.study.trials_in(cell) - trial.number)
                    break
                yield self._select(trial) or Skipped(cell, 1)


def whole_grid(study: Study, done: DoneBefore) -> TrialSource:
    """Return a source of every trial of the study that has not been done."""
    return GridSource(study, lambda trial: None if trial.id in done.ids else trial)
