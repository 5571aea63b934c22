"""plylab's node rate as a share of textbook C's, on the same trees in the same run.

python tests/benchmarks/node_rate.py
"""

import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from search import Agent, make_game

POSITIONS = ["d4c3", "a1g7", "b2e5", "c5d2"]
DEPTHS = {"alphabeta": 18, "minimax": 12}
ROUNDS = 7
ALPHABETA_TARGET = 0.6


def build_peer(folder):
    library = Path(folder) / "isolation.so"
    source = Path(__file__).with_name("isolation.c")
    flags = ["-O3", "-march=native", "-shared", "-fPIC"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", library], check=True)
    peer = ctypes.CDLL(str(library)).search
    peer.restype = ctypes.c_int64
    return peer


def timed(function, *args):
    began = time.perf_counter()
    result = function(*args)
    return result, time.perf_counter() - began


def one_round(peer, game, agent):
    """The node rates of plylab and of C, taking turns on each position."""
    nodes = our_seconds = their_seconds = 0
    for position in POSITIONS:
        value = ctypes.c_int()
        prune, moves = agent.algorithm == "alphabeta", game.position(position).moves
        their_nodes, theirs = timed(peer, prune, *moves, agent.depth, ctypes.byref(value))
        result, ours = timed(agent.search, game, position)
        if (result.nodes, result.value) != (their_nodes, value.value):
            sys.exit(f"{position}: the two programs did not search the same tree")
        nodes += result.nodes
        our_seconds += ours
        their_seconds += theirs
    return nodes / our_seconds, nodes / their_seconds


def main():
    game = make_game("isolation", rows=7, cols=7)
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        peer = build_peer(folder)
        for algorithm, depth in DEPTHS.items():
            agent = Agent(algorithm=algorithm, depth=depth, evaluator="improved")
            one_round(peer, game, agent)  # compiles
            rounds = [one_round(peer, game, agent) for _ in range(ROUNDS)]
            ours, theirs = (statistics.median(rates) / 1e6 for rates in zip(*rounds, strict=True))
            ratios[algorithm] = statistics.median(a / b for a, b in rounds)
            print(
                f"{algorithm:9} on Isolation 7x7, depth {depth}: plylab {ours:.0f} M nodes/s, "
                f"C {theirs:.0f} M nodes/s, median ratio {ratios[algorithm]:.2f}"
            )
    if ratios["alphabeta"] < ALPHABETA_TARGET:
        sys.exit(f"alpha-beta is below its target of {ALPHABETA_TARGET}")


if __name__ == "__main__":
    main()
