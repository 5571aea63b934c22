import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from analysis import load_run

TIMED = """\
studies:
  tournament:
    kind: match
    game: isolation
    agent:
      - {time_ms: [0.02, 0.3], clock: wall}
      - {game_time_ms: 2, algorithm: mtdf, ordering: full, overtime: 2}
      - {time_ms: 0.1, algorithm: mcts}
    opponent: [{time_ms: 0.1}, {depth: 2}]
    pairs: 4
  timed:
    kind: search
    game: connect4
    agent: {time_ms: 0.2, nodes: [null, 3000], algorithm: [pvs, solve]}
    opening_plies: 6
    repeats: 3
"""
SMALL = "run searches game=uniform agent.depth=2,3 repeats=5 ray.workers=0"


def alter(frame, column, change):
    shard = min(frame.glob("*.parquet"))
    rows = pq.read_table(shard)
    values = rows[column].to_pylist()
    values[-1] = change(values[-1])
    index = rows.schema.get_field_index(column)
    pq.write_table(rows.set_column(index, column, pa.array(values, rows[column].type)), shard)


@pytest.mark.slow
def test_a_timed_tournament_comes_back_exactly_with_another_worker_count(plylab, contents):
    Path("timed.yaml").write_text(TIMED)
    assert plylab("run timed.yaml ray.workers=0 out=a").code == 0
    assert (load_run("a").moves["stop"] == "time").sum() > 500
    Path("timed.yaml").unlink()
    shutil.move("a", "else where")
    before = contents("else where")
    code, out, _ = plylab("reproduce 'else where' ray.workers=2")
    assert (code, out) == (0, "Identical, timings and hosts aside: 44 trials.\n")
    assert contents("else where") == before

    alter(Path("else where/moves"), "depth", lambda depth: depth + 1)
    code, out, _ = plylab("reproduce 'else where' ray.workers=0")
    assert (code, "Different: 1 of 44 trials" in out) == (1, True)


@pytest.mark.parametrize(
    ("table", "column", "change"),
    [
        ("searches", "nodes", lambda nodes: nodes + 1),
        ("searches", "value", lambda value: None),
        ("searches", "pv", lambda line: line[:-1]),
        ("searches", "agent_depth", lambda depth: 9),
        ("iterations", "move", lambda move: "0"),
    ],
)
def test_one_altered_value_is_found(plylab, table, column, change):
    plylab(f"{SMALL} out=a")
    alter(Path("a") / table, column, change)
    code, out, _ = plylab("reproduce a ray.workers=0")
    assert code == 1
    assert (out.splitlines()[1].split()[0], column in out.splitlines()[1]) == (table, True)
    assert out.endswith("Different: 1 of 10 trials.\n")


def test_an_invented_trial_is_found_and_a_changed_timing_is_not(plylab):
    plylab(f"{SMALL} out=a")
    alter(Path("a/searches"), "seconds", lambda seconds: 99.0)
    code, out, _ = plylab("reproduce a --sample 4 ray.workers=0")
    assert (code, "4 trials, a sample of 10" in out) == (0, True)
    alter(Path("a/searches"), "trial", lambda trial: "0" * 16)
    assert plylab("reproduce a ray.workers=0").code == 1
    assert plylab("reproduce a seed=1").code == 2


@pytest.mark.slow
def test_someone_elses_plugin_runs_only_on_trust(plylab):
    Path("theirs.py").write_text(
        f"open({str(Path('ran').absolute())!r}, 'w').close()\n\ndef score(game, state):\n    "
        "return 0\n"
    )
    plylab(f"{SMALL} agent.evaluator=theirs.py:score out=a")
    Path("ran").unlink()
    load_run("a")
    assert plylab("report a").code == 0
    code, _, err = plylab("reproduce a ray.workers=0")
    assert (code, "--trust" in err, Path("ran").exists()) == (2, True, False)
    assert plylab("reproduce a --trust ray.workers=0").code == 0
    assert Path("ran").exists()


def test_names_in_a_run_stay_text(plylab):
    plylab(f"{SMALL} out=a")
    nasty = "=<script>x</script>$\\frac{$\x1b[2J"
    manifest = json.loads(Path("a/manifest.json").read_text())
    Path("a/manifest.json").write_text(json.dumps(manifest | {"name": nasty, "description": nasty}))
    alter(Path("a/searches"), "game", lambda game: nasty.replace("\x1b", ""))
    Path("secret").write_text("a secret")
    Path("a/config.yaml").unlink()
    Path("a/config.yaml").symlink_to("../secret")
    assert plylab("report a").code == 0
    page = Path("a/report.html").read_text()
    assert ("<script>x" in page, "&lt;script&gt;" in page, "a secret" in page) == (
        False,
        True,
        False,
    )
    assert pd.read_csv("a/tables/searches.csv")["game"].str.startswith("'=").any()

    shutil.rmtree("a/figures")
    Path("a/figures").symlink_to("..")
    assert "is a link" in plylab("report a").err
    Path("a/figures").unlink()
    escaping = manifest | {"studies": {"../../up": manifest["studies"]["searches"]}}
    Path("a/manifest.json").write_text(json.dumps(escaping))
    assert plylab("report a").code == 2


def test_a_replication_is_compared_side_by_side(plylab, contents):
    plylab(f"{SMALL} out=a")
    assert plylab("run a/config.yaml seed=1 ray.workers=0 out=b").code == 0
    before = contents("a")
    code, out, _ = plylab("report a b")
    assert code == 0
    assert [line.split() for line in out.splitlines()[:2]] == [
        ["claim", "a", "b"],
        ["pruning_bounds", "holds", "holds"],
    ]
    table = pd.read_csv("runs/a-vs-b/tables/searches.csv")
    assert table[["agent_depth", "run", "seed"]].to_numpy().tolist() == [
        [2, "a", 0],
        [2, "b", 1],
        [3, "a", 0],
        [3, "b", 1],
    ]
    assert Path("runs/a-vs-b/report.html").read_text().count("<img") == 1
    assert plylab("report a b --out a").code == 2
    assert contents("a") == before


def test_a_run_of_format_1_still_opens_whole(plylab):
    shutil.copytree(Path(__file__).parents[1] / "data/run-format-1", "old")
    run = load_run("old")
    assert [len(run[name]) for name in ("searches", "iterations", "games", "moves")] == [
        12,
        18,
        6,
        91,
    ]
    minimax = run.searches.query("agent_algorithm == 'minimax'")
    assert set(minimax["nodes"]) == {4, 13 + 4, 40 + 13 + 4} | {13, 40}
    assert run.games["score"].sum() == 4
    assert plylab("report old").code == 0
    verdicts = {
        claim["id"]: claim["verdict"] for claim in json.loads(Path("old/claims.json").read_text())
    }
    assert verdicts["tree_size"] == verdicts["pruning_exact"] == "holds"
    assert plylab("reproduce old --trust ray.workers=0").code == 0


def test_a_run_of_format_1_still_shows_its_boards(plylab):
    shutil.copytree(Path(__file__).parents[1] / "data/run-format-1", "old")
    game = load_run("old").games.iloc[0]
    lines = plylab(f"replay old {game['trial']}:1").out.splitlines()
    last_board = "".join(lines[-9:-4])
    assert lines[-4].split() == list("abcde")
    assert last_board.count("#") == game["plies"] - 2
    assert last_board.count("X") == last_board.count("O") == 1
    plylab("report old")
    assert '"columns": ["a", "b", "c", "d", "e"]' in Path("old/report.html").read_text()
