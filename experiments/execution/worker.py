"""A worker makes a batch's trials, runs them, and returns their rows as encoded shards."""

import contextlib
import dataclasses
import functools
import gc
import time
from collections.abc import Iterator
from typing import NamedTuple, cast

from analysis.runs.manifest import RowFormat
from analysis.stats.pairs import SCORED_ENDINGS, ScoredPair, moves_key, pair_sample
from experiments.execution.columns import Finished, tables_of
from experiments.execution.setups import Setups
from experiments.execution.trials import failed, run_trial
from experiments.formats.shard_bytes import Shard, ShardEncoder
from experiments.planning.cell import Cell
from experiments.planning.traits import declared_traits
from experiments.planning.trial_plan import Assignment, Trial
from experiments.watchdog import watching
from search.algorithms.bound_kernel import progress
from search.players import processes
from search.plugins.sources import Plugin, files_written_by

#: A worker hands in its rows after this long, and returns the rest of its batch undone.
SLICE_SECONDS = 2.0
#: So many rows are made into columns at a time, which bounds the memory.
_ROWS_A_GROUP = 50_000


class Batch(NamedTuple):
    """The trials that a worker is given at one go."""

    assignments: list[Assignment]  # of one study
    format: RowFormat  # the manifest's factors and counters
    hang_seconds: float
    needs_scores: bool

    @property
    def plugins(self) -> set[Plugin]:
        return {plugin for part in self.assignments for plugin in part.span.cell.plugins}


@dataclasses.dataclass
class Tally:
    """This is all that the driver learns of the trials that were run of one span."""

    trials: int = 0
    failures: int = 0
    has_troubles: bool = False
    seconds: float = 0.0
    rows: int = 0
    scores: list[ScoredPair] = dataclasses.field(default_factory=list)


class Returns(NamedTuple):
    tallies: list[Tally]  # for each assignment
    shards: list[Shard]
    #: The user's own plug-ins that wrote in their scratch folders, each with the file's name.
    written: frozenset[tuple[str, str]] = frozenset()


def run_batch(batch: Batch) -> Returns:
    """Run the batch's first trials: at least one, and as many as fit in a slice of time."""
    # Openings are drawn now, since the watchdog would take that for a hang.
    rows = _Rows(batch)
    trials, deadline = list(rows.trials_to_run()), time.monotonic() + SLICE_SECONDS
    with _watched(batch, rows), contextlib.closing(Setups(batch.hang_seconds)) as setups:
        for tally, trial in trials:
            finished = run_trial(trial, setups)
            rows.add(tally, finished)
            if finished.has_failed:
                setups.close()
            if time.monotonic() > deadline:
                break
    return rows.finish()._replace(written=files_written_by(batch.plugins))


def given_up(batch: Batch, error: str) -> Returns:
    """Return rows which say that each of the batch's trials failed."""
    rows = _Rows(batch)
    for tally, trial in rows.trials_to_run():
        rows.add(tally, failed(trial, error))
    return rows.finish()


@contextlib.contextmanager
def _watched(batch: Batch, rows: "_Rows") -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if batch.plugins:
            stack.enter_context(watching(rows.progress, batch.hang_seconds))
        elif gc.isenabled():  # plylab's own searches make no cycles
            gc.disable()  # a collection inside a timed search would eat its whole limit
            stack.callback(gc.enable)
        yield


class _Rows:
    """It encodes a batch's rows as they come. Those of failed trials get a shard of their own."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._kind = batch, batch.assignments[0].span.cell.trial_kind
        self.tallies, self.trials = [Tally() for _ in batch.assignments], 0
        self._waiting: dict[bool, list[Finished]] = {False: [], True: []}
        self._rows_waiting = 0
        self._encoders: dict[bool, ShardEncoder] = {}

    def trials_to_run(self) -> Iterator[tuple[Tally, Trial]]:
        for tally, assignment in zip(self.tallies, self._batch.assignments, strict=True):
            yield from ((tally, trial) for trial in assignment.trials())

    def add(self, tally: Tally, finished: Finished) -> None:
        rows, has_failed = len(finished.main) + finished.detail_rows, finished.has_failed
        self.trials += 1
        tally.trials += 1
        tally.failures += has_failed
        tally.has_troubles |= not finished.is_ordinary
        tally.seconds += finished.seconds
        tally.rows += rows
        if self._batch.needs_scores:
            tally.scores.append(_scored(finished))
        self._waiting[has_failed].append(finished)
        self._rows_waiting += rows
        if self._rows_waiting >= _ROWS_A_GROUP:
            began = time.monotonic()
            self._encode()
            tally.seconds += time.monotonic() - began  # a third of a shallow match's time

    def progress(self) -> object:
        return self.trials, progress(), processes.heartbeats

    def finish(self) -> Returns:
        self._encode()
        return Returns(self.tallies, [encoder.finish() for encoder in self._encoders.values()])

    def _encode(self) -> None:
        for has_failed, results in self._waiting.items():
            if results:
                if has_failed not in self._encoders:
                    self._encoders[has_failed] = ShardEncoder(self._kind, has_failed)
                self._encoders[has_failed].add(*tables_of(self._kind, self._batch.format, results))
                results.clear()
        self._rows_waiting = 0


def _scored(finished: Finished) -> ScoredPair:
    trial, (first, second) = finished.trial, finished.main
    if first["ending"] not in SCORED_ENDINGS or second["ending"] not in SCORED_ENDINGS:
        return None, None
    sample = pair_sample(
        int(trial.id, 16),
        trial.seed if trial.cell.game.is_seeded else 0,
        cast(int, first["start_key"]),
        bool(first["has_dice"]) or _uses_chance(trial.cell),
        *(moves_key(str(game["opening"]), str(game["moves"])) for game in (first, second)),
    )
    return sum(cast(float, game["score"]) for game in (first, second)) / 2, sample


@functools.lru_cache(maxsize=64)
def _uses_chance(cell: Cell) -> bool | None:
    return declared_traits().uses_chance(cell.factors)
