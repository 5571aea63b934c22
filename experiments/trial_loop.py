"""The loop that hands spans of trials to the workers, and their shards to the run folder."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from analysis.runs.manifest import Manifest
from experiments.execution.batches import Batches
from experiments.execution.drawing import Drawing
from experiments.execution.executors import Executor
from experiments.execution.jobs import Chores, Job
from experiments.planning.trial_sources import TrialSource
from experiments.progress import note, progress_bar
from experiments.storage.merging import ShardStore
from experiments.storage.shard_writer import ShardWriter
from experiments.storage.stored_trials import Stored


def run_trials(
    sources: Sequence[TrialSource],
    workers: Executor,
    drawing: Drawing,
    folder: Path,
    manifest: Manifest,
    stored: Stored,
    *,
    total: int,
    hang_seconds: float,
    may_give_up: bool = False,
) -> bool:
    """Run all that the sources offer, and merge the folder's small shards as they come.

    Say whether any trial failed, was cut short or was forfeited.
    """
    # On Ctrl-C too the writes are finished, before Ray takes its time to stop.
    # The path is absolute, since a plug-in in this process has a working folder of its own.
    with contextlib.closing(ShardWriter(folder.absolute())) as writer:
        store, merges = ShardStore(writer, stored.sound), Chores()
        batches = Batches(sources, drawing, manifest, hang_seconds, store.add)
        workload, compiling = batches.workload, batches.compiling

        def queue_merges(*, is_last: bool) -> bool:
            # A lone worker may be this process, whose timed searches no thread must disturb.
            writer.settle(0 if is_last else workers.workers - 1)
            for merge in (due := store.merges_due(is_last=is_last)):
                merges.add("the run's shards", *merge, is_light=True)
            return bool(due)

        def next_job() -> Job | None:
            queue_merges(is_last=False)
            return merges.take() or batches.take(workers.workers)

        with progress_bar(total) as update:

            def show() -> None:
                seconds = batches.seconds_left / workers.workers
                update(min(workload.trials_left, total), seconds, len(compiling.pending))

            if compiling.pending:
                show()
            for _ in workers.run(next_job):
                show()
                if may_give_up and workload.trials_left and workload.all_are_failing:
                    note("Stopping early: every trial so far has failed, in every cell tried.")
                    writer.settle()
                    return True
            show()
        while queue_merges(is_last=True):
            list(workers.run(merges.take))
        store.delete_litter()
    return workload.has_troubles
