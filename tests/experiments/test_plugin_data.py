"""A plug-in's data is saved with its run, which then reproduces from its folder alone."""

import pickle
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis import load_run
from experiments import run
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
    "listed": 'sum(np.loadtxt(file) for file in (Path(__file__).parent / "nets").iterdir())',
    "by_listdir": 'sum(np.loadtxt(os.path.join("nets", file)) for file in os.listdir("nets"))',
    "globbed": 'sum(np.loadtxt(file) for file in Path(__file__).parent.glob("nets/*.txt"))',
}
SEARCHES = "run searches game=isolation_5x5 agent.depth=1 opening_plies=2 repeats=3 ray.workers=0"
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


def project(source, weight=7):
    Path("mine/nets").mkdir(parents=True, exist_ok=True)
    for name in ("mine/w.txt", "mine/nets/w_1.txt"):
        Path(name).write_text(str(weight))
    Path("mine/own.py").write_text(IMPORTS + source)


def saved(folder):
    (home,) = Path(folder, "plugins").iterdir()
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
    (folder,) = Path("runs").iterdir()
    assert [file.name for file in saved(folder).iterdir()] == ["own.py"]


def test_a_file_at_an_absolute_path_is_known_by_its_hash(plylab):
    project(f"W = np.loadtxt({str(Path('mine/w.txt').absolute())!r})\n" + SCORE.format("W"))
    command = f"{SEARCHES} agent.evaluator=mine/own.py:score out=run"
    assert "w.txt; that file must travel separately" in plylab(command).err
    Path("mine/w.txt").write_text("8")
    assert "w.txt, which mine/own.py uses, has been edited" in plylab(f"{command} repeats=4").err
    assert plylab("reproduce run --trust").code == 2


def test_of_large_data_only_the_hash_is_kept(plylab, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_DATA_BYTES", 3)
    project(f"W = {WAYS['join']}\n" + SCORE.format("W"), weight=1234)
    err = plylab(f"{SEARCHES} agent.evaluator=mine/own.py:score out=run").err
    assert "w.txt; that file must travel separately" in err
    assert not (saved("run") / "w.txt").exists()
    assert "Identical" in plylab("reproduce run --trust ray.workers=0").out
    Path("mine/w.txt").write_text("4321")
    assert "was not saved with the run" in plylab("reproduce run --trust").err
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
    rows = load_run("match")
    assert rows.moves["compiled"].all()
    assert rows.games["score"].mean() > 0.7
    for folder in ("lab", "self"):
        shutil.rmtree(folder)
    shutil.move("match", "kept")
    code, out, err = plylab("reproduce kept --trust ray.workers=2")
    assert (code, "Identical" in out) == (0, True), err


def own_files(folder):
    (record,) = load_run(folder).manifest["plugin_files"].values()
    return sorted(record["sha256"])


@pytest.mark.filterwarnings("ignore:running interpreted")
def test_only_what_it_uses_is_saved_and_its_own_folder_comes_first(plylab):
    dead = 'def unused():\n    return open("grades.csv"), Path().glob("*.csv")\n'
    listing = "NAMES = [name for name in os.listdir() if os.path.isfile(name)]\n"
    imports = "from shared.scale import BY\n"
    project(imports + dead + f"W = BY * {WAYS['open']}\n" + listing + SCORE.format("W"))
    Path("shared").mkdir()
    for name, text in {
        "grades.csv": "secret",
        "w.txt": "1000",
        "shared/scale.py": "BY = 2",
    }.items():
        Path(name).write_text(text)
    code, _, err = plylab(f"{SEARCHES} agent.evaluator=mine/own.py:score out=run")
    assert (code, own_files("run")) == (0, ["own.py", "shared/scale.py", "w.txt"])
    assert "Saved with the run: mine/own.py, with shared/scale.py and w.txt" in err
    game = make_game("isolation", rows=5, cols=5)
    for row in load_run("run").searches.itertuples():
        assert row.value == -14 * game.position(row.position).state.other
        assert (
            Agent(depth=1, evaluator="mine/own.py:score").search(game, row.position).value
            == row.value
        )


#: Each reads `rare.txt`, which lies beside it, only in the position a1c3.
LATE_READS = {
    "open": 'W = float(open("rare.txt").read())',
    "caught": 'try: W = float(open("rare.txt").read())\n        except: W = 0',
    "if_it_exists": 'W = +np.loadtxt("rare.txt") if os.path.exists("rare.txt") else 0',
    "listed": 'W = sum(np.loadtxt(name) for name in os.listdir() if name == "rare.txt")',
    "import": "try: from rare import W\n        except ImportError: W = 0",
    "in_c": 'W = read_in_c("rare.txt")',
}
IN_C = """
import ctypes
def read_in_c(name):
    libc, room = ctypes.CDLL(None), ctypes.create_string_buffer(9)
    if (file := libc.open(name.encode(), 0)) < 0:
        raise RuntimeError(f"cannot load the model {name}")
    libc.read(file, room, 8)
    return float(room.value)
"""


@pytest.mark.parametrize("way", LATE_READS)
@pytest.mark.parametrize("kind", ["evaluator", "player"])
def test_a_file_that_was_missed_fails_loudly_and_can_be_listed(kind, way, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    body = f"    W = 1\n    if str(state[1:]) == '(0, 12)':\n        {LATE_READS[way]}\n"
    project(
        f"{IN_C}\ndef evaluator(game, state):\n{body}    return W\n"
        "class player:\n    def choose(self, game, state, limits):\n"
        "        return game.moves(state)[int(evaluator(game, state)) % 2]\n"
    )
    Path("mine/rare.txt").write_text("4")
    Path("mine/rare.py").write_text("W = 4")
    where = {"evaluator": "position=a1 agent.depth=1", "player": "position=a1c3"}[kind]
    words = f"game=isolation_5x5 {where} agent.{kind}=mine/own.py:{kind} ray.workers=0".split()
    (error,) = load_run(run("searches", words, report=False)).searches["error"]
    assert re.search(r"not seen to open rare\.(txt|py) .* the key `files`", error)
    listed = load_run(
        run(
            "searches",
            [*words, "files=mine/rare." + ("py" if way == "import" else "t*")],
            report=False,
        )
    ).searches
    assert listed["error"].isna().all()


def test_what_it_writes_is_announced_and_never_lands_in_the_users_folder(plylab, contents):
    project('open("w.txt", "w").write("0")\n' + SCORE.format(1))
    before = contents("mine")
    code, _, err = plylab(f"{SEARCHES} agent.evaluator=mine/own.py:score")
    assert (code, err.count("mine/own.py wrote w.txt"), contents("mine")) == (0, 1, before)


def test_a_run_grows_past_comments_and_new_cells_files_but_past_no_other_edit(plylab):
    rare = "def never_called(): return {}\n"
    project(rare.format(1) + SCORE.format('np.loadtxt(f"nets/w_{source}.txt")'))
    Path("mine/nets/w_2.txt").write_text("-1")
    command = f"{SEARCHES} agent.evaluator=mine/own.py:score out=run agent.params.source=1"
    assert plylab(command).code == 0
    source = Path("mine/own.py").read_text()
    Path("mine/own.py").write_text(f"# Mine.\n\n{source}")
    code, _, err = plylab(f"{command},2")
    assert (code, "3 of them done before" in err) == (0, True), err
    assert own_files("run") == ["nets/w_1.txt", "nets/w_2.txt", "own.py"]
    Path("mine/own.py").write_text(source.replace(rare.format(1), rare.format(2)))
    code, _, err = plylab(f"{command},2 repeats=4")
    assert (code, "mine/own.py has been edited" in err) == (2, True)


def test_a_runs_code_runs_only_on_trust_and_never_to_show_a_config(plylab, tmp_path):
    mark = tmp_path / "ran"
    Path("mine").mkdir()
    Path("mine/w.txt").write_text("5")
    Path("mine/own.py").write_text(f"{IMPORTS}open({str(mark)!r}, 'w')\n{EVERY_KIND}")
    assert plylab("run searches game=mine/own.py:Heap ray.workers=0 out=run").code == 0
    game = f"game={saved('run')}/own.py:Heap"
    mark.unlink()
    for command in ["run run/config.yaml", "run searches game=mine/own.py:Heap"]:
        for flag in ("--cfg job", "--info"):
            assert plylab(f"{command} {flag}").code == 0
    for command in [
        *("run run/config.yaml out=again", "run run/config.yaml --dry-run", "reproduce run"),
        *(f"{name} {game}" for name in ("run searches", "search", "play", "tree", "check")),
    ]:
        code, _, err = plylab(command)
        assert (code, "--trust" in err) == (2, True), command
    assert not mark.exists()
    assert plylab(f"tree {game} --trust").code == 0
    assert mark.exists()


def test_the_names_in_a_folder_that_it_lists_are_part_of_its_hash():
    files = {"own.py": bundles.File.of(b"")}
    one, other = (bundles.Bundle("own.py", files, listed=(name,)) for name in ("a.txt", "b.txt"))
    assert one.digest != other.digest


def test_the_names_in_a_folder_that_it_lists_are_part_of_the_run(plylab, tmp_path, monkeypatch):
    project('V = len(os.listdir("nets"))\n' + SCORE.format("V"))
    Path("mine/nets/w_2.txt").write_text("private")
    command = f"{SEARCHES} agent.evaluator=mine/own.py:score out=a"
    assert plylab(command).code == 0
    assert not list(saved("a").rglob("w_2.txt"))
    Path("mine/nets/w_3.txt").touch()
    assert "nets/w_3.txt has come or gone" in plylab(command).err
    shutil.rmtree("mine")
    assert plylab("reproduce a --trust ray.workers=0").code == 0


@pytest.mark.parametrize(
    ("source", "listed"),
    [
        ("import pyarrow as pa\nV = float(pa.OSFile('w.txt').read())", "mine/w.txt"),
        ("import sys\nsys.path.append('vendor.zip')\nfrom zipped import V", "mine/vendor.zip"),
        ("import pkgutil\nV = float(pkgutil.get_data('nets', 'w_1.txt'))", "null"),
        (
            (
                "from importlib.resources import files\nV = float((files('nets') / "
                "'w_1.txt').read_text())"
            ),
            ("null"),
        ),
    ],
    ids=["by_c_code", "from_a_zip", "pkgutil", "resources"],
)
def test_data_that_is_read_as_it_loads(plylab, source, listed):
    project(f"{source}\ndef score(game, state):\n    return V\n")
    Path("mine/nets/__init__.py").touch()
    with zipfile.ZipFile("mine/vendor.zip", "w") as vendor:
        vendor.writestr("zipped.py", "V = 7.0")
    outcome = plylab(f"{SEARCHES} agent.evaluator=mine/own.py:score files={listed} out=a")
    assert outcome.code == 0, outcome.err
    assert set(load_run("a").searches["value"].abs()) == {7}


def test_an_axis_of_numbers_may_grow_by_a_word(plylab):
    project(SCORE.format(1))
    for values in ("0.5,1", "0.5,1,auto"):
        outcome = plylab(
            f"{SEARCHES} agent.evaluator=mine/own.py:score agent.params.source={values} out=a"
        )
        assert outcome.code == 0, outcome.err
