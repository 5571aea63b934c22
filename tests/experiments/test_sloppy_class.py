"""A class of sloppy submissions gets the standings that the same strategies earn when tidy."""

import os
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest

from analysis import load_run
from search.plugins import bundles

HEAD = "import glob, importlib, json, os, pickle, subprocess, sys\nfrom pathlib import Path\n"
PLAYER = """
class P:
    def choose(self, game, state, limits):
        {}
        moves = game.moves(state)
        return moves[int(step()) % len(moves)]
"""
STEP = "def step(): return {}\n"
HERE = "os.path.dirname(os.path.abspath(__file__))"
#: Each student plays every Nth move, and keeps N in one of these ways: the file's path, its top,
#: and the other files, in which `N` stands for the number.
LAYOUTS = {
    "beside": ("agent.py", STEP.format('open("data.json").read()'), {"data.json": "N"}),
    "by_file": ("agent.py", STEP.format(f'open({HERE} + "/d/n.txt").read()'), {"d/n.txt": "N"}),
    "helper": ("agent.py", "from helpers import step\n", {"helpers.py": STEP.format("N")}),
    "lazy": (
        "agent.py",
        "def step():\n    import helpers\n    return helpers.X\n",
        {"helpers.py": "X = N"},
    ),
    "package": (
        "agent.py",
        "import brain.deep.choice\nstep = brain.deep.choice.step\n",
        {
            "brain/__init__.py": "",
            "brain/deep/choice.py": "from ..base import X\n" + STEP.format("X"),
            "brain/base.py": "X = N",
        },
    ),
    "on_path": (
        "agent.py",
        "sys.path.insert(0, 'lib')\nfrom helpers import step\nsys.path.remove('lib')\n",
        {"lib/helpers.py": STEP.format("N")},
    ),
    "by_name": (
        "agent.py",
        "step = importlib.import_module('brain.x').step\n",
        {"brain/__init__.py": "", "brain/x.py": STEP.format("N")},
    ),
    "pickled": (
        "agent.py",
        "step = pickle.loads(b'chelpers\\nstep\\n.')\n",
        {"helpers.py": STEP.format("N")},
    ),
    "nested": ("src/agent.py", STEP.format('open("../n.txt").read()'), {"n.txt": "N"}),
    "from_the_top": (
        "src/agent.py",
        "from src.util import X\n" + STEP.format('X * int(open("data/one.txt").read())'),
        {"src/util.py": "X = N", "data/one.txt": "1"},
    ),
    "same_name": (
        "agent/agent.py",
        "from agent.util import step\n",
        {"agent/__init__.py": "", "agent/util.py": STEP.format("N")},
    ),
    "own_search": ("agent.py", "from search import step\n", {"search.py": STEP.format("N")}),
    "chdir": (
        "agent.py",
        "os.chdir('d')\n" + STEP.format('open("n.txt").read()'),
        {"d/n.txt": "N"},
    ),
    "counts_files": (
        "agent.py",
        STEP.format('len(glob.glob("*.json")) + int(open("n").read())'),
        {"n": "N"},
    ),
    "another_program": (
        "agent.py",
        'X = subprocess.check_output(["cat", "n.txt"])\n' + STEP.format("X"),
        {"n.txt": "N"},
    ),
    "learns": (
        "agent.py",
        'X = open("n.txt").read()\nopen("n.txt", "w").write("99")\n' + STEP.format("X"),
        {"n.txt": "N"},
    ),
    "environments": (
        "agent.py",
        STEP.format("N"),
        {".venv/x.py": "", "env/pyvenv.cfg": "", "env/agent.py": "junk(", "__pycache__/a.pyc": ""},
    ),
}
HABITS = [
    "pass",
    'open("grades.csv", "w").write("A+")',
    'assert not os.path.exists("teacher.py") and not os.path.exists("answers.txt")',
    'os.makedirs("logs", exist_ok=True); open("logs/a", "a").write("x"); open("../up", "w")',
    'assert os.path.exists("cache") == hasattr(self, "moved"); open("cache", "w"); self.moved = 1',
]
TOURNAMENT = "run tournament game=isolation_5x5 {} agents.ref.depth=1 gauntlet=ref pairs=2"
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def write_classes(seed):
    """Write a sloppy class, its tidy twin, and the teacher's own files."""
    chance = random.Random(seed)
    write({"grades.csv": "secret", "answers.txt": "secret", "teacher.py": "", "data.json": "0"})
    write({"helpers.py": STEP.format(0), "n.txt": "0"})
    for name, (entry, top, others) in LAYOUTS.items():
        step, habit = str(chance.randrange(1, 7)), chance.choice(HABITS)
        files = {entry: top, **others}
        write({f"sloppy/{name}/{file}": text.replace("N", step) for file, text in files.items()})
        agent = Path(f"sloppy/{name}/{entry}")
        agent.write_text(HEAD + agent.read_text() + PLAYER.format(habit))
        write({f"tidy/{name}.py": STEP.format(step) + PLAYER.format("pass")})


def games_of(folder):
    games = load_run(folder).games
    assert set(games["ending"]) == {"rules"}, set(games["fault_detail"].dropna()) | set(
        games["error"].dropna()
    )
    students = games["opponent_player"].str.extract(r"/(\w+)")[0]
    return sorted(zip(students, games["pair"], games["moves"], games["score"], strict=True))


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_sloppy_class_plays_as_its_tidy_twin_and_touches_nothing(
    plylab, contents, seed, tmp_path_factory, monkeypatch
):
    write_classes(seed)
    pattern, runs = "sloppy/**/agent.py", tmp_path_factory.mktemp("runs")
    if seed:
        shutil.make_archive("class", "zip", base_dir="sloppy")
        pattern = "class.zip/**/agent.py"
    before = contents(".")
    for name, files in [("sloppy", pattern), ("tidy", "tidy/*.py")]:
        code, _, err = plylab(
            TOURNAMENT.format(f"'agents={files}:P'") + f" ray.workers=0 out={runs / name}"
        )
        assert code == 0, err
    assert contents(".") == before
    sloppy = [game[1:] for game in games_of(runs / "sloppy")]
    assert sorted(sloppy) == sorted(game[1:] for game in games_of(runs / "tidy"))
    saved = contents(runs / "sloppy/plugins")
    assert b"secret" not in saved.values()
    assert not [path for path in saved if {".venv", "env", "__pycache__"} & set(path.parts)]

    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    shutil.copytree(runs / "sloppy", "copy")
    assert (
        "Identical, timings and hosts aside: 34 trials"
        in plylab("reproduce copy --trust ray.workers=0").out
    )


@pytest.mark.slow
def test_it_plays_the_same_on_two_nodes_that_cannot_see_its_files(plylab, cluster, start, tmp_path):
    nodes, add_node = cluster
    add_node()
    write_classes(2)
    command = TOURNAMENT.format("'agents=sloppy/**/agent.py:P'")
    assert plylab(f"{command} ray.workers=0 out=here").code == 0
    driver = start(f"{command} ray.address={nodes.address} out=there")
    driver.wait_until(Path("there/manifest.json").exists)
    shutil.rmtree("sloppy")
    assert driver.finish()[0] == 0
    assert games_of("there") == games_of("here")
    standings = [pd.read_csv(f"{run}/tables/tournament.1.csv") for run in ("here", "there")]
    pd.testing.assert_frame_equal(*(table[["name", "elo", "wins"]] for table in standings))
    assert "numba" in load_run("there").manifest["machines"][-1]["installed"]


@pytest.mark.slow
def test_a_node_that_lacks_a_library_fails_the_trial_and_is_named(
    plylab, cluster, start, tmp_path, monkeypatch
):
    nodes, _ = cluster
    tried = "try:\n    from on_the_driver import step\nexcept ImportError:\n    step = int\n"
    write(
        {
            "site/on_the_driver.py": STEP.format(1),
            "class/ana/agent.py": tried + PLAYER.format("pass"),
        }
    )
    write({"class/bo/agent.py": "import nowhere_at_all\n"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))  # the node has started without it
    driver = start(
        TOURNAMENT.format("'agents=class/*/agent.py:P'") + f" ray.address={nodes.address} out=a"
    )
    assert driver.finish()[0] == 1
    games = load_run("a").games.set_index("opponent_name")
    assert set(games.loc["ana", "error"]) == {
        f"the machine {os.uname().nodename} lacks the library on_the_driver; install it"
    }
    assert set(games.loc["bo", "fault"]) == {"load"}


def test_a_single_file_gets_what_it_uses_of_its_own_folder_alone(plylab, contents):
    write({"data.json": "0", "mine.json": "0", "class/data.json": "2", "class/notes.txt": "secret"})
    write({"class/_lib/helpers.py": STEP.format('open("data.json").read()')})
    write(
        {
            "class/ana.py": "from _lib.helpers import step\n"
            + PLAYER.format('open("notes.txt", "w")')
        }
    )
    write({"class/bo.py": STEP.format('open("mine.json").read()') + PLAYER.format("pass")})
    before = contents("class")
    assert plylab(TOURNAMENT.format("'agents=class/*.py:P'") + " ray.workers=0 out=run").code == 0
    run = load_run("run")
    assert [sorted(record["sha256"]) for record in run.manifest["plugin_files"].values()] == [
        ["_lib/helpers.py", "ana.py", "data.json"],
        ["bo.py"],
    ]
    assert run.games.groupby("opponent_name")["ending"].agg(set).tolist() == [
        {"rules"},
        {"forfeit"},
    ]
    assert contents("class") == before


def test_a_resubmission_replaces_that_entrys_games_alone(plylab, assert_same_rows):
    for name in ("ana", "bo", "cy"):
        write(
            {
                f"class/{name}/agent.py": "from x import step\n" + PLAYER.format("pass"),
                f"class/{name}/x.py": STEP.format(len(name)),
            }
        )
    command = TOURNAMENT.format("'agents=class/*/agent.py:P'") + " ray.workers=0"
    plylab(f"{command} out=run")
    first = load_run("run")
    write({"class/ana/x.py": STEP.format(1), "class/bo/x.py": "# tidied\n" + STEP.format(2)})
    assert plylab(f"{command} pairs=1 out=run").code == 2  # and so drops nothing
    assert_same_rows(load_run("run"), first)

    code, _, err = plylab(f"{command} out=run")
    assert (code, err.count("Resubmitted"), "4 of them done before" in err) == (0, 1, True)
    assert "Resubmitted: class/ana/agent.py" in err
    plylab(f"{command} out=fresh")
    assert_same_rows(load_run("run"), load_run("fresh"))
    assert sorted(load_run("run").games["moves"]) != sorted(first.games["moves"])
    assert not Path("run/plugins", first.manifest["plugins"]["class/ana/agent.py"]).exists()
    assert len(pd.read_parquet("run/moves")) == len(load_run("run").moves)


def test_a_submission_over_the_limit_fails_alone(plylab, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_SUBMISSION_FILES", 2)
    for name in ("ana", "bo"):
        write({f"class/{name}/agent.py": STEP.format(1) + PLAYER.format("pass")})
    write({f"class/bo/{number}.txt": "" for number in range(2)})
    code, _, err = plylab(TOURNAMENT.format("'agents=class/*/agent.py:P'") + " --dry-run")
    assert (code, err.count("failed to load"), "bo failed to load: its folder holds" in err) == (
        0,
        1,
        True,
    )
