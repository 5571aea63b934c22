"""A sweep from end to end."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from analysis.run_format import RunFolderError
from experiments.batches import Batches
from experiments.cautions import cautions
from experiments.config.experiment import Experiment, load_experiment
from experiments.execution import execute
from experiments.local_ray import usable_cores
from experiments.row_writer import RowWriter
from experiments.run_folder import opened_for
from experiments.terminal import note, progress_bar
from search import InputError


def run(experiment: str | Path = "quickstart", overrides: Iterable[str] = ()) -> Path:
    """Run an experiment, by name or file, write its report, and return the run folder."""
    loaded = load_experiment(experiment, overrides)
    sweep(loaded)
    from analysis.report import write_report  # slow to import, and not needed on bad input

    write_report(loaded.out)
    return loaded.out.absolute()


def worker_count(experiment: Experiment) -> int:
    return usable_cores() if experiment.workers is None else experiment.workers


def sweep(experiment: Experiment) -> None:
    """Run the trials that the run folder does not hold yet."""
    workers = worker_count(experiment)
    total = sum(study.trial_count for study in experiment.studies)
    with contextlib.ExitStack() as stack:
        try:
            writer = RowWriter(experiment.out, stack.enter_context(opened_for(experiment)))
        except RunFolderError as error:
            raise InputError(str(error)) from None
        batches = Batches(experiment.studies, writer.stored)
        _announce(experiment, total, len(writer.stored), workers)
        results = stack.enter_context(contextlib.closing(execute(batches, workers)))
        stack.callback(writer.flush)  # on Ctrl-C too, and before Ray takes its time to stop
        show = stack.enter_context(progress_bar(total))
        for finished in results:
            writer.add(finished)
            show(batches.trials_left, batches.seconds_left / max(workers, 1))


def _announce(experiment: Experiment, total: int, stored: int, workers: int) -> None:
    where = f"on {workers} Ray worker{'s' * (workers > 1)}" if workers else "in this process"
    already = f", {stored:,} of them done before" if stored else ""
    note(f"{experiment.name}: {total:,} trials{already}, {where}, into {experiment.out}")
    for caution in cautions(experiment):
        note(caution)
