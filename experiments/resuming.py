"""Find where stored trials lie in their cells' plans, so that spans can leave them out.

Only its id says which planned trial a row is. Workers make the ids, as they do to run the trials.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.runs.trial_ids import id_numbers
from analysis.stats.pairs import ScoredPair
from experiments.execution.drawing import Drawing
from experiments.execution.executors import Executor, InProcess
from experiments.execution.jobs import Chores
from experiments.planning.cell import Cell
from experiments.planning.study import Study
from experiments.planning.trial_plan import Assignment, Span
from experiments.planning.trial_sources import DoneBefore
from experiments.storage.journals import save_journal
from experiments.storage.stored_trials import TrialIds

#: A job makes about so many ids. No more than that in all are made in this process.
IDS_A_JOB = 100_000


class Located(NamedTuple):
    """Some of a cell's trials."""

    places: NDArray[np.int64]
    ids: NDArray[np.int64]

    def by_place(self) -> dict[int, int]:
        return dict(zip(self.places.tolist(), self.ids.tolist(), strict=True))


def locate(
    studies: Sequence[Study],
    ids: TrialIds,
    highest: Mapping[str, int],
    workers: Executor,
    drawing: Drawing,
) -> dict[str, Located]:
    """Return these trials by their cell's identity. `highest` bounds each study's numbers."""
    spans = [
        (study, span)
        for study in studies
        if study.name in highest
        for span in _spans_up_to(study, highest[study.name])
    ]
    if sum(len(span.places) for _, span in spans) <= IDS_A_JOB:
        workers = InProcess()
    for study, span in spans:
        while drawing.at_hand(study, span) != span.places:
            drawing.draw_more(study, span, lambda: None)
            list(workers.run(drawing.chores.take))
    parts: dict[str, dict[int, Located]] = defaultdict(dict)

    def hand_in(asked: list[Span], planned: list[Located]) -> None:
        for (cell, places, _), by_id in zip(asked, planned, strict=True):
            is_found, numbers = np.empty(len(places), bool), np.empty(len(places), np.int64)
            is_found[by_id.places], numbers[by_id.places] = ids.has(by_id.ids), by_id.ids
            (found,) = np.nonzero(is_found)
            parts[cell.identity][places.start] = Located(found + places.start, numbers[found])

    chores = Chores()
    for job in _in_jobs(spans):
        call = functools.partial(_ids_of, [drawing.assignment(study, span) for study, span in job])
        chores.add("the stored trials", call, functools.partial(hand_in, [span for _, span in job]))
    list(workers.run(chores.take))
    return {
        identity: Located(
            *map(np.concatenate, zip(*map(by_start.get, sorted(by_start)), strict=True))
        )
        for identity, by_start in parts.items()
    }


def _spans_up_to(study: Study, highest: int) -> Iterator[Span]:
    for cell in study.cells_played:
        starts = study.starts_of(cell)
        numbers = highest + 1 - starts.first_number
        stop = min(numbers * starts.trials_a_number, study.trials_in(cell))
        for start in range(0, stop, IDS_A_JOB):
            yield Span(cell, range(start, min(start + IDS_A_JOB, stop)))


def _in_jobs(spans: list[tuple[Study, Span]]) -> Iterator[list[tuple[Study, Span]]]:
    jobs, trials = defaultdict(list), 0
    for study, span in spans:
        jobs[trials // IDS_A_JOB].append((study, span))
        trials += len(span.places)
    yield from jobs.values()


def _ids_of(assignments: list[Assignment]) -> list[Located]:
    """Sort each span's trials by their ids, which the driver then finds several times as fast."""
    ids = (id_numbers(trial.id for trial in part.trials()) for part in assignments)
    return [Located(np.argsort(numbers), np.sort(numbers)) for numbers in ids]


def done_before(folder: Path, located: Mapping[str, Located]) -> DoneBefore:
    """Describe the folder's trials to their sources. Its games are read only if one asks."""

    @functools.cache
    def scores_in(study: str) -> Mapping[int, ScoredPair]:
        from analysis.runs.loading import RunOnDisk  # pandas is slow to import
        from analysis.stats.matches import scores_in_order

        return scores_in_order(RunOnDisk(folder, [study]).pairs)

    def scores_of(study: Study, cell: Cell) -> Mapping[int, ScoredPair]:
        stored = located[cell.identity].by_place() if cell.identity in located else {}
        return {place: scores_in(study.name)[trial] for place, trial in stored.items()}

    places = {identity: found.places for identity, found in located.items()}
    return DoneBefore(places, scores_of, functools.partial(save_journal, folder))
