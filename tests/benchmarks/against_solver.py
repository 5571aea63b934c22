"""`solve` beside BitBully, a C++ solver of Connect Four, without its opening book."""

import statistics
import sys

from measuring import Row, rate, require
from solve import SOLVER, pons_score

from search import make_game

ROUNDS, POSITIONS_A_TURN = 3, 50
TARGET = 1.15


def measure(folder):
    if folder is None:
        print("The solver is left out: give --pons FOLDER.", file=sys.stderr)
        return
    from bitbully import BitBully, Board

    cases = [line.split() for line in (folder / "Test_L2_R2").read_text().splitlines()]
    game, peer = make_game("connect4"), BitBully(opening_book=None)
    SOLVER.search(game, cases[0][0])  # compiles
    solvers = {
        "plylab": lambda position: pons_score(position, SOLVER.search(game, position)),
        "BitBully": lambda position: peer.mtdf(Board([int(column) - 1 for column in position])),
    }

    def seconds_for(name, turn):
        def work():
            require(
                all(solvers[name](position) == int(score) for position, score in turn),
                f"{name} is wrong",
            )
            return 1

        return 1 / rate(work)

    rounds = []
    for _ in range(ROUNDS):
        peer.reset_transposition_table()  # it keeps its table within a round; plylab never does
        turns = (cases[at : at + POSITIONS_A_TURN] for at in range(0, len(cases), POSITIONS_A_TURN))
        seconds = [[seconds_for(name, turn) for name in solvers] for turn in turns]
        ours, theirs = (1e3 * sum(column) / len(cases) for column in zip(*seconds, strict=True))
        rounds.append((ours, theirs, theirs / ours))
    ours, theirs, ratio = map(statistics.median, zip(*rounds, strict=True))
    measured = f"{ours:.2f} against {theirs:.2f} ms a position"
    yield Row(
        "`solve`, Pons's Middle-Medium; BitBully",
        measured,
        f"{ratio:.2f}x",
        f"{TARGET}x",
        ratio >= TARGET,
    )
