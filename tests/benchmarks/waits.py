"""Overshoot, start-up, compiling and a search's memory."""

import os
import statistics
import subprocess
import sys
import tempfile

import numpy as np
from measuring import PLYLAB, Row, rate

from search import Agent, make_game

_COMPILING = """
import sys, time
from numba.core import event
from experiments import run
with event.install_timer("numba:compiler_lock", lambda seconds: print(seconds)):
    run("searches", ["game=uniform", "ray.workers=0", *sys.argv[1:]])
"""
_GROWTH = """
import psutil
from search import Agent, make_game
def memory_after(depth):
    Agent(algorithm="minimax", depth=depth).search(make_game("uniform", branching=2))
    return psutil.Process().memory_info().rss
before = memory_after(5)
print(memory_after(29) - before)
"""


def measure():
    game = make_game("isolation")
    for limit_ms, searches in [(0.1, 5000), (1, 3000), (10, 500)]:
        agent = Agent(time_ms=limit_ms, ties="random")
        results = [agent.search(game, "d4c3", seed=seed) for seed in range(searches)]
        late = np.percentile(
            [result.seconds * 1e6 - limit_ms * 1e3 for result in results], [50, 99]
        )
        allowed, measured = max(50, 50 * limit_ms), f"median {late[0]:.0f} µs, of {searches:,}"
        work = f"Overshoot of {limit_ms} ms, 99th percentile"
        yield Row(work, measured, f"{late[1]:.0f} µs", f"{allowed:g} µs", late[1] < allowed)

    for words, allowed in [("--help", 0.3), ("search game=tictactoe position=a1b1b2", 2)]:
        seconds = statistics.median(
            1 / rate(lambda words=words: bool(output([PLYLAB, *words.split()]))) for _ in range(9)
        )
        yield Row(
            f"`plylab {words.split()[0]}`",
            "median of 9",
            f"{seconds:.2f} s",
            f"{allowed} s",
            seconds < allowed,
        )

    one, many = (
        statistics.median(compiling(overrides) for _ in range(3))
        for overrides in (["agent.depth=2"], ["agent.depth=1,2,3,4", "game.branching=range(1,101)"])
    )
    measured = f"{many:.1f} against {one:.1f} s"
    yield Row(
        "Compiling for 400 cells; for 1",
        measured,
        f"{many / one:.2f}x",
        "under 1.5x",
        many < 1.5 * one,
    )

    growth = int(output([sys.executable, "-c", _GROWTH])) / 2**20
    yield Row(
        "A search's memory", "from 63 nodes to 10^9", f"{growth:+.1f} MB", "under 1 MB", growth < 1
    )


def compiling(overrides):
    with tempfile.TemporaryDirectory() as folder:
        return float(
            output(
                [sys.executable, "-c", _COMPILING, *overrides],
                cwd=folder,
                env=os.environ | {"PLYLAB_CACHE": folder},
            )
        )


def output(command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout
