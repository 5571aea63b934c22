"""A tuning finds good weights, is honest about them, and gives the same rows however it is run."""

import json
import sys
from pathlib import Path

import pytest
import yaml

from analysis import load_run
from analysis.findings.tuning import TuningResults
from analysis.report.findings.passages import Passage
from analysis.tables.summaries import study_table
from experiments import run
from experiments.config.loading import load_experiment

#: Its error grows with the distance of its weights from these.
BEST = {"a": 1.0, "b": 3.0, "c": 2.0, "d": 0.5, "e": 3.5, "f": 1.5}
MADE_UP = """
def score(game, state, a=1.0, b=3.0, c=2.0, d=0.5, e=3.5, f=1.5):
    error = (a - 1)**2 + (b - 3)**2 + (c - 2)**2 + (d - 0.5)**2 + (e - 3.5)**2 + (f - 1.5)**2
    return state.lead + 200 * error**0.5 * ((state.key % 1009) ** 2 % 1009 / 1009 - 0.5)
"""
SMALL = {
    "kind": "tune",
    "game": "isolation_5x5",
    "agent": {
        "depth": [2, 3],
        "evaluator": "weighted",
        "params": {"theirs": "tag(log,interval(0.1,9))"},
    },
    "opponent": {"depth": 2},
    "candidates": 14,
    "pairs": 5,
    "validation_pairs": 30,
}


def config(**changes):
    return {"studies": {"s": SMALL | changes}}


def tuned(folder, *words, **changes):
    return run(config(**changes), ["ray.workers=0", *words, f"out={folder}"], report=False)


def answer(folder):
    loaded = load_run(folder)
    tuning = TuningResults(loaded, loaded.studies["s"], study_table(loaded, "s"))
    return " ".join(Passage(tuning.finding()).sentences)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "candidates", "tolerance"), [("ab", 60, 0.3), ("abcdef", 300, 0.5)]
)
def test_it_finds_the_known_best_weights(tmp_path, names, candidates, tolerance):
    (tmp_path / "made_up.py").write_text(MADE_UP)
    params = dict.fromkeys(names, "interval(0,4)")
    agent = {"depth": 1, "evaluator": f"{tmp_path}/made_up.py:score", "params": params}
    folder = tuned(
        tmp_path / "run",
        game={"name": "incremental", "branching": 4},
        opening_plies=0,
        agent=agent,
        opponent={"depth": 1, "params": {"noise": 1}},
        candidates=candidates,
        pairs=100,
        validation_pairs=500,
    )
    found = yaml.safe_load((folder / "tuned/s.yaml").read_text())["params"]
    assert found == pytest.approx(BEST, abs=tolerance)
    assert answer(folder).startswith("The gain is +")
    # The preset finds the run's own copy of the plug-in.
    (tmp_path / "made_up.py").unlink()
    later = load_experiment(
        ("matches"), [("game=incremental"), (f"agent={folder}/tuned/s.yaml")], trust=True
    )
    assert later.studies[0].cells[0].agent.params == found


@pytest.mark.slow
def test_parameters_that_do_nothing_seldom_show_a_gain(tmp_path):
    idle = {
        "agent": {"depth": 2, "exploration": "interval(0,1)"},
        "candidates": 4,
        "validation_pairs": 100,
    }
    answers = [answer(tuned(tmp_path / str(seed), f"seed={seed}", **idle)) for seed in range(40)]
    assert sum(text.startswith("No clear gain") for text in answers) >= 38


@pytest.mark.slow
def test_it_resumes_goes_on_and_reproduces(plylab, assert_same_rows):
    whole, broken = tuned("whole"), tuned("broken", candidates=9)
    games = load_run(whole).games
    met, fresh = (
        set(games.loc[(games["stage"] == "validation") == flag, "start_key"])
        for flag in (False, True)
    )
    assert (len(fresh), met & fresh) == (30, set())

    assert "1 earlier winner" in answer(tuned(broken))
    raised = load_run(broken).games
    assert set(raised.loc[~raised["finals_after"].isin([9]), "trial"]) == set(games["trial"])
    assert (whole / "tuned/s.yaml").read_text() == (broken / "tuned/s.yaml").read_text()
    assert "Identical" in plylab("reproduce broken ray.workers=0").out

    # A kill may leave any of the journal, and none of the rows that followed.
    killed = tuned("killed")
    journal = json.loads((killed / "tuned/s.json").read_text())
    (killed / "tuned/s.json").write_text(json.dumps({"draws": journal["draws"][:13], "finals": []}))
    for shard in killed.glob("*/*.parquet"):
        shard.unlink()
    assert_same_rows(load_run(tuned(killed)), load_run(whole))

    for change in ({"pairs": 6}, {"candidates": 13}, {"validation_pairs": 31}, {"seed": 1}):
        with pytest.raises(ValueError, match="only candidates can be raised"):
            tuned(whole, **change)


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_rows(tmp_path, assert_same_rows):
    runs = (tuned(tmp_path / str(count), f"ray.workers={count}", pairs=60) for count in (0, 2))
    assert_same_rows(*map(load_run, runs))


def test_the_report_and_the_preset(plylab):
    Path("t.yaml").write_text(yaml.safe_dump(config()))
    code, out, _ = plylab("run t.yaml ray.workers=0 out=run")
    assert (code, "openings that tuning never met" in " ".join(out.split())) == (0, True)
    assert "To use the winner: agent=run/tuned/s.yaml" in out
    names = ("validation", "progress", "agent_depth", "agent_params_theirs")
    assert {path.name for path in Path("run/figures").glob("*.png")} == {
        f"s.{name}.png" for name in names
    }
    assert json.loads(Path("run/claims.json").read_text()) == []
    winner = load_run("run").games.query("stage == 'validation'").iloc[0]
    (cell,) = (
        load_experiment("matches", ["game=isolation", "agent=run/tuned/s.yaml"]).studies[0].cells
    )
    assert all(
        winner[name] == cell.factors[name] for name in ("agent_depth", "agent_params_theirs")
    )


def test_a_comparison_gives_each_tunings_answer(plylab):
    runs = [tuned(f"seed{seed}", f"seed={seed}", candidates=2) for seed in (1, 2)]
    out = " ".join(plylab("report seed1 seed2 --out both").out.split())
    page = Path("both/report.html").read_text()
    assert all(answer(folder) in text for folder in runs for text in (out, page))


def test_no_finalist_is_the_blend_again(tmp_path):
    games = load_run(tuned(tmp_path, agent={"depth": [1, 2, 3, 4, 5]}, candidates=20)).games
    playoff = games[games["stage"] == "playoff"]
    assert playoff["agent_depth"].nunique() == playoff["candidate"].nunique() == 4


@pytest.mark.parametrize(
    ("pairs", "message"), [(20, "5 fresh ones"), (25, "No gain can be measured")]
)
def test_too_few_openings(tmp_path, pairs, message):
    assert message in answer(tuned(tmp_path, opening_plies=1, pairs=pairs, candidates=2))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("agent.params.theirs=interval(3,1)", "must run upwards"),
        ("agent.params.theirs=interval(1,1)", "must run upwards"),
        ("agent.params.thiers=interval(0,1)", "did you mean theirs"),
        ("agent.params.bogus=interval(0,1)", "there are .*center"),
        ("agent.params.theirs=1 agent.depth=2", "nothing to tune"),
        ("agent.depth=interval(0,3)", "agent.depth=0 must be from 1"),
        ("opponent.depth=1,2", "only the agent's keys are tuned"),
        ("opponent.depth=${agent.depth}", "must meet the same opponent"),
        ("opening_plies=${agent.depth}", "must meet the same opponent"),
        ("game=isolation,isolation_5x5", "one game"),
        ("candidates=0", "candidates=0 must be"),
        ("sprt=true", "not for a study of kind tune"),
    ],
)
def test_it_is_refused_before_the_run(words, message):
    with pytest.raises(ValueError, match=message):
        load_experiment(config(), words.split())


def test_without_optuna_one_line_says_how_to_get_it(plylab, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    code, _, err = plylab("run tune_isolation scale=0.01")
    assert (code, err.count("\n"), 'pip install "plylab[tune]"' in err) == (2, 1, True)
    assert not Path("runs").exists()
