"""A sweep runs an experiment's trials into its folder, and then writes the report."""

import functools
import importlib
from collections.abc import Iterable
from pathlib import Path

from analysis.wording import plural
from experiments.config.loading import Overrides, Source, load_experiment
from experiments.execution.drawing import Drawing
from experiments.execution.executors import Executor, executor
from experiments.execution.jobs import Job
from experiments.planning.engines import with_engines
from experiments.planning.experiment import Experiment
from experiments.planning.preflight import cautions, check_memory, uses_to_compile, why_interpreted
from experiments.planning.sampler import import_optuna
from experiments.planning.sequential_tests import SequentialSource
from experiments.planning.study import SequentialStudy, Study
from experiments.planning.trial_sources import DoneBefore, TrialSource, whole_grid
from experiments.planning.trying import Use
from experiments.planning.tuner import Tuner
from experiments.planning.tuning import TuningStudy
from experiments.progress import note
from experiments.resuming import done_before, locate
from experiments.storage.journals import with_journals
from experiments.storage.run_folder import opened_for
from experiments.surveying import survey_on
from experiments.trial_loop import run_trials
from experiments.upgrades import check_upgrade
from search.plugins.sources import Plugin

#: These are imported while the trials run, each in a few tenths of a second.
_FOR_THE_REPORT = ("pandas", "experiments.reporting", "analysis.figures.drawing")


def run(
    experiment: Source = None,
    overrides: Overrides = (),
    *,
    config_dir: str | Path | Iterable[str | Path] = (),
    report: bool = True,
    trust: bool = False,
) -> Path:
    """Run an experiment, write its report, and return the run folder.

    The experiment is a name, a file, a dict or a DictConfig; by default, the quickstart.
    `overrides` is a list as on the command line, such as `["agent.depth=2,4"]`, or a dict of dotted
    keys. `config_dir` holds presets of your own. With `report=False` only the rows are stored.
    Code from a run folder, and an engine that a file names, run only with `trust=True`.

    The same call again resumes an unfinished run, and plays nothing twice.
    """
    folders = [config_dir] if isinstance(config_dir, str | Path) else config_dir or ()
    loaded = load_experiment(experiment, overrides, config_dirs=folders, trust=trust)
    has_troubles = sweep(loaded, trust, is_to_report=report)
    if report or has_troubles:
        for warning in _report_warnings(loaded) if report else _failures(loaded.out):
            note(warning)
    return loaded.out.absolute()


def _failures(folder: Path) -> list[str]:
    """Say what a run without a report must not leave unsaid."""
    from analysis.report.data_warnings import missing_trials
    from analysis.report.forfeits import forfeit_warnings
    from analysis.runs.loading import RunOnDisk
    from analysis.tables.summaries import coverage

    stored = RunOnDisk(folder)
    return [*missing_trials(stored, coverage(stored)), *forfeit_warnings(stored)]


def _report_warnings(experiment: Experiment) -> list[str]:
    from experiments.reporting import report_on  # slow to import, and not needed on bad input

    return report_on(experiment.out, experiment.studies).warnings


def sweep(experiment: Experiment, trust: bool = False, *, is_to_report: bool = False) -> bool:
    """Run the trials that the run folder does not hold yet.

    Say whether any of its trials failed, was cut short or was forfeited.
    """
    check_memory(experiment)
    if "optuna" in experiment.extras:
        import_optuna()
    experiment = with_journals(with_engines(experiment, trust), experiment.out)
    imports = (functools.partial(importlib.import_module, name) for name in _FOR_THE_REPORT)
    with (
        executor(experiment, imports if is_to_report else ()) as workers,
        opened_for(
            experiment,
            workers.machines,
            functools.partial(survey_on, workers),
            functools.partial(check_upgrade, workers),
        ) as (manifest, stored),
    ):
        plan = plural(experiment.trial_count, "trial")
        if any(study.may_stop_early for study in experiment.studies):
            plan = f"at most {plan}"
        if len(stored.ids):
            plan += f", {len(stored.ids):,} of them done before"
        note(f"{experiment.name}: {plan}, {workers.where}, into {experiment.out}")
        for caution in cautions(experiment, _check_plugins(experiment, workers)):
            note(caution)
        drawing = Drawing()
        located = locate(experiment.studies, stored.ids, stored.highest, workers, drawing)
        done = done_before(experiment.out, located)
        sources = [_source_of(study, done) for study in experiment.studies]
        has_troubles = run_trials(
            sources,
            workers,
            drawing,
            experiment.out,
            manifest,
            stored,
            total=experiment.trial_count,
            hang_seconds=experiment.resources.hang_seconds,
            may_give_up=not len(stored.ids),
        )
    return has_troubles or stored.has_troubles


def _source_of(study: Study, done: DoneBefore) -> TrialSource:
    """Return what hands out the trials of each class of study."""
    if isinstance(study, TuningStudy):
        return Tuner(study, done)
    if isinstance(study, SequentialStudy):
        return SequentialSource(study, done)
    return whole_grid(study, done)


def _check_plugins(experiment: Experiment, workers: Executor) -> dict[Use, str | None]:
    """Have the workers compile the new plug-ins, and say why any must run interpreted."""
    reasons: dict[Use, str | None] = {}

    def job_for(uses: list[Use]) -> Job:
        return Job(
            "a plug-in",
            functools.partial(why_interpreted, uses, experiment.resources.hang_seconds),
            lambda found: reasons.update(zip(uses, found, strict=True)),
            # If it kills its worker, so will its trials, and their rows will say so.
            lambda _: reasons.update(dict.fromkeys(uses)),
        )

    if groups := uses_to_compile(experiment):
        names = (name for uses in groups for name, _ in uses[0].plugins_and_settings)
        count = len({name for name in names if isinstance(name, Plugin)})
        note(f"Compiling and checking {plural(count, 'plug-in')}")
        jobs = map(job_for, groups)
        list(workers.run(lambda: next(jobs, None)))
    return reasons
