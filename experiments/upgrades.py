"""A run resumes under another plylab or library only if a sample of it comes out the same."""

import itertools
import random
from typing import TYPE_CHECKING

from analysis.runs.manifest import EarlierEntry, Manifest
from analysis.wording import plural
from experiments.execution.executors import Executor
from experiments.planning.cell import Cell
from experiments.planning.experiment import Experiment
from experiments.planning.study import Study
from experiments.planning.trial_plan import trials_of
from experiments.progress import note
from experiments.storage.run_folder import refusal
from experiments.storage.stored_trials import TrialIds

if TYPE_CHECKING:
    import pandas as pd

    from analysis.runs.loading import Run

_MOST_CELLS, _TRIALS = 300, 60
_SECONDS = 20.0  # of stored search time; each study's quickest trial is run whatever it takes
_TRIALS_TO_SCAN = 1000  # in a cell, which may be new and have none stored
_SECONDS_FOR_A_SPEED = 0.005


def check_upgrade(
    workers: Executor, experiment: Experiment, old: Manifest, new: Manifest, stored: TrialIds
) -> list[EarlierEntry]:
    """Return the manifest's list of earlier versions, or refuse to mix rows that differ."""
    earlier, changes = list(old["earlier"]), _changes(old, new)
    # A plug-in is always checked, since it may depend on more than its files.
    if not (changes or new["plugins"]) or not len(stored):
        return earlier
    cause = " and ".join(changes) or "a plug-in may depend on its environment"
    if old["limits_nodes_alone"]:
        _check_limits_mean_the_same(experiment)
    speed = _compare_sample(experiment, workers, stored, cause)
    if not changes:
        return earlier
    if trials := max(len(stored) - sum(version["trials"] for version in earlier), 0):
        earlier.append(
            {
                "code": old["code"],
                "versions": old["versions"],
                "plugins": old["plugins"],
                "trials": trials,
                "speed": None,
            }
        )
    earlier[-1]["speed"] = speed
    return earlier


def _check_limits_mean_the_same(experiment: Experiment) -> None:
    """A sample could miss the cells whose node limit has changed its meaning."""
    from analysis.runs.loading import read_run
    from experiments.rerunning import WORK_LIMIT, counted_otherwise

    may_differ = any(
        agent.nodes and "evaluator" in str(agent.ordering) for agent in experiment.agents
    )
    if may_differ and counted_otherwise(read_run(experiment.out))[WORK_LIMIT]:
        raise refusal(experiment, WORK_LIMIT)


def _changes(old: Manifest, new: Manifest) -> list[str]:
    changes = ["plylab's code has changed"] if old["code"] != new["code"] else []
    return changes + [
        f"{library} went from {version} to {new['versions'][library]}"
        for library, version in old["versions"].items()
        if new["versions"].get(library, version) != version
    ]


def _compare_sample(
    experiment: Experiment, workers: Executor, stored: TrialIds, cause: str
) -> float | None:
    """Return how many times as fast the sample ran, if it ran long enough to say."""
    from analysis.runs.differences import differences  # pandas is slow to import
    from analysis.runs.loading import read_run
    from experiments.rerunning import run_again, unrepeatable_forfeits

    by_cell = _stored_in_cells(experiment, stored)
    original = read_run(experiment.out, set(itertools.chain(*by_cell)))
    if not (sample := _within_budget(_seconds(original)) - unrepeatable_forfeits(original)):
        return None
    note(f"note: {cause}, so running {plural(len(sample), 'stored trial')} again")
    again = run_again(experiment, original, sample, workers)
    if differing := differences(original, again, sample)[0]:
        # A cell that differs from itself says nothing about the change.
        fickle = differences(again, run_again(experiment, original, sample, workers), sample)[0]
        unchecked = {trial for cell in by_cell if fickle.intersection(cell) for trial in cell}
        if differing - unchecked:
            first = differences(original, again, differing - unchecked)[1][0]
            raise refusal(
                experiment,
                f"{cause}, and {len(differing)} of {plural(len(sample), 'stored trial')} came out "
                f"otherwise. In {first.table} {first.row}, {first.column or 'there'} was "
                f"{first.stored} and is now {first.again}",
            )
        note("warning: a plug-in plays differently every time, so its stored rows are unchecked")
        return None
    before, now = (_seconds(run).droplevel(0)[list(sample)].sum() for run in (original, again))
    return round(float(before / now), 2) if min(before, now) > _SECONDS_FOR_A_SPEED else None


def _stored_in_cells(experiment: Experiment, stored: TrialIds) -> list[list[str]]:
    """List a few stored trials for each cell, or for each of a sample of cells."""
    cells = [
        (study, cell)
        for study in experiment.studies
        for cell in study.cells_played
        if experiment.is_repeatable(cell)
    ]
    random.Random(0).shuffle(cells)
    each = max(_TRIALS // max(len(cells), 1), 2)

    def stored_in(study: Study, cell: Cell) -> list[str]:
        planned = itertools.islice(trials_of(study, cell), _TRIALS_TO_SCAN)
        return list(itertools.islice((trial.id for trial in planned if trial.id in stored), each))

    return list(itertools.islice(filter(None, itertools.starmap(stored_in, cells)), _MOST_CELLS))


def _seconds(run: "Run") -> "pd.Series":
    """Return each trial's search time, by study and trial."""
    import pandas as pd

    rows = pd.concat([frame[["study", "trial", "seconds"]] for frame in (run.searches, run.moves)])
    return rows.groupby(["study", "trial"], observed=True)["seconds"].sum()


def _within_budget(seconds: "pd.Series") -> set[str]:
    quickest_first = seconds.sort_values()
    chosen = quickest_first.cumsum() <= _SECONDS
    chosen |= ~quickest_first.index.get_level_values("study").duplicated()
    return set(quickest_first[chosen].index.get_level_values("trial"))
