import functools
import importlib
import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from omegaconf import OmegaConf

from analysis import Tournament, check_claims, load_run
from experiments import run
from experiments.config.loading import load_experiment
from search import Agent, InputError, count, make_game

TABLE = np.array([[0.5, 1], [2, math.inf]])
SCALE = 3
LOCK = object()


def halved(value):
    return value / 2


def spacious(game, state, bonus=0.25):
    return halved(SCALE * count(state.free)) + TABLE[1, 0] + math.sqrt(bonus)


def locked(game, state):
    return bool(LOCK)


def constant(value):
    def score(game, state):
        return value

    return score


def with_a_stale_default():
    weight = 1

    def score(game, state, default=weight):
        return default * weight

    weight = 2
    return score


def study(**keys):
    return {"studies": {"s": {"kind": "search", "game": "isolation_5x5", **keys}}}


def test_a_function_runs_is_saved_and_reproduces(plylab):
    config = study(agent={"evaluator": spacious, "depth": np.arange(1, 3), "params": {"bonus": 4}})
    folder = run(config, {"ray.workers": 0, "out": Path("run")}, report=False)
    assert not (folder / "report.html").exists()
    rows = load_run(folder).searches
    assert rows["value"].tolist() == [-(3 * 24 / 2 + 4), 3 * 23 / 2 + 4]
    assert set(rows["agent_evaluator"]) == {"spacious.py:spacious"}
    assert plylab("reproduce run --trust ray.workers=0").code == 0


@pytest.mark.slow
def test_two_functions_of_one_name_stay_apart():
    scores = [constant(1), constant(2), constant(1)]
    game = make_game("isolation", rows=5, cols=5)
    (loaded,) = load_experiment(study(agent={"evaluator": scores, "depth": 2})).studies
    found = [(cell.agent.evaluator, cell.agent.search(game).value) for cell in loaded.cells]
    assert found == [("score.py:score", 1), ("score_2.py:score", 2)]
    (again,) = load_experiment(study(agent=Agent(evaluator=scores[0], depth=2))).studies[0].cells
    assert again.identity == loaded.cells[0].identity


@pytest.mark.parametrize(
    ("evaluator", "reason"),
    [
        (lambda game, state: 0, "write it with def"),
        (functools.partial(spacious, bonus=1), "set its params"),
        (locked, "it uses LOCK, an object of type object"),
        (with_a_stale_default(), "has changed since"),
        (
            eval("[exec('def typed(game, state): return 0', names := {}), names['typed']][1]"),
            "no source",
        ),
    ],
)
def test_what_has_no_source_is_refused_with_the_reason(evaluator, reason):
    with pytest.raises(InputError, match=f"evaluator: .*{reason}"):
        load_experiment(study(agent={"evaluator": evaluator}))


def test_a_part_of_the_callers_config_may_refer_to_the_rest():
    agent = {"depth": "${deepest}", "nodes": "${mul:${lab.studies.s.agent.depth},10}"}
    theirs = OmegaConf.create(
        {"deepest": [2, 3], "home": "${oc.env:HOME}", "lab": study(agent=agent)}
    )
    cells = load_experiment(theirs.lab).studies[0].cells
    assert [(cell.agent.depth, cell.agent.nodes) for cell in cells] == [(2, 20), (3, 30)]
    theirs.lab.name = "${home}"
    with pytest.raises(InputError, match="is not supported"):
        load_experiment(theirs.lab)


def test_the_callers_key_is_meant_where_it_has_the_name_of_one_of_ours():
    study = {"kind": "match", "agent": {"depth": 1}, "opponent": {"depth": "${agent.depth}"}}
    part = {"seed": "${seed}", "studies": {"s": study | {"pairs": "${add:${seed},1}"}}}
    whole = OmegaConf.create({"seed": 7, "agent": {"depth": 3}, "part": part})
    (study,) = load_experiment(whole.part).studies
    (cell,) = study.cells
    assert (cell.seed, study.trial_count, cell.agent.depth, cell.opponent.depth) == (7, 8, 1, 3)


def test_results_display_themselves_and_text_stays_text(rows_of):
    cup = {"kind": "tournament", "description": "<b>mine", "agents": {"a": "greedy", "b": "random"}}
    counts = {"kind": "search", "game": "uniform", "agent": {"algorithm": "minimax", "depth": 2}}
    loaded = rows_of({"studies": {"cup": cup, "counts": counts}}, "pairs=3")
    assert "&lt;b&gt;mine" in loaded._repr_html_()
    for result in (Tournament(loaded.games, loaded.moves), check_claims(loaded)["tree_size"]):
        assert all(tag in result._repr_html_() for tag in ("<table", "<img"))


CELLS = [
    "from typing import NamedTuple\nclass Pile(NamedTuple):\n    stones: int",
    """
class Take:
    MOST = 2
    def start(self): return Pile(7)
    def moves(self, state): return list(range(1, min(self.MOST, state.stones) + 1))
    def play(self, state, move): return Pile(state.stones - move)
    def is_over(self, state): return state.stones == 0
    def result(self, state): return -1
""",
    "from experiments import run",
    "run('searches', {'game': Take, 'ray.workers': 0, 'out': 'run'}, report=False)",
]
NOTEBOOK = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell

shell, shown = InteractiveShell.instance(), []
shell.kernel = None  # as under Jupyter
shell.display_pub.publish = lambda data, **_: shown.append(data["text/html"])
for cell in json.loads(sys.argv[1]):
    shell.run_cell(cell, store_history=True).raise_error()
print(shown[-1])
"""
SCRIPT = """
import hydra
from experiments import run
from helpers import twice
import helpers

print("the script ran")

def score(game, state):
    return twice(helpers.ONE)

@hydra.main(None, version_base="1.3")
def main(config):
    run(config, {"agent.evaluator": score}, report=False)

main()
"""


@pytest.mark.slow
def test_a_class_from_a_notebook_with_progress(tmp_path):
    words = [sys.executable, "-c", NOTEBOOK, json.dumps(CELLS)]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert "</progress> 1 of 1 trials" in done.stdout, done.stdout + done.stderr
    assert load_run(tmp_path / "run").searches[["move", "outcome"]].to_numpy().tolist() == [
        ["1", "win"]
    ]


@pytest.mark.slow
def test_a_function_from_a_hydra_program_runs_on_ray(tmp_path, hydra_main):
    (tmp_path / "app.py").write_text(SCRIPT)
    (tmp_path / "helpers.py").write_text("ONE = 1\ndef twice(x):\n    return 2 * x\n")
    words = ["+studies.s.kind=search", "+agent.depth=2", "+ray.workers=1", "+out=run"]
    done = subprocess.run(
        [sys.executable, "app.py", *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.count("the script ran")) == (0, 1), done.stderr
    assert load_run(tmp_path / "run").searches["value"].tolist() == [2]


def test_a_value_that_a_script_sets_on_its_own_module_is_not_silently_lost(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_weights.py").write_text("K = 2\n")
    own_weights = importlib.import_module("own_weights")

    def weighted(game, state):
        return own_weights.K

    game = make_game("tictactoe")
    assert Agent(evaluator=weighted, depth=1).search(game).value == -2
    own_weights.K = 3
    with pytest.raises(InputError, match=r"own_weights\.K is not what importing"):
        Agent(evaluator=weighted, depth=1).search(game)
