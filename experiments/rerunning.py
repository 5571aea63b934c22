"""Run stored trials again, into a scratch folder."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from analysis.runs.factors import is_timed
from analysis.runs.format import MANIFEST
from analysis.runs.loading import Run, read_run
from analysis.runs.trial_ids import id_numbers
from analysis.wording import SIDES
from experiments.execution.drawing import Drawing
from experiments.execution.executors import Executor
from experiments.planning.cell import Cell
from experiments.planning.experiment import Experiment
from experiments.planning.trial_plan import Span
from experiments.planning.trial_sources import TrialSource, in_order, runs_of
from experiments.resuming import locate
from experiments.storage.manifest import new_manifest
from experiments.storage.stored_trials import Stored, TrialIds
from experiments.trial_loop import run_trials
from search.plugins.sources import looks_like_plugin
from search.runtime.budget import ClockStop

WORK_LIMIT = "a node limit now counts ordering_scores too"
TABLE_FRACTIONS = "minimax no longer drops the fraction of a value that it takes from its table"
USERS_COUNTS = "a user's algorithm now has a node for each game.play, and a leaf for each evaluate"


def run_again(
    experiment: Experiment, original: Run, trials: Collection[str], workers: Executor
) -> Run:
    """Return these trials' new rows. A timed search stops at the node where the original did."""
    by_id, drawing = _clock_stops(original), Drawing()
    stops = dict(zip(id_numbers(by_id).tolist(), by_id.values(), strict=True))
    ids, highest = TrialIds([id_numbers(trials)]), _highest_numbers(original)
    located = locate(experiment.studies, ids, highest, workers, drawing)

    def spans_of(cell: Cell) -> list[Span]:
        if not (found := located.get(cell.identity)):
            return []
        replayed = {
            place: stops[trial] for place, trial in found.by_place().items() if trial in stops
        }
        return [Span(cell, places, replayed) for places in runs_of(found.places)]

    with tempfile.TemporaryDirectory(prefix="plylab-") as scratch:
        (Path(scratch) / MANIFEST).write_text(json.dumps(manifest := new_manifest(experiment)))
        run_trials(
            [TrialSource(study, in_order(study, spans_of)) for study in experiment.studies],
            workers,
            drawing,
            Path(scratch),
            manifest,
            Stored(),
            total=len(trials),
            hang_seconds=experiment.resources.hang_seconds,
        )
        return read_run(Path(scratch))


def _highest_numbers(run: Run) -> dict[str, int]:
    return {
        str(study): int(highest)
        for rows, number in [(run.searches, "repeat"), (run.games, "pair")]
        for study, highest in rows.groupby("study", observed=True)[number].max().items()
    }


def unrepeatable_forfeits(run: Run) -> set[str]:
    """Return the trials in which a fault depended on the clock."""
    if (games := run.games).empty:
        return set()
    is_on_the_clock = (
        is_timed(games) | is_timed(games, "opponent") | games["fault"].isin(["timeout"])
    )
    return set(games.loc[games["fault"].notna() & is_on_the_clock, "trial"])


def past_node_limits(run: Run) -> set[str]:
    """Return the trials in which a class passed its node limit, as it could until 0.2.0."""
    trials: set[str] = set()
    for side, rows in _by_side(run):
        is_over = rows[f"{side}_algorithm"].isin(["class"]) & (
            rows["nodes"] > rows[f"{side}_nodes"]
        )
        trials.update(rows.loc[is_over.fillna(False), "trial"])
    return trials


def counted_otherwise(run: Run) -> dict[str, set[str]]:
    """For each count that was redefined after a run was made, return the trials that have it."""
    found: dict[str, set[str]] = defaultdict(set)
    for side, rows in _by_side(run) if run.manifest["limits_nodes_alone"] else ():
        has_scores = rows[f"{side}_nodes"].notna() & (rows["ordering_scores"] > 0).fillna(False)
        found[WORK_LIMIT].update(rows.loc[has_scores, "trial"])
        algorithms = rows[f"{side}_algorithm"]
        has_hits = algorithms.isin(run.traits.full_width) & (rows["table_hits"] > 0).fillna(False)
        found[TABLE_FRACTIONS].update(rows.loc[has_hits, "trial"])
        is_users = algorithms.isin(
            [name for name in algorithms.unique() if looks_like_plugin(name)]
        )
        found[USERS_COUNTS].update(rows.loc[is_users, "trial"])
    return found


def _by_side(run: Run) -> list[tuple[str, pd.DataFrame]]:
    """Return the searches and the moves, with the side that made them."""
    moves = ((side, run.moves[run.moves["side"] == side]) for side in SIDES)
    return [(side, rows) for side, rows in (("agent", run.searches), *moves) if len(rows)]


def _clock_stops(run: Run) -> dict[str, dict[str, tuple[ClockStop, ...]]]:
    """For each trial and each of its timed sides, say what the clock did to its searches."""
    stops: dict[str, dict[str, tuple[ClockStop, ...]]] = defaultdict(dict)
    for side, rows in _by_side(run):
        timed = rows[is_timed(rows, side) & rows["nodes"].notna()]
        columns = (timed[name].tolist() for name in ("nodes", "seconds_allowed", "clock_marks"))
        each = [
            ClockStop(nodes, seconds, json.loads(marks) if isinstance(marks, str) else ())
            for nodes, seconds, marks in zip(*columns, strict=True)
        ]
        for trial, places in timed.groupby("trial", observed=True).indices.items():
            stops[str(trial)][side] = tuple(each[place] for place in places)
    return stops
