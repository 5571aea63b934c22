"""A plug-in's data is saved with its run, which then reproduces from its folder alone."""

import os
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis import load_run
from experiments.config.loading import load_experiment
from search import Agent, make_game
from search.catalog import make_evaluator
from search.plugins import bundles

IMPORTS = "import json, os\nfrom pathlib import Path\nimport numpy as np\n"
SCORE = "def score(game, state, source=None):\n    return str(state) and {} * state.mover\n"
#: Each reads the number in `w.txt` or `nets/w_1.txt`: as the file loads, or else in each call.
WAYS = {
    "open": 'float(open("w.txt").read())',
    "dot": 'float(Path("./w.txt").read_text())',
    "join": 'json.load(open(os.path.join(os.path.dirname(__file__), "w.txt")))',
    "plus": 'np.loadtxt(os.path.dirname(os.path.abspath(__file__)) + "/w.txt")',
    "with_name": 'float(Path(__file__).with_name("w.txt").read_text())',
    "in_a_folder": 'np.loadtxt(Path(__file__).parent / "nets" / f"w_{0 + 1}.txt")',
    "if_it_exists": '(np.loadtxt("nets/w_1.txt") if os.path.exists("nets/w_1.txt") else 0)',
    "added": 'np.loadtxt("nets/w_" + str(1) + ".txt")',
    "percent": 'np.loadtxt("nets/w_%d.txt" % 1)',
    "listed": 'sum(np.loadtxt(own) for own in (Path(__file__).parent / "nets").iterdir())',
    "by_listdir": 'sum(np.loadtxt(os.path.join("nets", own)) for own in os.listdir("nets"))',
    "globbed": 'sum(np.loadtxt(own) for own in Path(__file__).parent.glob("nets/*.txt"))',
}
SEARCHES = "run searches game=isolation_5x5 agent.depth=1 opening_plies=2 repeats=3 ray.workers=0"
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


def project(source, weight=7):
    Path("mine/nets").mkdir(parents=True, exist_ok=True)
    for name in ("mine/w.txt", "mine/nets/w_1.txt"):
        Path(name).write_text(str(weight))
    Path("mine/own.py").write_text(IMPORTS + source)


def saved(run):
    (home,) = Path(run, "plugins").iterdir()
    return home


@pytest.mark.parametrize("is_lazy", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_however_it_is_read_data_travels_with_the_plugin(tmp_path, monkeypatch, way, is_lazy):
    monkeypatch.chdir(tmp_path)
    project(SCORE.format(WAYS[way]) if is_lazy else f"W = {WAYS[way]}\n" + SCORE.format("W"))
    game = make_game("isolation")
    state = game.position("b1c4").state
    in_place = make_evaluator(game, "mine/own.py:score", {})
    assert (in_place.score(game.rules, state), Path.cwd()) == (7 * state.mover, tmp_path)

    (study,) = load_experiment(
        "searches", ["game=isolation", "agent.evaluator=mine/own.py:score"]
    ).studies
    sent = pickle.dumps(study.cells[0].agent.evaluator)
    shutil.rmtree("mine")
    Path("w.txt").write_text("1000")  # which is not the one that was sent
    assert make_evaluator(game, pickle.loads(sent), {}).score(game.rules, state) == 7 * state.mover


def test_a_setting_may_name_the_data_and_an_edit_to_it_is_another_run(plylab):
    project(SCORE.format("np.loadtxt(source)"))
    Path("mine/nets/w_1.txt").write_text("-1")
    command = f"{SEARCHES} agent.evaluator=mine/own.py:score agent.params.source=w.txt,nets/w_1.txt"
    assert plylab(command).code == 0
    (first,) = Path("runs").iterdir()
    assert (saved(first) / "w.txt").read_text() == "7"
    Path("mine/w.txt").write_text("8")
    assert plylab(command).code == 0
    assert len(list(Path("runs").iterdir())) == 2
    shutil.rmtree("mine")
    assert "Identical" in plylab(f"reproduce {first} --trust ray.workers=0").out
    (saved(first) / "w.txt").write_text("9")
    assert "w.txt is missing or has been changed" in plylab(f"reproduce {first} --trust").err


def test_a_file_that_it_writes_is_no_data(plylab):
    log = 'LOG = Path(__file__).parent / "log.txt"\nwith open(LOG, "a") as f:\n    f.write("x")\n'
    project(log + SCORE.format(1))
    for _ in range(2):
        assert plylab(f"{SEARCHES} agent.evaluator=mine/own.py:score").code == 0
    (run,) = Path("runs").iterdir()
    assert [file.name for file in saved(run).iterdir()] == ["own.py"]


def test_data_that_is_not_saved_draws_a_warning(plylab):
    project(f"W = np.loadtxt({os.path.abspath('mine/w.txt')!r})\n" + SCORE.format("W"))  # noqa: PTH100
    err = plylab(f"{SEARCHES} agent.evaluator=mine/own.py:score").err
    assert "w.txt, which is not saved with the run" in err


def test_of_large_data_only_the_hash_is_kept(plylab, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_DATA_BYTES", 3)
    project(f"W = {WAYS['join']}\n" + SCORE.format("W"), weight=1234)
    err = plylab(f"{SEARCHES} agent.evaluator=mine/own.py:score out=run").err
    assert "w.txt; that file must travel separately" in err
    assert not (saved("run") / "w.txt").exists()
    assert "Identical" in plylab("reproduce run --trust ray.workers=0").out
    Path("mine/w.txt").write_text("4321")
    assert "was too large to save with the run" in plylab("reproduce run --trust").err
    (saved("run") / "w.txt").write_text("1234")
    assert "Identical" in plylab("reproduce run --trust ray.workers=0").out


def test_a_marked_evaluator_may_test_cells_and_ask_for_numbas_cache(tmp_path):
    (file := tmp_path / "net.py").write_text(
        "import numba, numpy as np\nW = np.arange(9.0) ** 2\n@numba.njit(cache=True)\n"
        "def score(game, state):\n"
        "    return W @ np.array([1.0 * (state.other >> cell & 1) for cell in range(9)])\n"
    )
    result = Agent(depth=1, evaluator=f"{file}:score").search(make_game("tictactoe"), "c1a1")
    assert (result.compiled, result.move, result.value) == (True, "b1", -5)


EVERY_KIND = """
HEAP = int(Path(__file__).with_name("w.txt").read_text())

class Heap:
    def start(self): return HEAP
    def moves(self, heap): return [take for take in (1, 2, 3) if take <= heap]
    def play(self, heap, take): return heap - take
    def is_over(self, heap): return heap == 0
    def result(self, heap): return -1

def guess(game, evaluate, state, depth):
    return evaluate(state) if game.is_over(state) else len(str(HEAP)) * (state % 4 > 0)

class Taker:
    def choose(self, game, state, limits):
        return min(state, int(Path("nets/w_1.txt").read_text()) % 3 + 1)
"""


@pytest.mark.slow
def test_a_game_an_algorithm_and_a_player_find_their_data_on_workers(plylab):
    project(EVERY_KIND, weight=31)
    sides = "agent.algorithm=mine/own.py:guess agent.depth=1 opponent.player=mine/own.py:Taker"
    code, _, err = plylab(
        f"run matches game=mine/own.py:Heap {sides} pairs=3 ray.workers=0 out=run"
    )
    assert code == 0, err
    assert set(load_run("run").games["ending"]) == {"rules"}
    shutil.rmtree("mine")
    assert "Identical" in plylab("reproduce run --trust ray.workers=2").out


@pytest.mark.parametrize(
    ("game", "settings", "ending"),
    [
        ("othello", {}, "csv"),
        ("isolation", {}, "parquet"),
        ("incremental", {"height": 9}, "parquet"),
    ],
)
def test_exported_positions_are_those_that_were_searched(plylab, game, settings, ending):
    keys = " ".join(f"game.{name}={value}" for name, value in settings.items())
    sides = "agent.depth=1,2 opponent.depth=1 opening_plies=2 agent.ties=first opponent.ties=first"
    assert plylab(f"run matches game={game} {keys} {sides} pairs=2 ray.workers=0 out=run").code == 0
    assert plylab(f"export run all.{ending} --frame positions").code == 0
    rows = (pd.read_csv if ending == "csv" else pd.read_parquet)(f"all.{ending}")
    assert len(rows) == len(load_run("run").moves)
    for row in rows.itertuples():
        seed = {"seed": row.tree_seed} if game == "incremental" else {}
        depth = row.agent_depth if row.side == "agent" else 1
        found = Agent(depth=depth).search(make_game(game, **settings, **seed), row.board)
        assert (found.move, found.value) == (row.move, row.value)
        if found.outcome:
            assert row.result == {"win": 1, "draw": 0.5, "loss": 0}[found.outcome]


@pytest.mark.slow
def test_from_self_play_to_a_fitted_evaluator_that_reproduces_alone(plylab, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/writing-an-evaluator.md").read_text()
    sources = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL))
    match = "run matches game=othello opening_plies=6 agent.depth=2 opponent.depth=2"
    assert plylab(f"{match} pairs=60 ray.workers=0 out=self").code == 0
    Path("lab").mkdir()
    assert plylab("export self lab/positions.parquet --frame positions").code == 0
    with monkeypatch.context() as patch:
        patch.chdir("lab")
        exec(sources["fit.py"], {})
    assert np.load("lab/weights.npy")[0] > 0
    Path("lab/fitted.py").write_text(sources["fitted.py"])

    sides = "agent.evaluator=lab/fitted.py:score opponent.evaluator=zero"
    assert plylab(f"{match} {sides} pairs=30 ray.workers=2 out=match").code == 0
    run = load_run("match")
    assert run.moves["compiled"].all()
    assert run.games["score"].mean() > 0.7
    for folder in ("lab", "self"):
        shutil.rmtree(folder)
    shutil.move("match", "kept")
    code, out, err = plylab("reproduce kept --trust ray.workers=2")
    assert (code, "Identical" in out) == (0, True), err
