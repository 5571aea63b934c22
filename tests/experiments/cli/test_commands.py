import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from analysis import load_run
from experiments.execution import executors
from experiments.machines import usable_cores
from search.catalog import GAMES

NIM = Path(__file__).parents[2] / "data/plugins.py:Long"


@pytest.fixture(autouse=True)
def no_ray(monkeypatch):
    monkeypatch.setattr(executors, "local_ray", lambda *_: pytest.fail("Ray was started"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu", "did you mean run?"),
        ("run --dryrun", "did you mean --dry-run?"),
        ("run quikstart", "did you mean 'quickstart'?"),
        ("run absent.yaml", "cannot read absent.yaml"),
        ("run searches agent.dept=3", "did you mean agent.depth?"),
        ("run searches depth=3", "did you mean agent.depth?"),
        ("run searches agnet.depth=3", "did you mean agent.depth?"),
        ("run searches ray.worker=1", "did you mean ray.workers?"),
        ("run searches agent.table_mb=1e9", "the nearest valid value is 16384"),
        ("run searches agent.table_mb=16000 ray.workers=999", "MB that this machine"),
        ("run searches ray.address=nowhere", "must be HOST:PORT or auto"),
        ("run searches game=uniform agent.depth=2 judge=true", "can be solved"),
        ("run searches repeats=1e9", "the nearest valid value is 100000000"),
        ("reproduce .", "has no manifest.json"),
        ("run searches ray.workers=-1", "ray.workers=-1"),
        ("run searches game=isolaton", "did you mean 'isolation'?"),
        ("run searches game=uniform game.branch=3", "did you mean game.branching?"),
        ("run searches game=isolation game.branching=3", "not a key of isolation"),
        ("run searches game=isolation game.rows=1,true", "game.rows=True"),
        ("run searches game=uniform", "no end without game.height"),
        ("run searches agent.algorithm=minimax,alfabeta", "did you mean 'alphabeta'?"),
        ("run searches agent.depth=0", "the nearest valid value is 1"),
        ("run searches agent.depth=2.5", "whole number"),
        ("run searches agent.depth=", "agent.depth=''"),
        ("run searches agent.depth='range(5,1)'", "has no values"),
        ("run searches agent.depth='range(1,5,0)'", "step of 0"),
        ("run searches agent.depth='range(1,'", "cannot be read"),
        ("run searches agent.depth='interval(1,5)'", "add sample=30"),
        ("run searches seed='range(1,10000000000)'", "more than 100,000 values"),
        ("run searches seed='range(0,999)' agent.nodes='range(1,999)'", "over the limit"),
        ("run searches agent.time_ms=nan", "agent.time_ms=nan"),
        ("run searches agent.params.noise=1", "not a parameter of any agent.evaluator"),
        ("run searches game=incremental agent.params.nois=1", "did you mean agent.params.noise?"),
        ("run searches agent.depth 3", "is not an override"),
        ("run searches position=a1a1", "move 2, a1, is not legal"),
        ("run searches position=a1 opening_plies=2", "keep one"),
        ("run searches positions=absent.txt", "cannot read absent.txt"),
        (f"run searches game={NIM} game.stones=0", "is over before its first move"),
        ("run searches opening_plies=9", "opening_plies=9 is too many"),
        ("run searches pairs=3", "did you mean repeats?"),
        ("run searches repeats=1,2", "takes one value"),
        ("run searches opponent.depth=3", "kind match"),
        ("run matches opponent.evaluator=zeor", "opponent.evaluator: unknown"),
        ("run matches game=tree", "no winner"),
        ("run matches position=a1a2b1b2c1", "finished game"),
        ("run studies.prunning.seed=1", "did you mean 'pruning'?"),
        ("search agent.depth=1,2", "agent.depth has several values"),
        ("search game=tree 'game.leaves=[[1,2],[3'", "bad YAML"),
        ("search repeats=3", "plylab run searches"),
        ("report nowhere", "no such folder"),
        ("report .", "has no manifest.json"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(plylab, line, message):
    code, out, err = plylab(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(Path().iterdir())


def test_search_as_json(plylab):
    code, out, _ = plylab("search --json game=tree 'game.leaves=[[3,5],[2,6]]'")
    result = json.loads(out)
    assert code == 0
    assert (result["move"], result["value"], result["nodes_by_ply"]) == ("1", 3.0, [1, 2, 3])


def test_search_as_text(plylab):
    fields = dict(
        line.split(maxsplit=1) for line in plylab("search position=a1b1b2").out.splitlines()
    )
    assert (fields["move"], fields["outcome"], fields["value"]) == (
        "c3",
        "loss",
        "-999,999,999,999,996",
    )


def test_list_names_every_game(plylab):
    listed = {line.split()[0] for line in plylab("list").out.splitlines() if line}
    assert listed >= {*GAMES, "quickstart", "searches", "matches"}


def test_cfg_and_dry_run_only_print(plylab):
    grid = "run -m searches game=uniform game.branching=2,35 agent.depth=12 repeats=3"
    assert "branching: [2, 35]" in plylab(f"{grid} --cfg job").out
    plan = plylab(f"{grid} --dry-run").out
    assert "6 trials" in plan
    assert "game_branching=35" in plan
    assert "game_branching=2" not in plan
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("words", "printed", "too_slow"),
    [
        ("--help", "draw the tree that a small search explores", "numpy numba hydra rich"),
        ("run --help", "--dry-run", "numpy numba hydra rich"),
        ("search agent.depth=1", "nodes_by_ply", "pandas pyarrow seaborn ray"),
        ("play agent=random opponent=random judge=false", " plies.", "pandas seaborn ray"),
    ],
)
def test_a_quick_command_imports_nothing_slow(words, printed, too_slow):
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("plylab")]
    done = subprocess.run([*command, *words.split()], check=True, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert printed in done.stdout
    assert "experiments.cli" in imported
    assert imported.isdisjoint(too_slow.split())


def test_a_worker_imports_nothing_slow():
    code = "import sys; from experiments.execution import batches, executors; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "experiments.execution.worker" in imported
    assert {"pandas", "seaborn", "hydra"}.isdisjoint(imported)


def test_a_run_ends_with_its_verdicts_and_report(plylab):
    grid = "game=uniform game.branching=35 agent.algorithm=minimax agent.depth=1,2,3,12"
    code, out, _ = plylab(f"run searches {grid} guard.nodes=1e6 ray.workers=0 'out=my runs/é=1'")
    folder = Path("my runs/é=1")
    assert code == 0
    assert "Cut short by guard.nodes: 1 of 4" in out
    assert re.search(r"holds +Minimax visits every node", out)
    assert out.splitlines()[-1] == f"Report: {folder.absolute()}/report.html"
    assert list(load_run(folder).searches["stop"]) == ["depth", "depth", "depth", "guard"]

    page = (folder / "report.html").read_bytes()
    (folder / "report.html").unlink()
    assert plylab(f"report '{folder}'").out == out
    assert (folder / "report.html").read_bytes() == page


def test_a_folder_that_is_not_a_run_is_never_written(plylab):
    Path("notes").mkdir()
    Path("notes/config.yaml").write_text("mine")
    assert plylab("run searches out=notes").code == 2
    assert plylab("run searches out=notes/config.yaml").code == 2
    assert [(file.name, file.read_text()) for file in Path("notes").iterdir()] == [
        ("config.yaml", "mine")
    ]


def test_more_workers_than_cores_on_a_wall_clock_draws_a_warning(plylab):
    crowded = f"run searches agent.time_ms=1 ray.workers={usable_cores() + 1} --dry-run"
    assert "warning" in plylab(f"{crowded} agent.clock=wall").err
    assert "warning" not in plylab(crowded).err


def test_an_address_with_no_cluster_is_refused(plylab):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # ours, and not listening
        code, _, err = plylab(f"run searches ray.address=127.0.0.1:{unused.getsockname()[1]}")
    assert (code, "cannot join it" in err) == (2, True)


def test_the_dry_run_foresees_the_guard_on_a_real_game(plylab):
    plan = plylab("run searches game=isolation agent.depth=12,60 opening_plies=2 --dry-run").out
    assert ("agent_depth=60" in plan, "agent_depth=12" in plan) == (True, False)


def test_output_survives_an_ascii_terminal(tmp_path):
    (tmp_path / "a.yaml").write_text("description: é\nstudies: {a: {kind: search}}", "utf-8")
    command = [Path(sys.executable).with_name("plylab"), "run", tmp_path / "a.yaml", "--cfg", "job"]
    assert rb"\xe9" in subprocess.check_output(command, env={"PYTHONIOENCODING": "ascii"})


def test_a_long_override_may_come_first(plylab):
    leaves = ",".join(["[1,2]"] * 60)
    assert plylab(f"run description={leaves} --cfg job").code == 0


def test_a_random_mover_can_be_asked_for_a_move(plylab):
    code, out, _ = plylab("search agent=random --json")
    assert (code, len(json.loads(out)["move"])) == (0, 2)


def test_a_games_clock_and_a_moves_have_headings_of_their_own(plylab):
    grid = "agent.time_ms=0.1,0.2 agent.game_time_ms=1,2 opponent.depth=1 pairs=2 ray.workers=0"
    assert "game time ms" in plylab(f"run matches {grid}").out
