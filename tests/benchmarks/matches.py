"""Whole matches beside C, and the fixed costs of a search. Its last rows need a clone, with git."""

import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from against_c import built
from measuring import PLYLAB, Row, compared, rate, released, require

from analysis import load_run
from search import Agent, make_game

MATCH = ["matches", "game=isolation", "agent.depth=3", "opponent.depth=2", "ray.workers=0"]
FEW_PAIRS, MANY_PAIRS, ROUNDS = 2500, 102_500, 3
FIRST_RELEASE = "73c293f"
_SMALL_SEARCHES = """
import time
from search import Agent, make_game
game, agent = make_game("isolation"), Agent(depth=3)
positions = [game.text([first, second]) for first in range(49) for second in range(first)]
agent.search(game, positions[0])
began = time.perf_counter()
for position in positions * 4:
    agent.search(game, position)
print(4 * len(positions) / (time.perf_counter() - began))
"""


def seconds_of_run(*words, **environment):
    began = time.perf_counter()
    subprocess.run(
        [PLYLAB, "run", *words], check=True, capture_output=True, env=os.environ | environment
    )
    return time.perf_counter() - began


def against_c():
    """Start-up is set aside by taking a short run's time from a long one's."""
    game, wins = make_game("isolation"), ctypes.c_int()
    with tempfile.TemporaryDirectory() as folder:
        # Where ties go to the first move, the C plays the very same games.
        words = [*MATCH, f"pairs={FEW_PAIRS}"]
        seconds_of_run(*words, "agent.ties=first", "opponent.ties=first", f"out={folder}/same")
        same, match = load_run(f"{folder}/same"), built("isolation", folder, "match")
        cells = [move for text in same.games["opening"][::2] for move in game.position(text).moves]
        arguments = ((ctypes.c_int * len(cells))(*cells), FEW_PAIRS, 3, 2, ctypes.byref(wins))
        expected = (same.moves["nodes"].sum(), same.games["score"].sum())
        require((match(*arguments), wins.value) == expected, "the games differ")
        rounds = []
        for number in range(ROUNDS):
            short, long = (
                seconds_of_run(*MATCH, f"pairs={pairs}", f"out={folder}/{number}-{pairs}")
                for pairs in (FEW_PAIRS, MANY_PAIRS)
            )
            ours = 2 * (MANY_PAIRS - FEW_PAIRS) / (long - short)
            theirs = rate(lambda: sum(match(*arguments) and 2 * FEW_PAIRS for _ in range(100)))
            rounds.append((ours, theirs, ours / theirs))
    *rates, ratio = (statistics.median(column) for column in zip(*rounds, strict=True))
    row = compared(
        "A match at depths 3 and 2, with its report; C", "games/s", (*rates, ratio), 1 / 15
    )
    yield row._replace(result=f"1/{1 / ratio:.0f}", target="1/15")


def fixed_costs():
    game, agent = make_game("uniform", branching=1), Agent(depth=8, deepening=True)
    results = [agent.search(game) for _ in range(2000)]
    for work, depths in [("a search", slice(1)), ("each later depth", slice(1, None))]:
        micros = 1e6 * statistics.median(
            step.seconds for result in results for step in result.iterations[depths]
        )
        yield Row(
            f"Starting {work}", "on the clock, median", f"{micros:.2f} µs", "1 µs", micros < 1
        )

    root = Path(__file__).parents[2]
    with released(FIRST_RELEASE) as first:
        command = [sys.executable, "-c", _SMALL_SEARCHES]  # which imports from its working folder
        rounds = [
            [float(subprocess.check_output(command, cwd=folder)) for folder in (root, first)]
            for _ in range(5)
        ]
    medians = [
        statistics.median(column)
        for column in (*zip(*rounds, strict=True), [a / b for a, b in rounds])
    ]
    yield compared(f"`Agent.search` at depth 3; {FIRST_RELEASE}", "searches/s", medians, 5)
