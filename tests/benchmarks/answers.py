"""How long a user waits, from the prompt to the prompt, beside a release. It needs a git clone."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from measuring import PLYLAB, Row, released, require

ROOT, RELEASE = Path(__file__).parents[2], "335bb60"
MATCH = "run matches game=isolation agent.depth=2,4,6 opponent.depth=2 pairs=200"
_FIRST_SEARCHES = {
    "A first chess search": "game=chess agent.ordering=full agent.table_mb=16 agent.quiescence=4",
    "A first search of Isolation": "game=isolation",
}
_ENTRY = """class P:
    def choose(self, game, state, limits):
        moves = game.moves(state)
        return moves[{} % len(moves)]
"""


class Wait(NamedTuple):
    answer: float  # until the first line of results
    whole: float


def wait_for(command, folder, **environment):
    """Python may keep its bytecode, as it does for users."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, **streams) as process:
        process.stdout.readline()
        answer = time.perf_counter() - began
        process.stdout.read()
    require(not process.returncode, f"{command} ended with {process.returncode}")
    return Wait(answer, time.perf_counter() - began)


class Tree:
    """A version's source, with a working folder and a cache of its own, which starts empty."""

    def __init__(self, source, stack):
        self.source, self.folder = source, Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.empty_cache()
        self.wait("list")  # which writes its bytecode

    def empty_cache(self):
        self.cache = tempfile.mkdtemp(dir=self.folder)

    def wait(self, words):
        settings = {"PYTHONPATH": str(self.source), "PLYLAB_CACHE": self.cache}
        return wait_for([PLYLAB, *words.split()], self.folder, **settings)


@contextlib.contextmanager
def both_trees():
    with contextlib.ExitStack() as stack:
        yield Tree(ROOT, stack), Tree(Path(stack.enter_context(released(RELEASE))), stack)


def beside(work, ours, theirs, target, peer=RELEASE):
    measured, ratio = f"{ours:.1f} against {theirs:.1f} s", ours / theirs
    return Row(f"{work}; {peer}", measured, f"{ratio:.2f}x", f"{target}x", ratio <= target)


def small_match():
    with both_trees() as trees:
        cold = [tree.wait(f"{MATCH} out=cold").whole for tree in trees]
        script = [sys.executable, Path(__file__).with_name("plain_match.py")]
        rounds = [
            [*(tree.wait(f"{MATCH} out={number}") for tree in trees), wait_for(script, ROOT)]
            for number in range(3)
        ]
    ours, theirs, plain = (
        Wait(*map(statistics.median, zip(*waits, strict=True)))
        for waits in zip(*rounds, strict=True)
    )
    yield beside("600 pairs of games, with the report", ours.whole, theirs.whole, 0.35)
    yield beside("Their answer on screen", ours.answer, theirs.whole, 0.25)
    yield beside("Their answer on screen", ours.answer, plain.whole, 1, "a plain script")
    yield beside("The same, from an empty cache", *cold, 0.55)


def quickstart():
    """Both run the release's own, so that the trials are the same."""
    with both_trees() as trees:
        command = f"run {trees[1].source}/conf/experiment/quickstart.yaml"
        for work, words, target in [
            ("The quickstart, from an empty cache", f"{command} out=cold", 0.55),
            ("The quickstart again", f"{command} out=warm", 0.4),
            ("Its report alone", "report warm", 0.25),
        ]:
            yield beside(work, *(tree.wait(words).whole for tree in trees), target)


def first_searches():
    with both_trees() as trees:
        for work, words in _FIRST_SEARCHES.items():
            for tree in trees:
                tree.empty_cache()
            waits = (tree.wait(f"search {words} agent.depth=3").whole for tree in trees)
            yield beside(work, *waits, 0.5)


def gauntlet(entries=1000):
    """The release plays the games, and each reports on them."""
    with both_trees() as trees:
        folder = trees[1].folder
        for number in range(entries):
            (folder / f"s{number}.py").write_text(_ENTRY.format(number))
        sides = "agents=s*.py:P agents.ref.depth=1 gauntlet=ref"
        trees[1].wait(f"run tournament game=isolation_5x5 {sides} pairs=2 out=run")
        waits = (tree.wait(f"report {folder}/run").whole for tree in trees)
        yield beside(f"The report of a gauntlet of {entries:,}", *waits, 0.15)
