"""A sweep from end to end."""

from collections.abc import Callable, Iterable
from pathlib import Path

from experiments.config.loading import Experiment, load_experiment
from experiments.execution.batches import Batches
from experiments.execution.executors import InProcess, OnRay, executor
from experiments.planning.preflight import cautions, check_memory
from experiments.planning.sequential_tests import EarlyStops, Result, stored_pairs
from experiments.progress import note, progress_bar
from experiments.storage.row_writer import RowWriter
from experiments.storage.run_folder import opened_for


def run(experiment: str | Path = "quickstart", overrides: Iterable[str] = ()) -> Path:
    """Run an experiment, by name or file, write its report, and return the run folder."""
    loaded = load_experiment(experiment, overrides)
    sweep(loaded)
    from analysis.report.writing import write_report  # slow to import, and not needed on bad input

    for warning in write_report(loaded.out).warnings:
        note(warning)
    return loaded.out.absolute()


def sweep(experiment: Experiment) -> None:
    """Run the trials that the run folder does not hold yet."""
    check_memory(experiment)
    total = sum(study.trial_count for study in experiment.studies)
    with (
        executor(experiment.resources) as workers,
        opened_for(experiment, workers.machines) as (manifest, stored),
    ):
        already = f", {len(stored):,} of them done before" if len(stored) else ""
        at_most = "at most " * any(study.sprt for study in experiment.studies)
        plan = f"{at_most}{total:,} trial{'s' * (total > 1)}{already}"
        note(f"{experiment.name}: {plan}, {workers.where}, into {experiment.out}")
        for caution in cautions(experiment):
            note(caution)
        stops = EarlyStops(experiment.studies, stored_pairs(experiment.out, experiment.studies))
        batches = Batches(
            experiment.studies,
            lambda trial: trial if stops.is_needed(trial) and trial.id not in stored else None,
            stops.is_decided,
        )
        writer = RowWriter(experiment.out, manifest)
        run_trials(batches, workers, writer, total, not len(stored), stops.to_store)


def run_trials(
    batches: Batches,
    workers: InProcess | OnRay,
    writer: RowWriter,
    total: int,
    may_give_up: bool,
    to_store: Callable[[list[Result]], list[Result]] = list,
) -> None:
    try:
        with progress_bar(total) as show:
            for finished in workers.run(batches):
                writer.add(to_store(finished))
                show(min(batches.trials_left, total), batches.seconds_left / workers.workers)
                if may_give_up and batches.trials_left and batches.all_are_failing:
                    note("Stopping early: every trial so far has failed, in every cell tried.")
                    return
    finally:
        writer.flush()  # on Ctrl-C too, and before Ray takes its time to stop
