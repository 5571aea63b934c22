"""Run stored trials again, into a scratch folder."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from analysis.runs.factors import is_timed
from analysis.runs.format import MANIFEST
from analysis.runs.loading import Run, read_run
from analysis.wording import SIDES
from experiments.execution.executors import Executor
from experiments.planning.experiment import Experiment
from experiments.planning.trial_plan import Trial
from experiments.planning.trial_sources import GridSource
from experiments.storage.manifest import new_manifest
from experiments.storage.row_writer import RowWriter
from experiments.trial_loop import run_trials


def run_again(
    experiment: Experiment, original: Run, trials: Collection[str], workers: Executor
) -> Run:
    """Return these trials' new rows. A timed search stops at the node where the original did."""
    stops = _clock_stops(original)

    def select(trial: Trial) -> Trial | None:
        return trial._replace(stops=stops.get(trial.id)) if trial.id in trials else None

    with tempfile.TemporaryDirectory(prefix="plylab-") as scratch:
        (Path(scratch) / MANIFEST).write_text(json.dumps(manifest := new_manifest(experiment)))
        sources = [GridSource(study, select) for study in experiment.studies]
        writer = RowWriter(Path(scratch), manifest)
        run_trials(sources, workers, writer, len(trials), may_give_up=False)
        return read_run(Path(scratch))


def unrepeatable_forfeits(run: Run) -> set[str]:
    """Return the trials in which a fault depended on the clock."""
    if (games := run.games).empty:
        return set()
    is_on_the_clock = (
        is_timed(games) | is_timed(games, "opponent") | games["fault"].isin(["timeout"])
    )
    return set(games.loc[games["fault"].notna() & is_on_the_clock, "trial"])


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
