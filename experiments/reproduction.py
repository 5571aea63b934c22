"""A reproduction runs a stored run again, and compares the rows."""

import dataclasses
import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from analysis.runs.differences import Difference, differences
from analysis.runs.factors import is_timed
from analysis.runs.format import CONFIG, MANIFEST
from analysis.runs.loading import Run, read_run
from analysis.runs.manifest import read_manifest
from experiments.config.keys import RESOURCE_KEYS, SIDES
from experiments.config.loading import load_experiment
from experiments.config.overrides import parse_overrides
from experiments.execution.executors import executor
from experiments.machines import code_hash
from experiments.planning.preflight import check_memory
from experiments.planning.trial_plan import Trial
from experiments.planning.trial_sources import GridSource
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
    stops = _clock_stops(original)

    def select(trial: Trial) -> Trial | None:
        return trial._replace(stops=stops.get(trial.id)) if trial.id in chosen else None

    with tempfile.TemporaryDirectory(prefix="plylab-") as scratch:
        (Path(scratch) / MANIFEST).write_text(json.dumps(fresh := new_manifest(experiment)))
        with executor(experiment.resources) as workers:
            note(f"{experiment.name}: running {len(chosen):,} trials again, {workers.where}")
            sources = [GridSource(study, select) for study in experiment.studies]
            writer = RowWriter(Path(scratch), fresh)
            run_trials(sources, workers, writer, len(chosen), may_give_up=False)
        differing, first = differences(original, read_run(Path(scratch)), chosen)
    planned = sum(study.trial_count for study in experiment.studies)
    planned -= sum(study.trials for study in original.studies.values()) - original.trials_planned
    return Reproduction(planned, len(ids), len(chosen), original.damaged, differing, first)


def _clock_stops(run: Run) -> dict[str, dict[str, tuple[int, ...]]]:
    """For each trial and each of its timed sides, list the node counts at which searches ended."""
    stops: dict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)
    by_side = [("agent", run.searches)]
    by_side += [(side, run.moves[run.moves["side"] == side]) for side in SIDES]
    for side, rows in by_side:
        if not rows.empty:
            timed = rows.loc[is_timed(rows, side), ["trial", "nodes"]].dropna()
            for trial, nodes in timed.groupby("trial")["nodes"]:
                stops[trial][side] = tuple(nodes.tolist())
    return stops
