"""A running study is a source of spans of trials, which is told their scores."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.stats.pairs import ScoredPair
from experiments.formats.shard_bytes import Shard
from experiments.planning.cell import Cell
from experiments.planning.study import Study
from experiments.planning.trial_plan import Span
from experiments.planning.tuning import Journal, TuningStudy


class Skipped(NamedTuple):
    """So many of a cell's planned trials need not run."""

    cell: Cell
    trials: int


class ScoredSpan(NamedTuple):
    """Trials that have been run."""

    span: Span
    scores: Sequence[ScoredPair]  # if its study is adaptive


class TrialSource:
    """This one gives the offers that it was made with, and has no use for results."""

    #: True if it may drop results. A batch then has one span, so that its rows can go alone.
    may_drop_rows = False

    def __init__(self, study: Study, offers: Iterable[Span | Skipped | None]) -> None:
        self.study, self._offers = study, iter(offers)

    def take(self) -> Span | Skipped | None:
        """Return what comes next. After None there may be more, once more results are in."""
        return next(self._offers, None)

    def is_decided(self, cell: Cell) -> bool:
        """Say whether the rest of this cell's trials need not run after all."""
        return False

    def tell(self, played: list[ScoredSpan], shards: list[Shard]) -> list[Shard]:
        """Take in a batch's results, which come in any order. Return the rows to store now."""
        return shards


class DoneBefore(NamedTuple):
    """What the run folder holds already."""

    #: By each cell's identity, the places of its stored trials, in order.
    places: Mapping[str, NDArray[np.int64]]
    scores_of: Callable[[Study, Cell], Mapping[int, ScoredPair]]  # by place
    save_journal: Callable[[TuningStudy, Journal], None] = lambda study, journal: None

    def missing(self, study: Study, cell: Cell) -> list[Span]:
        stored = self.places.get(cell.identity, np.empty(0, np.int64))
        edges = [0, *(end for run in runs_of(stored) for end in (run.start, run.stop))]
        gaps = map(range, edges[::2], [*edges[1::2], study.trials_in(cell)])
        return [Span(cell, gap) for gap in gaps if gap]


def runs_of(places: NDArray[np.int64]) -> list[range]:
    """Return rising numbers as ranges."""
    runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    return [range(run[0], run[-1] + 1) for run in runs if len(run)]


def in_order(study: Study, spans_of: Callable[[Cell], list[Span]]) -> Iterator[Span | Skipped]:
    """Skip the trials that are in no span. Then offer one of every cell, and then the rest."""
    by_cell = [(cell, spans_of(cell)) for cell in study.cells_played]
    for cell, spans in by_cell:
        yield Skipped(cell, study.trials_in(cell) - sum(len(span.places) for span in spans))
    yield from (spans[0].part(0, 1) for _, spans in by_cell if spans)
    yield from (span for _, spans in by_cell if spans for span in (spans[0].part(1), *spans[1:]))


def whole_grid(study: Study, done: DoneBefore) -> TrialSource:
    """Return a source of every trial of the study that has not been done."""
    return TrialSource(study, in_order(study, lambda cell: done.missing(study, cell)))
