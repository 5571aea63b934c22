"""The loop that hands trials to the workers, and their rows to the writer."""

from collections.abc import Sequence

from experiments.execution.batches import Batches
from experiments.execution.executors import Executor
from experiments.planning.trial_sources import TrialSource
from experiments.progress import note, progress_bar
from experiments.storage.row_writer import RowWriter


def run_trials(
    sources: Sequence[TrialSource],
    workers: Executor,
    writer: RowWriter,
    total: int,
    *,
    may_give_up: bool,
) -> None:
    batches = Batches(sources)
    try:
        with progress_bar(total) as update:

            def show() -> None:
                seconds = (batches.seconds_left + batches.compiling.seconds_left) / workers.workers
                update(min(batches.trials_left, total), seconds, len(batches.compiling.pending))

            if batches.compiling.pending:
                show()
            for results in workers.run(batches):
                writer.add(results)
                show()
                if may_give_up and batches.trials_left and batches.all_are_failing:
                    note("Stopping early: every trial so far has failed, in every cell tried.")
                    return
    finally:
        writer.flush()  # on Ctrl-C too, and before Ray takes its time to stop
