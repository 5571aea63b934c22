"""The same config gives the rows that it gave in each release.

data/wide_run.json has the columns of the first release, and a digest of each study's rows in them.
data/wide_run_2.json has those of the second. Never make either again: a digest that changes means
that users' runs no longer reproduce.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from analysis import check_claims, load_run
from search.agents import searcher
from search.runtime import budget

DATA = Path(__file__).parent / "data"


def digests(run, columns):
    found = {}
    for frame, names in columns.items():
        for study, rows in run[frame].groupby("study"):
            text = rows[names].to_json(orient="values", double_precision=15)
            found[f"{study} {frame}"] = hashlib.sha256(text.encode()).hexdigest()[:16]
    return found


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wide_run", "wide_run_2"])
def test_every_algorithm_technique_game_and_kind_of_study(rows_of, name, monkeypatch, tmp_path):
    """Two counts have been redefined since, and each is given its old meaning here.

    A node limit counts nodes alone. And a child that is searched twice is played twice, as the
    changelog advises.
    """
    for file in DATA.glob("*.*"):
        shutil.copy(file, tmp_path)
    again = "                continue\n            child = game.play(state, move)\n"
    own_code = (DATA / "own_code.py").read_text().replace("                continue\n", again)
    (tmp_path / "own_code.py").write_text(own_code)
    usual = searcher.Searcher.set_limits

    def by_nodes_alone(self, meter, seconds, replay_to):
        usual(self, meter, seconds, replay_to)
        if self.agent.nodes and self.agent.ordering == "evaluator":
            meter.nodes_allowed, meter.replay_to = 10**9, self.agent.nodes

    def limit_reached(meter):
        return budget.NODES if meter.nodes == meter.replay_to else budget.limit_reached(meter)

    monkeypatch.setattr(searcher.Searcher, "set_limits", by_nodes_alone)
    monkeypatch.setattr(searcher, "limit_reached", limit_reached)
    released = json.loads((DATA / f"{name}.json").read_text())
    assert digests(rows_of(tmp_path / f"{name}.yaml"), released["columns"]) == released["digests"]


def test_a_run_of_the_second_release_opens_whole():
    run = load_run(DATA / "run-second-release")
    sizes = {name: len(run[name]) for name in ("searches", "iterations", "games", "moves")}
    assert sizes == {"searches": 16, "iterations": 16, "games": 128, "moves": 1318}
    assert run.trials_done == run.trials_planned == 80
    assert run.searches["nodes"].sum() == 695
    scores = run.games.groupby("study")["score"].sum().to_dict()
    assert scores == {"chess": 2, "league": 7, "own": 6, "test": 14, "weights": 35}
    assert check_claims(run)["exact"].verdict == "holds"


@pytest.mark.slow
def test_a_run_of_the_second_release_reports_reproduces_and_grows(plylab):
    shutil.copytree(DATA / "run-second-release", "run")
    before = load_run("run")
    assert plylab("report run").code == 0
    assert plylab("reproduce run --trust ray.workers=0").code == 0
    assert plylab("run run/config.yaml studies.own.pairs=5 --trust ray.workers=0 out=run").code == 0
    after = load_run("run")
    assert after.trials_done == before.trials_done + 4
    assert set(before.games["trial"]) < set(after.games["trial"])


@pytest.mark.slow
def test_a_run_of_the_third_release_opens_reports_and_reproduces(plylab):
    shutil.copytree(DATA / "run-third-release", "run")
    run = load_run("run")
    assert run.trials_done == run.trials_planned == 20
    assert run.moves["last_pass_nodes"].isna().all()
    claims = check_claims(run)
    assert {claims[name].verdict for name in ("exact", "tree_size", "deepening_cost")} == {"holds"}
    assert plylab("report run").code == 0
    assert plylab("reproduce run --trust ray.workers=0").code == 0


@pytest.mark.slow
def test_counts_that_were_redefined_are_named_and_never_mixed(plylab):
    shutil.copytree(DATA / "run-third-release-counts", "run")
    code, out, _ = plylab("reproduce run --trust ray.workers=0")
    assert (code, "Different" in out) == (0, False)
    assert "4 trials, since a node limit now counts ordering_scores" in out
    assert "4 trials, since a user's algorithm now has a node for each game.play" in out
    assert "Identical, timings and hosts aside: 8 trials" in out
    code, _, err = plylab("run run/config.yaml repeats=5 --trust ray.workers=0 out=run")
    assert (code, "a node limit now counts" in err) == (2, True)
