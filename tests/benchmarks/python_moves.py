"""Matches whose moves pass through Python, beside the last release. It needs a clone, with git."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import compared, released

ROOT = Path(__file__).parents[2]
DEPTHS = "agent.depth=3 opponent.depth=2"
MATCHES = {
    "A plug-in game": f"game={ROOT}/tests/data/plugins.py:Nim {DEPTHS}",
    "Your own algorithm": (
        f"game=isolation agent.algorithm={ROOT}/tests/data/own_code.py:textbook {DEPTHS}"
    ),
    "MCTS": "game=isolation agent.algorithm=mcts agent.nodes=100 opponent.depth=2",
}
_MATCH = """
import sys, time
from analysis import load_run
from experiments import run
for pairs in (10, 1000):  # the first compiles
    began = time.process_time()
    words = [*sys.argv[2:], f"pairs={pairs}", f"out={sys.argv[1]}/{pairs}", "ray.workers=0"]
    folder = run("matches", words, report=False)
seconds = time.process_time() - began
print(len(load_run(folder).moves) / seconds)
"""


def moves_a_second(source, match):
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-c", _MATCH, out, *match.split()]
        return float(subprocess.check_output(command, cwd=source, stderr=subprocess.DEVNULL))


def measure():
    with released("cc905da") as before:
        for name, match in MATCHES.items():
            rounds = [[moves_a_second(own, match) for own in (ROOT, before)] for _ in range(3)]
            rounds = [[ours, theirs, ours / theirs] for ours, theirs in rounds]
            medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
            yield compared(f"{name}, in a shallow match; cc905da", "moves/s", medians, 1)
