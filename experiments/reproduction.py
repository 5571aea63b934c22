"""A reproduction runs a stored run again, and compares the rows."""

import dataclasses
import random
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from analysis.runs.differences import SHOWN, Difference, differences
from analysis.runs.format import CONFIG
from analysis.runs.loading import Run, read_run
from analysis.runs.manifest import Manifest, read_manifest
from analysis.wording import plural
from experiments.config.composing.overrides import parse_overrides
from experiments.config.keys import RESOURCE_KEYS
from experiments.config.loading import load_experiment
from experiments.execution.executors import executor
from experiments.machines import code_hash, engine_hashes
from experiments.planning.engines import with_engines
from experiments.planning.experiment import Experiment
from experiments.planning.preflight import check_memory
from experiments.planning.trial_plan import Trial, trials_of
from experiments.progress import note
from experiments.rerunning import (
    counted_otherwise,
    past_node_limits,
    run_again,
    unrepeatable_forfeits,
)
from experiments.rule_checks import breaches
from experiments.storage.journals import with_journals
from search import InputError
from search.validation import nearest


@dataclasses.dataclass(frozen=True)
class Reproduction:
    """What `reproduce` found. Its counts are of trials."""

    planned: int
    stored: int
    checked: int
    damaged: list[str]
    differing: int  # trials
    first_differences: list[Difference]
    #: By study, so many of the trials checked cannot be repeated, and were held to the rules.
    by_rules: Mapping[str, int]
    #: So many more differ for each of these reasons, which the changelog gives.
    redefined: Mapping[str, int]


def reproduce(
    folder: Path, overrides: Iterable[str] = (), *, sample: int | None = None, trust: bool = False
) -> Reproduction:
    """Reproduce a run. This changes nothing in `folder`, and runs its plug-ins only on `trust`."""
    manifest, overrides = read_manifest(folder), list(overrides)
    for key in parse_overrides(overrides):
        if key not in RESOURCE_KEYS:
            raise InputError(
                f"{key} would change the run; did you mean {nearest(key, RESOURCE_KEYS)}?"
            )
    if sample is not None and sample < 1:
        raise InputError(f"--sample {sample} must be at least 1")
    # Where it runs is for this user to say, and never for the folder.
    here = ["~ray.workers", "~ray.address", *overrides]
    experiment = with_journals(load_experiment(folder / CONFIG, here, trust=trust), folder)
    check_memory(experiment)
    if manifest["code"] != code_hash():
        note(f"note: the run was made by search code {manifest['code']}, and this is {code_hash()}")

    original = read_run(folder)
    ids = pd.concat([original.searches["trial"], original.games["trial"]]).unique().tolist()
    chosen = set(random.sample(ids, sample) if sample and sample < len(ids) else ids)
    experiment = _with_steady_engines(experiment, manifest, trust)
    if over_limit := past_node_limits(original):
        note(
            f"note: in {plural(len(over_limit), 'trial')} a class passed its node limit, which the "
            "release that made the run allowed. That is now a fault, so they are not played again"
        )
    by_rules = _unrepeatable(experiment, unrepeatable_forfeits(original) | over_limit, chosen)
    breached = list(breaches(original, by_rules))
    exact = chosen - {trial.id for trial in by_rules}
    differing, first, redefined = (
        _run_and_compare(experiment, original, exact) if exact else (set(), [], {})
    )
    differing |= {trial for trial, _ in breached}
    first = [*first, *(difference for _, difference in breached)][:SHOWN]
    planned = experiment.trial_count
    planned -= sum(study.trials for study in original.studies.values()) - original.trials_planned
    studies = Counter(trial.cell.study for trial in by_rules)
    return Reproduction(
        planned, len(ids), len(chosen), original.damaged, len(differing), first, studies, redefined
    )


def _unrepeatable(experiment: Experiment, forfeits: set[str], chosen: set[str]) -> list[Trial]:
    return [
        trial
        for study in experiment.studies
        for cell in study.cells_played
        if forfeits or not experiment.is_repeatable(cell)
        for trial in trials_of(study, cell)
        if trial.id in chosen and (trial.id in forfeits or not experiment.is_repeatable(cell))
    ]


def _with_steady_engines(experiment: Experiment, manifest: Manifest, trust: bool) -> Experiment:
    """Ask the engines whose games may repeat. The games of any other are held to the rules."""
    studies = [
        dataclasses.replace(study, cells=tuple(cell for cell in study.cells if cell.may_repeat))
        for study in experiment.studies
    ]
    if not any(cell.engines for study in studies for cell in study.cells):
        return experiment
    if not trust:
        note("note: only --trust would start the run's engines, to play their games again")
        return experiment
    asked = with_engines(dataclasses.replace(experiment, studies=tuple(studies)), trust)
    for command, name in asked.engines.items():
        if (was := manifest.get("engines", {}).get(command)) != name:
            note(f"note: {command} was {was}, and here is {name}")
    for file, now in engine_hashes(asked.needs).items():
        if manifest["engine_hashes"].get(file, now) != now:
            note(f"note: by its hash, {file} is not the one that made the run")
    return dataclasses.replace(asked, studies=experiment.studies)


def _run_and_compare(
    experiment: Experiment, original: Run, trials: set[str]
) -> tuple[set[str], list[Difference], dict[str, int]]:
    with executor(experiment) as workers:
        note(f"{experiment.name}: running {len(trials):,} trials again, {workers.where}")
        again = run_again(experiment, original, trials, workers)
    for detail in sorted(_load_faults(again) - _load_faults(original))[:SHOWN]:
        note(f"note: a player does not load as it did, and may lack a file of its own: {detail}")
    (differing, first), redefined = differences(original, again, trials), {}
    for reason, affected in counted_otherwise(original).items():
        if excused := differing & affected:
            redefined[reason] = len(excused)
            differing, first = differences(original, again, differing - excused)
    return differing, first, redefined


def _load_faults(run: Run) -> set[str]:
    return set(run.games.loc[run.games["fault"].isin(["load"]), "fault_detail"].dropna())
