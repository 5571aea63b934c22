"""Solve Pascal Pons's Connect Four test sets, checking each outcome and distance; then Isolation.

python tests/benchmarks/solve.py FOLDER

FOLDER holds files named Test_L*_R*, from "Solving Connect 4" (gamesolver/gamesolver.github.io).
A line is a position and the mover's score: 0, or plus or minus (22 - the winner's stones).
"""

import argparse
import sys
import time
from pathlib import Path

from search import Agent, make_game

SOLVER = Agent(algorithm="solve")


def pons_score(position, result):
    if result.outcome == "draw":
        return 0
    winners_stones = (len(position) + result.plies_to_end + 1) // 2
    return (22 - winners_stones) * {"win": 1, "loss": -1}[result.outcome]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("Test_L*_R*"))
    if not files:
        parser.error("the folder has no file named Test_L*_R*")

    game, wrong = make_game("connect4"), 0
    SOLVER.search(game, "2252576253462244111563365343671351441")  # compiles
    for file in files:
        cases = [line.split() for line in file.read_text().splitlines()]
        began = time.perf_counter()
        results = [SOLVER.search(game, position) for position, _ in cases]
        elapsed = time.perf_counter() - began
        right = sum(
            pons_score(p, result) == int(s) for (p, s), result in zip(cases, results, strict=True)
        )
        wrong += len(cases) - right
        print(
            f"{file.name}: {right} of {len(cases)} right; a position takes "
            f"{sum(result.nodes for result in results) / len(cases):,.0f} nodes and "
            f"{1e3 * sum(result.seconds for result in results) / len(cases):.3f} ms, "
            f"or {1e3 * elapsed / len(cases):.3f} ms with its set-up"
        )

    result = SOLVER.search(make_game("isolation", rows=5, cols=5))
    print(
        f"Isolation 5x5: a {result.outcome} in {result.plies_to_end} plies, "
        f"{result.nodes:,} nodes, {1e3 * result.seconds:.0f} ms"
    )
    if wrong or result.outcome != "loss":
        sys.exit("some answers are wrong")


if __name__ == "__main__":
    main()
