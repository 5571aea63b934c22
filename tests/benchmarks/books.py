"""The time and memory that it takes to find a match's openings in a long book."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import Row

from search import make_game
from search.games.random_games import random_line

LINES, PAIRS = 3_000_000, 1000
LOAD = """
import resource, sys
from experiments.config.loading import load_experiment
load_experiment("matches", sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)
"""


def measure():
    chess = make_game("chess")
    boards = [chess.notation.write_board(random_line(chess, seed)[3].state) for seed in range(1000)]
    with tempfile.TemporaryDirectory() as folder:
        with (book := Path(folder) / "book.epd").open("w") as file:
            for line in range(LINES):  # the move's number makes each distinct
                file.write(f"{boards[line % 1000][:-2]} {2 + line // 1000}\n")
        for order, is_shuffled in (("in order", False), ("shuffled", True)):
            words = f"game=chess pairs={PAIRS} shuffle_positions={is_shuffled}".split()
            began = time.perf_counter()
            peak = subprocess.check_output(
                [sys.executable, "-c", LOAD, *words, f"positions={book}"]
            )
            seconds, megabytes = time.perf_counter() - began, int(peak)
            work = f"{PAIRS:,} openings from {LINES:,} lines of EPD, {order}, with start-up"
            measured = f"{seconds:.1f} s and {megabytes} MB"
            yield Row(work, measured, "", "10 s, 500 MB", seconds < 10 and megabytes < 500)
