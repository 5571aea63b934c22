"""A reproduction runs a stored run again, and compares the rows."""

import dataclasses
import random
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from analysis.runs.differences import Difference, differences
from analysis.runs.format import CONFIG
from analysis.runs.loading import read_run
from analysis.runs.manifest import read_manifest
from experiments.config.keys import RESOURCE_KEYS
from experiments.config.loading import load_experiment
from experiments.config.overrides import parse_overrides
from experiments.execution.executors import executor
from experiments.machines import code_hash
from experiments.planning.preflight import check_memory
from experiments.progress import note
from experiments.rerunning import run_again
from search import InputError
from search.validation import nearest


@dataclasses.dataclass(frozen=True)
class Reproduction:
    planned: int
    stored: int
    checked: int
    damaged: list[str]
    differing: int  # trials
    first_differences: list[Difference]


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
    experiment = load_experiment(folder / CONFIG, here, trust=trust)
    check_memory(experiment)
    if manifest["code"] != code_hash():
        note(f"note: the run was made by search code {manifest['code']}, and this is {code_hash()}")

    original = read_run(folder)
    ids = pd.concat([original.searches["trial"], original.games["trial"]]).unique().tolist()
    chosen = set(random.sample(ids, sample) if sample and sample < len(ids) else ids)
    with executor(experiment) as workers:
        note(f"{experiment.name}: running {len(chosen):,} trials again, {workers.where}")
        again = run_again(experiment, original, chosen, workers)
    differing, first = differences(original, again, chosen)
    planned = sum(study.trial_count for study in experiment.studies)
    planned -= sum(study.trials for study in original.studies.values()) - original.trials_planned
    return Reproduction(planned, len(ids), len(chosen), original.damaged, len(differing), first)
