"""What a shallow match costs for each move beyond its searches, with rows and without a report."""

import statistics
import tempfile
import time
from pathlib import Path

from measuring import Row

from analysis import load_run
from experiments import run

DATA = Path(__file__).parents[1] / "data"
DEPTHS = "agent.depth=3 opponent.depth=2"
BUILT_IN = f"game=isolation {DEPTHS}"
MATCHES = {
    "A plug-in game": f"game={DATA}/plugins.py:Nim game.heaps=[7,8,9] {DEPTHS}",
    "Your own algorithm": f"{BUILT_IN} agent.algorithm={DATA}/own_code.py:textbook",
    "MCTS": "game=isolation agent.algorithm=mcts agent.nodes=100 opponent.depth=2",
}


def overhead(match, pairs=5000):
    """Return the moves a second, and the microseconds of each that were not on its clock."""
    with tempfile.TemporaryDirectory() as folder:
        words = [*match.split(), f"pairs={pairs}", f"out={folder}", "ray.workers=0"]
        began = time.process_time()
        run("matches", words, report=False)
        seconds = time.process_time() - began
        on_the_clock = load_run(folder, columns="moves.seconds").moves["seconds"]
    return len(on_the_clock) / seconds, 1e6 * (seconds - on_the_clock.sum()) / len(on_the_clock)


def measure():
    for name, match in MATCHES.items():
        for keys in (match, BUILT_IN):
            overhead(keys, pairs=10)  # which compiles
        rounds = [(*overhead(match), overhead(BUILT_IN)[1]) for _ in range(3)]
        moves, ours, built_in = map(statistics.median, zip(*rounds, strict=True))
        measured = f"{ours:.1f} against {built_in:.1f} µs a move, at {moves:,.0f} moves/s"
        work, ratio = f"{name}: overhead in a shallow match; built in", ours / built_in
        yield Row(work, measured, f"{ratio:.1f}x", "2x", ratio <= 2)
