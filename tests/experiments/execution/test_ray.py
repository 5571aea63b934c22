"""Sweeps on a real Ray, which stays on loopback."""

import gc
import ipaddress
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from analysis import load_run
from experiments import machines
from experiments.execution.ray_setup import RayError, configured_ray, local_ray

MIXED = """\
studies:
  cost:
    kind: search
    game: [uniform, incremental, isolation_5x5]
    agent: {depth: [2, 5], nodes: [null, 300], ties: random}
    opening_plies: 2
    repeats: 40
  play:
    kind: match
    game: [incremental, isolation_5x5]
    agent: [{depth: 3}, {nodes: 200}]
    opponent: [random, greedy]
    pairs: 20
  long:  # whose openings one worker draws for the others
    kind: match
    game: isolation_5x5
    agent: {depth: [1, 2]}
    opponent: greedy
    opening_plies: 4
    pairs: 2500
"""


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_rows(rows_of, assert_same_rows, tmp_path):
    (tmp_path / "mixed.yaml").write_text(MIXED)
    runs = [rows_of(tmp_path / "mixed.yaml", f"ray.workers={workers}") for workers in (0, 1, 2)]
    assert (len(runs[0].searches), len(runs[0].games)) == (480, 10_320)
    assert_same_rows(runs[0], runs[1])
    assert_same_rows(runs[0], runs[2])


def test_ray_stays_on_loopback_and_leaves_nothing_behind(monkeypatch, tmp_path, survivors):
    (long_temp := tmp_path / ("t" * 60)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(long_temp))
    environment = dict(os.environ)
    with local_ray(1) as ray:
        assert ray.get(ray.remote(lambda: os.environ["RAY_AUTH_MODE"]).remote()) == "token"
        family = psutil.Process().children(recursive=True)
        sockets = [
            connection
            for process in [psutil.Process(), *family]
            # psutil 6 renamed it.
            for connection in (getattr(process, "net_connections", None) or process.connections)()
        ]
        addresses = {
            ipaddress.ip_address(end.ip)
            for connection in sockets
            for end in (connection.laddr, connection.raddr)
            if end
        }
        commands = [" ".join(process.cmdline()) for process in family]
        session = Path(ray._private.worker._global_node.get_session_dir_path())
    assert addresses
    assert all(
        (getattr(address, "ipv4_mapped", None) or address).is_loopback for address in addresses
    )
    assert not any("dashboard/dashboard.py" in command for command in commands)
    assert not survivors(family)
    assert not session.parent.exists()
    assert not set(os.environ) - set(environment) & {"RAY_AUTH_TOKEN", "RAY_AUTH_MODE"}


def test_ray_starts_in_a_program_that_imported_it_first():
    program = (
        "import ray\n"
        "from experiments.execution.ray_setup import local_ray\n"
        "with local_ray(1):\n"
        "    print(ray.get(ray.remote(lambda: 6 * 7).remote()))\n"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert done.stdout.split()[-1] == "42"


def test_a_ray_that_cannot_be_kept_on_loopback_is_not_started(monkeypatch):
    import ray

    monkeypatch.setattr(ray, "init", lambda **_: pytest.fail("Ray was started"))
    monkeypatch.delattr(ray._private.node.Node, "start_api_server")
    with pytest.raises(RayError, match="loopback"), local_ray(1):
        pass


@pytest.mark.slow
def test_a_ray_that_reports_another_address_is_stopped(monkeypatch):
    with configured_ray(loopback=True, private=True) as ray:
        monkeypatch.setattr(ray, "nodes", lambda: [{"NodeManagerAddress": "elsewhere"}])
    with pytest.raises(RayError, match="left loopback"), local_ray(1):
        pass
    assert not ray.is_initialized()


def test_a_library_newer_than_those_tested_is_mentioned_once(rows_of, monkeypatch, capsys):
    monkeypatch.setitem(machines.NEWEST_TESTED, "numba", (0, 1))
    machines.note_if_untested.cache_clear()
    for _ in range(2):
        rows_of("searches", "agent.depth=1")
    assert capsys.readouterr().err.count("is newer than") == 1


@pytest.mark.slow
def test_the_command_ignores_a_users_modules_of_the_same_names(tmp_path):
    for name in ("search.py", "analysis.py", "conf/__init__.py", "conf/config.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    done = subprocess.run(
        [Path(sys.executable).with_name("plylab"), "run", "searches", "ray.workers=1", "out=a"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert load_run(tmp_path / "a").searches["nodes"].tolist() == [20_866]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ResourceWarning")  # Ray drops the processes that it started
def test_a_start_that_times_out_is_tried_again_and_workers_keep_their_priority(monkeypatch, capsys):
    with configured_ray(loopback=True, private=True) as ray:
        start_raylet = ray._private.node.Node.start_raylet

    def time_out_once(node, *arguments, **keywords):
        monkeypatch.setattr(type(node), "start_raylet", start_raylet)
        raise TimeoutError("the node timed out during startup")

    monkeypatch.setattr(ray._private.node.Node, "start_raylet", time_out_once)
    with local_ray(1) as ray:
        assert ray.get(ray.remote(lambda: os.nice(0)).remote()) == os.nice(0)
        family = psutil.Process().children(recursive=True)
        assert [process.name() for process in family if process.status() != "zombie"].count(
            "gcs_server"
        ) == 1
    gc.collect()
    assert "timed out during startup); trying again" in capsys.readouterr().err


def killing_raylets(monkeypatch, count):
    with configured_ray(loopback=True, private=True) as ray:
        node_class = ray._private.node.Node
    start_raylet, starts = node_class.start_raylet, []

    def start_and_kill(node, *arguments, **keywords):
        start_raylet(node, *arguments, **keywords)
        starts.append(node)
        if len(starts) <= count:
            node.all_processes["raylet"][0].process.kill()

    monkeypatch.setattr(node_class, "start_raylet", start_and_kill)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize(("deaths", "said"), [(1, "trying again"), (3, "going on without it")])
def test_a_raylet_that_dies_as_it_starts_is_noticed_and_costs_no_row(
    deaths, said, monkeypatch, capsys, rows_of, assert_same_rows
):
    killing_raylets(monkeypatch, deaths)
    rows = rows_of("searches", "agent.depth=1,2 ray.workers=1")
    gc.collect()
    assert f"Ray did not start (its raylet died); {said}" in capsys.readouterr().err
    assert_same_rows(rows, rows_of("searches", "agent.depth=1,2"))


@pytest.mark.slow
def test_a_plugin_finds_its_data_in_the_working_folder(rows_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weight.txt").write_text("0.25")
    (tmp_path / "reads.py").write_text(
        "import pathlib\nWEIGHT = float(pathlib.Path('weight.txt').read_text())\n\n"
        "def score(game, state):\n    return WEIGHT\n"
    )
    run = rows_of("searches", "agent.depth=2 agent.evaluator=reads.py:score ray.workers=1")
    assert list(run.searches["value"]) == [0.25]
