"""plylab beside each of its peers, in turns, in one run. Needs the extra `benchmark`, and cc.

python tests/benchmarks/run.py [GROUP ...] [--pons FOLDER] [--suites FOLDER]
"""

import argparse
import sys
from pathlib import Path

import against_c
import against_python
import against_solver
import answers
import books
import chance
import classic_games
import driver
import gomoku
import matches
import reports
import shallow_moves
import simulated_cluster
import sweeps
import waits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    groups = {
        "c": against_c.measure,
        "techniques": against_c.with_techniques,
        "chance": chance.measure,
        "gomoku": gomoku.measure,
        "matches": matches.against_c,
        "starts": matches.fixed_costs,
        "answers": answers.small_match,
        "quickstart": answers.quickstart,
        "compiling": answers.first_searches,
        "gauntlet": answers.gauntlet,
        "moves": shallow_moves.measure,
        "memory": reports.runs_with_reports,
        "reports": reports.measure,
        "python": against_python.measure,
        "solver": lambda: against_solver.measure(arguments.pons),
        "rules": classic_games.rules,
        "games": lambda: classic_games.speed(arguments.suites),
        "books": books.measure,
        "waits": waits.measure,
        "launcher": sweeps.against_launcher,
        "workers": sweeps.on_two_workers,
        "driver": driver.shares,
        "cluster": simulated_cluster.measure,
    }
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(groups)}; by default, all")
    parser.add_argument("--pons", type=Path, help="the folder of Pascal Pons's Test_L* files")
    parser.add_argument("--suites", type=Path, help="the folder of wacnew.epd and fforum-1-19.obf")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(groups):
        parser.error(f"there is no group {unknown.pop()}")

    missed = 0
    print("| Work | Measured | Result | Target | |\n|---|---|---|---|---|")
    for name in arguments.groups or groups:
        for row in groups[name]():
            missed += not row.is_met
            print("|", " | ".join([*row[:-1], "met" if row.is_met else "MISSED"]), "|", flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
