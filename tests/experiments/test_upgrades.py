import json
import shlex
import shutil
from pathlib import Path

import pytest

from analysis import load_run
from experiments.execution import trials

DATA = Path(__file__).parents[1] / "data"
MATCH = "run matches game=isolation_5x5 agent.depth=2 opponent.depth=2 ray.workers=0 out=run"


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def as_if_made_by(**changes):
    manifest = json.loads(Path("run/manifest.json").read_text())
    for key, value in changes.items():
        manifest[key] = manifest[key] | value if isinstance(value, dict) else value
    Path("run/manifest.json").write_text(json.dumps(manifest))


def test_a_run_goes_on_under_code_that_gives_the_same_rows(plylab):
    plylab(f"{MATCH} pairs=4")
    as_if_made_by(code="older", versions={"numba": "0.1"})
    outcome = plylab(f"{MATCH} pairs=6")
    assert outcome.code == 0
    assert "numba went from 0.1" in outcome.err
    assert "Mixed versions" not in outcome.out + outcome.err
    run = load_run("run")
    (earlier,) = run.manifest["earlier"]
    assert (earlier["code"], earlier["versions"]["numba"], earlier["trials"]) == ("older", "0.1", 4)
    assert run.trials_done == 6
    assert "again" not in plylab(f"{MATCH} pairs=7").err


def test_a_run_is_refused_under_code_that_gives_other_rows(plylab, monkeypatch):
    plylab(f"{MATCH} pairs=4")
    as_if_made_by(code="older")
    before = files_in("run")
    monkeypatch.setattr(trials, "side_seeds", lambda seed: {"agent": 1, "opponent": 2})
    refusal = plylab(f"{MATCH} pairs=6")
    assert refusal.code == 2
    assert "came out otherwise" in refusal.err
    assert files_in("run") == before


def test_timed_rows_of_two_versions_are_not_pooled_unremarked(plylab):
    timed = "run searches game=isolation agent.time_ms=2 ray.workers=0 out=run"
    plylab(f"{timed} repeats=4")
    as_if_made_by(code="older")
    outcome = plylab(f"{timed} repeats=6")
    assert outcome.code == 0
    assert "Mixed versions: 4 trials" in outcome.out + outcome.err


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # the plug-in leaves its file open
@pytest.mark.slow
def test_a_change_of_data_is_refused_with_a_command_that_works(plylab):
    shutil.copy(DATA / "plugins" / "reads_a_file.py", ".")
    command = f"{MATCH} pairs=4 agent.evaluator=reads_a_file.py:score"
    Path("weights.json").write_text('{"w": 1}')
    assert plylab(command).code == plylab(command).code == 0
    before = files_in("run")
    Path("weights.json").write_text('{"w": -1}')
    refusal = plylab(command)
    assert refusal.code == 2
    assert "weights.json, which reads_a_file.py uses, has been edited" in refusal.err
    assert files_in("run") == before
    fresh = shlex.split(refusal.err.rpartition("fresh one: ")[2])
    assert plylab(shlex.join(fresh[1:])).code == 0
    assert load_run("run-2").moves["value"].tolist() != load_run("run").moves["value"].tolist()


def test_a_plugin_that_never_repeats_itself_resumes_with_a_warning(plylab):
    Path("noise.py").write_text("import random\ndef score(game, state): return random.random()")
    plylab(f"{MATCH} pairs=2 agent.evaluator=noise.py:score")
    outcome = plylab(f"{MATCH} pairs=3 agent.evaluator=noise.py:score")
    assert outcome.code == 0
    assert "stored rows are unchecked" in outcome.err


def test_openspiels_version_is_recorded(plylab):
    plylab("run searches game=openspiel agent.depth=1 ray.workers=0 out=run")
    assert "open_spiel" in load_run("run").manifest["versions"]


@pytest.mark.slow
def test_a_run_of_the_first_release_resumes_and_widens(plylab):
    shutil.copytree(DATA / "run-format-1", "run")
    before = load_run("run")
    outcome = plylab(
        f"run {DATA / 'run-format-1' / 'config.yaml'} scale=2 --trust ray.workers=0 out=run"
    )
    assert outcome.code == 0
    assert f"{before.trials_done} of them done before" in outcome.err
    after = load_run("run")
    assert after.trials_done > before.trials_done == after.manifest["earlier"][0]["trials"]
    assert set(before.games["trial"]) < set(after.games["trial"])
    assert plylab("reproduce run --trust ray.workers=0").code == 0
