"""Running a stored run again, and comparing the rows."""

import dataclasses
import json
import random
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from analysis.runs.differences import Difference, differences
from analysis.runs.factors import is_timed
from analysis.runs.format import CONFIG, MANIFEST, read_manifest
from analysis.runs.loading import Run, read_run
from experiments.config.keys import RESOURCE_KEYS
from experiments.config.loading import load_experiment
from experiments.config.overrides import parse_overrides
from experiments.execution.batches import Batches
from experiments.execution.executors import executor
from experiments.machines import code_hash
from experiments.planning.preflight import check_memory
from experiments.planning.trial_plan import Trial
from experiments.progress import note
from experiments.storage.manifest import new_manifest
from experiments.storage.row_writer import RowWriter
from experiments.sweep import run_trials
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
    """Changes nothing in `folder`, and runs its plug-ins only on `trust`."""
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
    stops = _clock_stops(original)

    def select(trial: Trial) -> Trial | None:
        return trial._replace(stops=stops.get(trial.id)) if trial.id in chosen else None

    with tempfile.TemporaryDirectory(prefix="plylab-") as scratch:
        (Path(scratch) / MANIFEST).write_text(json.dumps(fresh := new_manifest(experiment)))
        with executor(experiment.resources) as workers:
            note(f"{experiment.name}: running {len(chosen):,} trials again, {workers.where}")
            batches, writer = Batches(experiment.studies, select), RowWriter(Path(scratch), fresh)
            run_trials(batches, workers, writer, len(chosen), may_give_up=False)
        differing, first = differences(original, read_run(Path(scratch)), chosen)
    planned = sum(study.trial_count for study in experiment.studies)
    planned -= sum(map(original.trials_spared, manifest["studies"]))
    return Reproduction(planned, len(ids), len(chosen), original.damaged, differing, first)


def _clock_stops(run: Run) -> dict[str, tuple[int, ...]]:
    """For each timed trial, the node count at which each of its searches ended, in order."""
    stops: dict[str, tuple[int, ...]] = {}
    for rows, sides in [(run.searches, ["agent"]), (run.moves, ["agent", "opponent"])]:
        if not rows.empty:
            timed = pd.concat([is_timed(rows, side) for side in sides], axis=1).any(axis=1)
            counts = rows.loc[timed, ["trial", "nodes"]].dropna().groupby("trial")["nodes"]
            stops |= {trial: tuple(nodes.tolist()) for trial, nodes in counts}
    return stops
