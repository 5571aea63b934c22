import os
import subprocess
import sys
import threading

import numba
import pytest

from experiments.watchdog import watching
from search.jit import kernel_cache
from search.jit.kernels import compile_kernel
from search.jit.signatures import INTEGER

SEARCH = """
import resource, signal, sys
from search import Agent, make_game
if "full" in sys.argv:  # as on a full disk, a file can be made but not filled
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
result = Agent(algorithm="minimax", depth=3, table_mb=0.1).search(make_game("uniform"))
print(result.nodes, result.value, result.why_interpreted)
"""


def search(cache, *words, **environment):
    environment = os.environ | {"PLYLAB_CACHE": str(cache), **environment}
    command = [sys.executable, "-B", "-c", SEARCH, *words]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.slow
def test_a_full_or_damaged_cache_costs_only_a_compile(tmp_path):
    answer = search(tmp_path, "full")
    assert answer.endswith("None\n")
    assert not list(tmp_path.rglob("*.kernel"))
    assert search(tmp_path) == answer
    written = {file: file.stat().st_ino for file in tmp_path.rglob("*.kernel")}
    assert search(tmp_path) == answer
    assert {file: file.stat().st_ino for file in tmp_path.rglob("*.kernel")} == written

    emptied, *others = written
    damaged = {emptied: b""}
    for file in others:
        whole = file.read_bytes()
        damaged[file] = whole[:5000] + bytes(range(64)) + whole[5064:]
    for file, content in damaged.items():
        file.write_bytes(content)
    assert search(tmp_path) == answer
    assert others
    assert all(file.read_bytes() != content for file, content in damaged.items())
    interpreted = search(tmp_path, NUMBA_DISABLE_JIT="1")
    assert interpreted == answer.replace("None", "NUMBA_DISABLE_JIT is set")


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("OPT", 0),
        ("BOUNDSCHECK", 1),
        ("CPU_NAME", "generic"),
        ("CPU_FEATURES", "-avx2"),
        ("ENABLE_AVX", "other"),
    ],
)
def test_code_compiled_under_other_settings_is_kept_apart(option, value, tmp_path, monkeypatch):
    monkeypatch.setenv("PLYLAB_CACHE", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(numba.config, option, value)
        kernel_cache.CacheFile("key", ".kernel").write(b"slow code")
        assert kernel_cache.CacheFile("key", ".kernel").read() == b"slow code"
    assert kernel_cache.CacheFile("key", ".kernel").read() is None


def test_functions_of_one_name_in_two_modules_keep_their_own_code(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYLAB_CACHE", str(tmp_path))
    for factor in (2, 3):
        names = {"__name__": f"times_{factor}"}
        exec(f"def scaled(number): return {factor} * number", names)
        assert compile_kernel(names["scaled"], INTEGER(INTEGER))(5) == 5 * factor


def test_the_cache_drops_what_is_longest_unused_and_nothing_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(kernel_cache, "MAX_CACHE_BYTES", 35_000)
    (tmp_path / "notes").mkdir()
    (users := tmp_path / "notes" / "old.kernel").write_bytes(bytes(10**5))
    files = [kernel_cache.CacheFile(number, ".kernel") for number in range(4)]
    for age, file in enumerate(files[:3]):
        file.write(bytes(10_000))
        os.utime(file._path, (age, age))
    assert files[0].read()
    files[3].write(bytes(10_000))
    assert [file.read() is not None for file in files] == [True, False, True, True]
    assert users.exists()


EVALUATOR = """
import os
import numpy as np
import weights

BONUS = np.array([int(os.environ["BONUS"])])

def moves(game, state):
    return weights.MOVE * game.mobility(state, state.mover)

def score(game, state):
    return moves(game, state) + BONUS[0]
"""
WEIGHTS = "import os\nMOVE = int(os.environ['MOVE'])"
GAME = """
import os

MOST = int(os.environ["MOVE"])

class Nim:
    def start(self):
        return 6
    def moves(self, state):
        return list(range(1, min(MOST, state) + 1))
    def play(self, state, move):
        return state - move
    def is_over(self, state):
        return state == 0
    def result(self, state):
        return -1
"""
WITH_PLUGINS = """
import os, sys
from numba.core import event
from search import Agent, make_game
from search.plugins import sources

def search():
    if sys.argv[1] == "game":
        result = Agent(depth=6, ordering="killers").search(make_game("nim.py:Nim"))
        return result.outcome, result.compiled
    agent = Agent(depth=1, evaluator="mine.py:score", ordering="killers")
    result = agent.search(make_game("isolation"), "a1g7")
    return result.value, result.compiled

for data in sys.argv[2:]:
    os.environ["MOVE"], os.environ["BONUS"] = data.split(",")
    sources._in_place.clear()  # so that it runs afresh
    with event.install_recorder("numba:compile") as compilations:
        answer = search()
    print("compiled" if compilations.buffer else "loaded", *answer)
"""


@pytest.fixture
def with_plugins(tmp_path):
    for name, text in [("mine.py", EVALUATOR), ("weights.py", WEIGHTS), ("nim.py", GAME)]:
        (tmp_path / name).write_text(text)

    def run(*words):
        environment = os.environ | {"PLYLAB_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", WITH_PLUGINS, *words]
        output = subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)
        return output.splitlines()

    return run


@pytest.mark.slow
def test_an_evaluator_is_loaded_only_for_the_data_that_it_was_compiled_with(with_plugins):
    assert with_plugins("evaluator", "1,0") == ["compiled -2.0 True"]
    assert with_plugins("evaluator", "3,0") == ["compiled -6.0 True"]
    # The first two came from different processes, and come back in other generations.
    assert with_plugins("evaluator", "3,0", "1,0", "1,5", "1,5", "3,0") == [
        "loaded -6.0 True",
        "loaded -2.0 True",
        "compiled -7.0 True",
        "loaded -7.0 True",
        "loaded -6.0 True",
    ]


@pytest.mark.slow
def test_a_game_is_loaded_only_for_the_data_that_it_was_compiled_with(with_plugins):
    assert with_plugins("game", "2,0") == ["compiled loss True"]
    assert with_plugins("game", "3,0", "2,0") == ["compiled win True", "loaded loss True"]


HOLDING = """
import sys
from search.jit.kernel_cache import CacheFile
file = CacheFile("question", ".answer")
with file.made_once():
    print("held", flush=True)
    sys.stdin.readline()
    file.write(bytes([True]))
"""


@pytest.fixture
def holder(tmp_path, monkeypatch):
    """Another process, which is making a file until it is sent a line."""
    monkeypatch.setenv("PLYLAB_CACHE", str(tmp_path))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDING], **pipes) as process:
        assert process.stdout.readline() == b"held\n"
        yield process
        process.kill()


def test_a_second_process_waits_for_the_first_and_is_not_taken_to_hang(holder):
    threading.Timer(1.0, holder.stdin.close).start()
    with watching(lambda: 0, seconds=0.2):
        assert kernel_cache.remembered("question", lambda: False)


def test_a_process_that_dies_holds_nobody_up(holder):
    threading.Timer(0.2, holder.kill).start()
    assert not kernel_cache.remembered("question", lambda: False)


def test_a_process_that_is_stuck_is_waited_for_only_so_long(holder, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_LONGEST_WAIT_SECONDS", 0.1)
    assert not kernel_cache.remembered("question", lambda: False)
