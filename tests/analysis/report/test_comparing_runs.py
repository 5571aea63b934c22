import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from scipy import stats

from analysis import check_claims, load_run, plot, summarize

MATCH = "run matches game=incremental game.height=8 opponent.depth=2 pairs=60 ray.workers=0"
SEARCH = "run searches game=connect4 opening_plies=4 repeats=12 agent.depth=3,4 ray.workers=0"
DATA = Path(__file__).parents[2] / "data"


def words(outcome):
    return " ".join(outcome.out.split())


def test_a_change_is_named_and_measured_in_each_shared_cell_and_overall(plylab):
    plylab(f"{MATCH} agent.depth=1,2,3 agent.params.noise=2 out=a")
    plylab(f"{MATCH} agent.depth=2,3,4 agent.params.noise=0.5 out=b")
    manifest = json.loads(Path("b/manifest.json").read_text())
    was, manifest["versions"]["numba"] = manifest["versions"]["numba"], "9.9"
    Path("b/manifest.json").write_text(json.dumps(manifest))
    said = words(plylab("report a b"))
    assert f"From a to b: numba from {was} to 9.9." in said
    assert "agent.depth from 1,2,3 to 2,3,4; agent.params.noise from 2 to 0.5." in said

    games = load_run(["a", "b"]).games.query("agent_depth in (2, 3)")
    scores = games.pivot_table("score", "pair", ["run", "agent_depth"])
    gains = scores["b"] - scores["a"]
    table = pd.read_csv("runs/a-vs-b/tables/matches.difference.csv").set_index("agent_depth")
    assert table["score_change"].to_dict() == pytest.approx(gains.mean().to_dict())
    paired = stats.ttest_1samp(gains[2], 0).confidence_interval()
    assert paired.low - 0.02 < table.loc[2, "score_change_low"] < paired.low  # it is padded
    assert f"Over the 2 shared cells: score {gains.mean(axis=None):+.3f}" in said
    # The sentence goes on to the time only if the clock happened to differ.
    verdict = "So in b the agent is stronger(,| and) does not clearly need more or fewer nodes"
    assert re.search(verdict, said)
    assert "The runs share 60 openings, which are paired." in said
    assert "Over the 2 shared cells" in Path("runs/a-vs-b/report.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("slowdown", "verdict"),
    [(0.4, "takes less time"), (0.6, None), (1.32, None), (1.9, None), (2.5, "takes more time")],
)
def test_time_gets_a_verdict_only_beyond_what_a_busy_machine_can_cause(plylab, slowdown, verdict):
    plylab("run searches game=incremental agent.depth=3 repeats=12 ray.workers=0 out=a")
    shutil.copytree("a", "b")
    for part in Path("b/searches").rglob("*.parquet"):
        rows = pq.read_table(part)
        seconds = pc.multiply(rows["seconds"], slowdown)
        column = rows.column_names.index("seconds")
        pq.write_table(rows.set_column(column, "seconds", seconds), part)
    said = words(plylab("report a b"))
    assert f"time ×{slowdown:#.3g}" in said
    about_time = f" and {verdict}" if verdict else ""
    assert f"So in b the agent does not clearly need more or fewer nodes{about_time}." in said


@pytest.mark.slow
def test_runs_are_paired_only_where_they_share_positions(plylab):
    for name, change in {"a": "", "b": "agent.ordering=static", "c": "seed=1"}.items():
        plylab(f"{SEARCH} {change} out={name}")
    plylab(f"{SEARCH} agent.depth=5,6 out=d")
    said = words(plylab("report a b c d --out all"))
    rows = load_run(["a", "b"]).searches
    logs = np.log(rows["nodes"].astype(float)).groupby(rows["run"]).mean()
    ratio = np.exp(logs["b"] - logs["a"])
    assert f"ordering from none to static. Over the 2 shared cells: nodes ×{ratio:#.3g}" in said
    assert "So in b the agent needs fewer nodes" in said
    assert "Changed: seed from 0 to 1." in said
    assert "The runs share no position, so nothing is paired" in said
    assert "agent.depth from 3,4 to 5,6. The runs share no cell" in said


@pytest.mark.slow
def test_a_lone_shared_cell_is_named_and_so_is_a_lack_of_any(plylab):
    plylab(f"{MATCH} agent.depth=1,3 out=a")
    plylab(f"{MATCH} agent.depth=3,4 out=b")
    plylab(f"{SEARCH} out=c")
    said = words(plylab("report a b c"))
    assert "one shared cell, agent.depth=3, in which no key differs: score +0.000" in said
    assert "a and c have no searches or matches in a study of one name and kind" in said


def test_tournaments_are_compared_by_their_entries_in_whatever_order(plylab):
    study = "kind: tournament, game: isolation_5x5, pairs: 20, agents"
    lists = {"a": "x: {depth: 1}, y: {depth: 2}", "b": "z: random, y: {depth: 4}, x: {depth: 1}"}
    for name, agents in lists.items():
        Path("t.yaml").write_text(f"studies: {{t: {{{study}: {{{agents}}}}}}}")
        plylab(f"run t.yaml ray.workers=0 out={name}")
    said = words(plylab("report a b"))
    assert "Changed: agent.name from x,y to x,y,z; in y, agent.depth from 2 to 4." in said
    games = load_run(["a", "b"]).games.query("agent_name != 'z' and opponent_name != 'z'")
    of_x = games["score"].where(games["agent_name"] == "x", 1 - games["score"])
    table = pd.read_csv("runs/a-vs-b/tables/t.difference.csv")
    assert table["score_change"].item() == pytest.approx(
        of_x.groupby(games["run"]).mean().diff()["b"]
    )


def test_run_is_an_axis_like_any_other(plylab):
    """The two runs have the same trials, under the same ids."""
    for name in "ab":
        plylab(f"{MATCH} agent.depth=1,3 out={name}")
    both, one = load_run(["a", Path("b")]), load_run("a")
    first = both.games.query("run == 'a'").drop(columns="run")
    pd.testing.assert_frame_equal(first.dropna(axis=1), one.games.dropna(axis=1))
    assert first.dtypes.equals(one.games.dtypes)
    assert (both.trials_done, both.trials_planned, len(both.moves)) == (
        240,
        240,
        2 * len(one.moves),
    )
    table = summarize(both.games)
    assert table["run"].tolist() == ["a", "a", "b", "b"]
    assert table["score_low"].tolist() == 2 * summarize(one.games)["score_low"].tolist()
    (figure,) = plot(both.games, hue="run")
    assert [text.get_text() for text in figure.legends[0].texts] == ["a", "b"]
    ratio = {"study": "matches", "measure": "nodes", "of": {"run": "b"}, "to": {"run": "a"}}
    claims = check_claims(both, {"same": ratio | {"at_least": 0.99, "at_most": 1.01}})
    assert (claims["same"].verdict, claims["same"].table["ratio"].tolist()) == ("holds", [1, 1])
    assert claims["depth_wins"].verdict == "holds"
    assert list(load_run(["a", "b"], columns=["score"]).games) == ["run", "study", "trial", "score"]
    with pytest.raises(ValueError, match="named twice"):
        load_run(["a", "./a"])


def test_runs_of_different_releases_load_together():
    folders = sorted(path.parent for path in DATA.glob("run-*/manifest.json"))
    both = load_run(folders)
    assert len(folders) > 1
    for folder in folders:
        for frame in (name for name in ("searches", "games") if (folder / name).exists()):
            alone = summarize(load_run(folder)[frame])
            among = summarize(both[frame][both[frame]["run"] == folder.name])
            column = "nodes" if frame == "searches" else "score_low"
            assert sorted(among[column].dropna()) == pytest.approx(sorted(alone[column].dropna()))
    assert check_claims(both)
