"""Workers and nodes that die, and trials that raise, crash or hang."""

import contextlib
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import experiments
from analysis import load_run
from experiments.execution import memory_pressure
from experiments.execution.memory_pressure import MemoryPressure
from search import make_game

PLUGINS = Path(__file__).parents[2] / "data/plugins.py"
UNRULY = f"run searches game=uniform agent.depth=1 agent.evaluator={PLUGINS}:unruly out=a"


def busy_workers(processes):
    busy = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if "ray::work" in " ".join(process.cmdline()):
                busy.append(process)
    return busy


@pytest.mark.slow
def test_a_killed_worker_costs_only_a_retry(start, held_sweep, rows_of, assert_same_rows, tmp_path):
    overrides, release = held_sweep
    driver = start(f"run searches {overrides} ray.workers=2 out=a")
    driver.wait_until(lambda: list(tmp_path.glob("a/searches/*")))
    driver.wait_until(lambda: busy_workers(driver.family()))[0].kill()
    release()
    assert driver.finish()[0] == 0
    assert_same_rows(load_run(tmp_path / "a"), rows_of("searches", overrides))


@pytest.mark.slow
def test_trials_that_raise_crash_or_hang_are_isolated_and_reported(start, tmp_path):
    acts = "agent.params.act=raise,crash,behave,hang,spin,thrive"
    driver = start(f"{UNRULY} {acts} guard.hang_seconds=2 ray.workers=2")
    assert driver.finish()[0] == 1
    said = driver.results.read_text()
    assert said.startswith("Searches by alpha-beta")  # and no notice of Ray's
    assert "\nFailed: 4 of 6 trials" in said
    errors = load_run(tmp_path / "a").searches.set_index("agent_params_act")["error"]
    assert errors[["behave", "thrive"]].isna().all()
    assert "KeyError: 'oops' in plugins.py" in errors["raise"]
    assert "hung" in errors["hang"]
    assert "`time.sleep(600)`" in errors["hang"]
    assert "worker died" in errors["crash"]
    assert "worker died" in errors["spin"]
    assert "time.sleep(600)" in (tmp_path / "a/report.html").read_text()


def test_a_long_search_is_not_a_hang(plylab):
    search = f"game=isolation agent.evaluator={PLUGINS}:with_text agent.time_ms=1500"
    assert plylab(f"run searches {search} guard.hang_seconds=1 ray.workers=0").code == 0


@pytest.mark.slow
def test_a_run_in_which_all_fails_stops_early_and_tries_again_later(plylab):
    for _ in range(2):
        code, out, err = plylab(f"{UNRULY} agent.params.act=raise repeats=100000 ray.workers=0")
        assert (code, "Stopping early" in err, "Unfinished" in out) == (1, True, True)
        assert "done before" not in err


def test_one_failing_cell_does_not_stop_the_others(plylab):
    code, out, _ = plylab(f"{UNRULY} agent.params.act=raise,behave repeats=50 ray.workers=0")
    assert (code, "Failed: 50 of 100" in out, "Unfinished" in out) == (1, True, False)


@pytest.mark.slow
def test_a_lost_node_costs_only_a_retry(
    cluster, start, held_sweep, rows_of, assert_same_rows, tmp_path, monkeypatch
):
    (nodes, add_node), (overrides, release) = cluster, held_sweep
    (rival := tmp_path / "rival").mkdir()
    (rival / "search.py").write_text("raise SystemExit('the wrong module')")
    monkeypatch.setenv("PYTHONPATH", str(rival))  # as a job's working folder is
    doomed = add_node()
    raylet = psutil.Process(doomed.all_processes["raylet"][0].process.pid)
    driver = start(f"run searches {overrides} ray.address={nodes.address} out=a")
    driver.wait_until(lambda: list(tmp_path.glob("a/searches/*")))
    source = (tmp_path / "held.py").read_text()
    (tmp_path / "held.py").unlink()  # the nodes need none of the driver's files
    driver.wait_until(lambda: busy_workers(raylet.children(recursive=True)))
    nodes.remove_node(doomed, allow_graceful=False)
    release()
    code, output = driver.finish()
    assert (code, "on 2 cores of the cluster" in output) == (0, True)
    (tmp_path / "held.py").write_text(source)
    assert_same_rows(load_run(tmp_path / "a"), rows_of("searches", overrides))


@pytest.mark.slow
def test_a_cluster_with_another_plylab_is_refused(cluster, start, tmp_path, monkeypatch):
    other = tmp_path / "other"
    for package in ("search", "experiments", "analysis"):
        shutil.copytree(Path(experiments.__file__).parents[1] / package, other / package)
    with (other / "search/values.py").open("a") as file:
        file.write("# another version\n")
    nodes, add_node = cluster
    with monkeypatch.context() as patch:
        patch.chdir(other)
        patch.setitem(os.environ, "PYTHONPATH", str(other))
        add_node()
    code, output = start(f"run searches ray.address={nodes.address} out=a").finish()
    assert (code, "install the same on every node" in output) == (2, True)
    assert not (tmp_path / "a").exists()


@pytest.mark.slow
@pytest.mark.parametrize("cluster", [0], indirect=True)
def test_a_cluster_with_no_cores_is_waited_for_and_its_new_node_recorded(cluster, start, tmp_path):
    nodes, add_node = cluster
    driver = start(f"run searches ray.address={nodes.address} out=a")
    driver.wait_until((tmp_path / "a/manifest.json").exists)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CPUS_ON_NODE", "1")  # so that it differs from the driver's machine
        add_node()
    code, output = driver.finish()
    assert (code, output.count("has no cores yet")) == (0, 1)
    assert load_run(tmp_path / "a").manifest["machines"][-1]["cores"] == 1


@pytest.mark.slow
def test_a_node_that_is_short_of_memory_is_no_fault_of_a_trial(plylab, monkeypatch):
    monkeypatch.setenv("RAY_memory_usage_threshold", "0.001")  # so Ray kills every worker
    monkeypatch.setenv("RAY_min_memory_free_bytes", "-1")
    monkeypatch.setattr("experiments.execution.memory_pressure.PAUSES", (0.1,))
    Path("slow.py").write_text("import time\ndef score(game, state): return time.sleep(1) or 0")
    outcome = plylab("run searches agent.depth=1 agent.evaluator=slow.py:score ray.workers=1 out=a")
    assert outcome.code == 1
    assert "short of memory; going on with 1 worker" in outcome.err
    assert "run the same command to resume" in outcome.err
    assert not list(Path("a").glob("searches/*"))


def test_fewer_batches_run_after_a_kill_and_more_after_a_calm_minute(monkeypatch):
    pressure, clock = MemoryPressure(), [0]
    monkeypatch.setattr(memory_pressure, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    pressure.back_off(MemoryError("node at 99%"), at_work=8, purpose="the study s")
    allowed = []
    for clock[0] in (1, 59, 61, 62, 122, 500):
        allowed.append(pressure.batches_allowed(16))
    assert allowed == [4, 4, 8, 8, 16, 16]


@pytest.mark.slow
def test_the_one_trial_that_kills_its_worker_is_found_in_a_long_span(cluster, start, tmp_path):
    nodes, add_node = cluster
    add_node()
    game = make_game("isolation")
    fatal = game.rules.key(game.position("a1g7b3").state)
    (tmp_path / "fatal.py").write_text(
        "import os\n\ndef score(game, state):\n"
        "    if os.environ and game.key(state) == FATAL:\n        os._exit(1)\n    return 0\n"
        f"\nFATAL = {fatal}\n"
    )
    grid = (
        "game=isolation opening_plies=2 repeats=2352 agent.depth=1 agent.evaluator=fatal.py:score"
    )
    code, _ = start(f"run searches {grid} ray.address={nodes.address} out=a").finish()
    searches = load_run(tmp_path / "a").searches
    failed = searches[searches["error"].notna()]
    assert (code, len(searches), failed["position"].tolist()) == (1, 2352, ["a1g7"])
