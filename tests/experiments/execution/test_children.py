"""A sweep begins in plain children, and a report's figures are drawn in them."""

import contextlib
import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

from analysis import load_run
from analysis.figures.charts import Chart
from analysis.report.faults import Faults
from analysis.report.outputs import Outputs
from analysis.report.sections import Exports, SectionWriter
from experiments import run
from experiments.child_processes import Helpers
from experiments.config.loading import load_experiment
from experiments.execution import children, executors
from experiments.execution.jobs import Job

PLUGINS = Path(__file__).parents[2] / "data/plugins.py"
MATCH = "game=isolation_5x5 agent.depth=1,3 agent.table_mb=0,1 opponent.depth=2 pairs=60"


@pytest.fixture
def without_ray(monkeypatch):
    monkeypatch.setattr(executors, "local_ray", lambda _: pytest.fail("Ray was started"))


@pytest.fixture
def eager_children(monkeypatch):
    """Three children share even the least work."""
    monkeypatch.setattr("experiments.planning.experiment.usable_cores", lambda: 3)
    monkeypatch.setattr(children, "_SECONDS_TO_FORK", 0)
    monkeypatch.setattr("experiments.execution.workload._SHORT_SECONDS", 1e-3)
    monkeypatch.setattr("experiments.execution.workload._BATCHES_A_SECOND", 1e4)


@pytest.mark.usefixtures("without_ray", "eager_children")
@pytest.mark.parametrize("can_fork", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_short_sweep_needs_no_ray_and_leaves_no_process(
    can_fork, monkeypatch, tmp_path, rows_of, assert_same_rows
):
    monkeypatch.setattr("experiments.child_processes.CAN_FORK", can_fork)
    expected, before = rows_of("matches", MATCH), set(psutil.Process().children())
    folder = run("matches", [*MATCH.split(), f"out={tmp_path}"], report=False)
    assert set(psutil.Process().children()) <= before
    assert_same_rows(load_run(folder), expected)


@pytest.mark.slow
@pytest.mark.usefixtures("eager_children")
def test_a_sweep_that_turns_out_long_moves_to_ray(
    monkeypatch, tmp_path, capsys, rows_of, assert_same_rows
):
    jobs = iter(range(10**6))
    monkeypatch.setattr(executors.OnThisMachine, "_is_for_ray", lambda *_: next(jobs) == 4)
    folder = run("matches", [*MATCH.split(), f"out={tmp_path}"], report=False)
    assert "goes on with 3 Ray workers" in capsys.readouterr().err
    assert_same_rows(load_run(folder), rows_of("matches", MATCH))


@pytest.mark.parametrize(("time_ms", "is_long"), [(1, False), (10**6, True)])
def test_ray_is_for_runs_that_are_expected_to_be_long(monkeypatch, tmp_path, time_ms, is_long):
    def refuse(_):
        raise LookupError

    monkeypatch.setattr(executors, "local_ray", refuse)
    words = ["game=isolation", f"agent.time_ms={time_ms}", "guard.nodes=null", "repeats=500"]
    with pytest.raises(LookupError) if is_long else contextlib.nullcontext():
        folder = run("searches", [*words, f"out={tmp_path}"], report=False)
        assert len(load_run(folder).searches) == 500


@pytest.mark.slow
@pytest.mark.usefixtures("without_ray")
def test_a_plugin_that_crashes_or_hangs_costs_only_its_trials(tmp_path):
    words = f"game=uniform agent.depth=1 agent.evaluator={PLUGINS}:unruly guard.hang_seconds=1"
    acts = "agent.params.act=raise,crash,behave,hang,thrive"
    folder = run("searches", [*words.split(), acts, f"out={tmp_path}"], report=False)
    errors = load_run(folder).searches.set_index("agent_params_act")["error"]
    assert errors[["behave", "thrive"]].isna().all()
    assert "KeyError: 'oops' in plugins.py" in errors["raise"]
    assert "hung" in errors["hang"]
    assert "worker died" in errors["crash"]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["", "ray.workers=0"])
def test_what_a_plugin_leaves_in_an_open_file_is_kept(start, tmp_path, where):
    (tmp_path / "logs.py").write_text(
        f"class Log:\n    file = open({str(tmp_path / 'seen')!r}, 'a')\n\n"
        "def score(game, state):\n    Log.file.write('.')\n    return 0\n"
    )
    words = "game=uniform game.branching=3 agent.depth=2 agent.algorithm=minimax repeats=50"
    assert start(f"run searches {words} agent.evaluator=logs.py:score {where}").finish()[0] == 0
    assert len((tmp_path / "seen").read_text()) >= 50 * 3**2


def test_the_last_batch_runs_even_if_rounding_leaves_it_less_than_no_time():
    workers, answers = children.OnChildren(load_experiment("searches"), ()), []
    jobs = [Job("a test", int, answers.append, pytest.fail, seconds_left=-1e-18)]
    with contextlib.closing(workers):
        list(itertools.islice(workers.run(lambda: jobs.pop() if jobs else None), 400))
    assert answers == [0]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_children_end_with_the_command_and_the_run_resumes(
    number, start, held_sweep, survivors, tmp_path, rows_of, assert_same_rows
):
    overrides, release = held_sweep
    driver = start(command := f"run searches {overrides} out=a")
    driver.wait_until(lambda: list(tmp_path.glob("a/searches/*")))
    family = driver.family()
    os.killpg(driver.process.pid, number)
    assert driver.finish()[0] == (130 if number == signal.SIGINT else -number)
    assert not survivors(family)
    release()
    assert start(command).finish()[0] == 0
    assert_same_rows(load_run(tmp_path / "a"), rows_of("searches", overrides))


def test_ctrl_c_in_the_middle_of_a_fork_is_not_lost():
    script = (
        "import os, signal\n"
        "from experiments.child_processes import Child\n"
        "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))\n"
        "try:\n    Child()\n"
        "except KeyboardInterrupt:\n    print('interrupted')\n"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "interrupted\n"


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_helper_changes_no_figure_and_its_death_costs_none(tmp_path, contents, is_killed):
    charts = [
        Chart(f"c{n}", "", pd.DataFrame({"x": [1, 2], "y": [n, 3]}), x_title="$x$", y_title="é")
        for n in range(2)
    ]

    def drawn(folder, helpers):
        with SectionWriter(Outputs(folder, []), Exports(), Faults(), helpers) as writer:
            writer.save("table", pd.DataFrame({"x": [1]}), charts)
            if helpers:  # so that it has had its turn at both
                assert bool(helpers.submit(int).exception()) == is_killed
        return {path.name: content for path, content in contents(folder).items()}

    before = set(psutil.Process().children())
    with Helpers(1) as helpers:
        (helper,) = set(psutil.Process().children()) - before
        if is_killed:
            helper.kill()
        shared = drawn(tmp_path / "shared", helpers)
    assert not helper.is_running()
    assert len(shared) == 5
    assert shared == drawn(tmp_path / "alone", None)
