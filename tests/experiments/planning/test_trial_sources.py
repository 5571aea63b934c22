"""Spans give a plan's trials however they are cut, whoever draws their openings."""

import itertools
import pickle
import random

import numpy as np
import pyarrow.parquet as pq
import pytest

from analysis import load_run
from experiments import resuming, run
from experiments.config.loading import load_experiment
from experiments.execution import drawing, workload
from experiments.execution.batches import Batches
from experiments.execution.drawing import Drawing
from experiments.execution.executors import InProcess
from experiments.planning import openings
from experiments.planning.trial_plan import Span, trials_of
from experiments.planning.trial_sources import DoneBefore, whole_grid
from experiments.storage.manifest import new_manifest

NOTHING_DONE = DoneBefore({}, lambda study, cell: {})
PLANS = [
    "matches game=tictactoe opening_plies=2 pairs=150",  # which run out, and go round
    "matches game=tictactoe opening_plies=8 pairs=90",  # with many dead ends
    "matches game=isolation_5x5 opening_plies=5 pairs=120",
    "matches game=isolation_5x5 opening_plies=3 opening_balance=1 pairs=60",
    "matches game=incremental opening_plies=2 pairs=30",
    "matches game=tictactoe positions=book.txt shuffle_positions=true pairs=23",
    "searches game=tictactoe positions=book.txt repeats=4",
    "searches game=connect4 agent.depth=1 opening_plies=3 repeats=400",
    "searches game=tictactoe position=b2 repeats=9",
]


@pytest.fixture
def shared_soon(monkeypatch, tmp_path):
    """Workers draw all but the first few openings, as they do in a long run."""
    for module in (openings, drawing):
        monkeypatch.setattr(module, "FEW_OPENINGS", 4)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book.txt").write_text("a1\nb2\na1b2\nc3a2\nb1\n")


@pytest.mark.parametrize("plan", PLANS)
def test_spans_cut_anywhere_and_taken_in_any_order_give_the_planned_trials(plan, shared_soon):
    name, *words = plan.split()
    (study,) = load_experiment(name, words).studies
    (cell,) = study.cells
    planned = list(trials_of(study, cell))
    assert len(planned) == study.trials_in(cell)
    for seed in range(5):
        chance, shared, found = random.Random(seed), Drawing(), {}
        cuts = [0, *sorted(chance.sample(range(1, len(planned)), 6)), len(planned)]
        spans = [Span(cell, range(*ends)) for ends in itertools.pairwise(cuts)]
        for span in chance.sample(spans, len(spans)):
            while shared.at_hand(study, span) != span.places:
                shared.draw_more(study, span, lambda: None)
                list(InProcess().run(shared.chores.take))
            sent = pickle.loads(pickle.dumps(shared.assignment(study, span)))
            found.update(zip(span.places, sent.trials(), strict=True))
        assert [found[place] for place in sorted(found)] == planned


@pytest.mark.parametrize("seed", range(20))
def test_what_is_missing_is_every_place_that_is_not_stored(seed):
    (study,) = load_experiment("searches", ["repeats=12"]).studies
    (cell,) = study.cells
    stored = sorted(random.Random(seed).sample(range(12), seed % 13))
    done = NOTHING_DONE._replace(places={cell.identity: np.array(stored, np.int64)})
    missing = [place for span in done.missing(study, cell) for place in span.places]
    assert missing == [place for place in range(12) if place not in stored]


@pytest.mark.parametrize("plan", [PLANS[0], PLANS[2], PLANS[6]])
def test_a_run_with_holes_anywhere_resumes_to_the_same_rows(
    plan, shared_soon, monkeypatch, assert_same_rows, tmp_path, capsys
):
    name, *words = [*plan.split(), "agent.depth=1,2", "ray.workers=0"]
    words += ["opponent.depth=1"] * (name == "matches")
    whole = load_run(run(name, [*words, "out=whole"], report=False))
    monkeypatch.setattr(resuming, "IDS_A_JOB", 7)
    with monkeypatch.context() as patch:
        patch.setattr(workload, "BATCH_ROWS", (len(whole.moves) or 80) // 10)
        patch.setattr("experiments.storage.merging.LARGE_ROWS", 0)
        folder = run(name, [*words, "out=holed"], report=False)
    shards = sorted(folder.glob("games/*" if name == "matches" else "searches/*"))
    for path in random.Random(0).sample(shards, len(shards) // 2):
        path.unlink()
    with pytest.warns(UserWarning, match="Unfinished"):
        kept = load_run(folder).trials_done
    run(name, [*words, "out=holed"], report=False)
    assert f"{kept} of them done before" in capsys.readouterr().err
    assert_same_rows(load_run(folder), whole)
    rows = sum(pq.read_metadata(path).num_rows for path in shards[0].parent.iterdir())
    assert rows == len(whole.games) + len(whole.searches)  # so none was run twice


def test_every_cell_of_every_study_gets_one_trial_before_any_gets_two():
    experiment = load_experiment("pruning_bounds")
    sources = [whole_grid(study, NOTHING_DONE) for study in experiment.studies]
    batches, numbers = Batches(sources, Drawing(), new_manifest(experiment), 60, print), []
    cells = sum(len(study.cells) for study in experiment.studies)
    while len(numbers) <= cells:
        (batch,) = batches.take(workers=1).call.args  # a second might be given a loop to compile
        numbers += [trial.number for part in batch.assignments for trial in part.trials()]
    assert len(sources) > 1
    assert numbers[: cells + 1] == [0] * cells + [1]
