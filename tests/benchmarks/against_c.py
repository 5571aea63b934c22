"""Node rates beside textbook C, on the same trees; and a plug-in's beside the built-in one's."""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path

from measuring import compared, in_turns, require

from search import Agent, make_game

ISOLATION_POSITIONS = ["d4c3", "a1g7", "b2e5", "c5d2"]
CHESS_POSITIONS = ["e4 e5 Nf3 Nc6 Bb5 a6", "d4 Nf6 c4 e6 Nc3 Bb4", "e4 c5 Nf3 d6 d4 cxd4"]
ROUNDS, LONG_ROUNDS = 31, 11
ENTRY_BYTES = 32  # plylab's; the C has as many entries, of half the size
WHOLE_SEARCHES = Path(__file__).parents[1] / "data/whole_searches.py"
IMPROVED = """
def score(game, state):
    return game.mobility(state, state.mover) - game.mobility(state, state.other)
"""
ALPHABETA = """
import math

def alphabeta(game, evaluate, state, depth, alpha, beta):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    best = -math.inf
    for move in game.moves(state):
        child = game.play(state, move)
        best = max(best, -alphabeta(game, evaluate, child, depth - 1, -beta, -max(alpha, best)))
        if best >= beta:
            break
    return best
"""


def built(name, folder, entry="search", macros=()):
    library = Path(folder) / f"{'_'.join([name, *macros])}.so"
    source = Path(__file__).with_name(f"{name}.c")
    flags = ["-O3", "-march=native", "-shared", "-fPIC", *(f"-D{macro}" for macro in macros)]
    subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", library], check=True)
    function = getattr(ctypes.CDLL(str(library)), entry)
    function.restype = ctypes.c_int64
    return function


def searching(agent, game):
    def search(position):
        result = agent.search(game, position)
        require(result.compiled, "the search ran interpreted")
        return result.nodes, result.value

    return search


def race(ours, theirs, positions, rounds=ROUNDS):
    """Each takes a position, and returns its nodes and value."""
    for position in positions:  # this also compiles
        require(ours(position) == theirs(position), f"the trees differ at {position!r}")
    return in_turns(
        lambda: sum(ours(position)[0] for position in positions),
        lambda: sum(theirs(position)[0] for position in positions),
        rounds,
    )


def measure():
    isolation, uniform = make_game("isolation"), make_game("uniform", branching=16)
    with tempfile.TemporaryDirectory() as folder:
        isolation_in_c, uniform_in_c = built("isolation", folder), built("uniform", folder)
        for algorithm, depth, target in [("alphabeta", 18, 1.0), ("minimax", 12, 1.2)]:

            def in_c(position, prune=algorithm == "alphabeta", depth=depth):
                value, moves = ctypes.c_int(), isolation.position(position).moves
                return isolation_in_c(prune, *moves, depth, ctypes.byref(value)), value.value

            ours = searching(Agent(algorithm=algorithm, depth=depth), isolation)
            work = f"`{algorithm}`, Isolation 7x7, depth {depth}; C"
            yield compared(work, "nodes/s", race(ours, in_c, ISOLATION_POSITIONS), target)

        def tree_in_c(position):
            value, key = ctypes.c_int64(), ctypes.c_uint64(uniform.position(position).state.key)
            return uniform_in_c(key, 16, -1, 6, ctypes.byref(value)), value.value

        ours = searching(Agent(algorithm="minimax", depth=6), uniform)
        medians = race(ours, tree_in_c, ["1", "2", "3"])
        yield compared("`minimax`, `uniform` b=16, depth 6; C", "nodes/s", medians, 3)

        (file := Path(folder) / "improved.py").write_text(IMPROVED)
        plugin, built_in = (
            searching(Agent(depth=18, evaluator=evaluator), isolation)
            for evaluator in (f"{file}:score", "improved")
        )
        medians = race(plugin, built_in, ISOLATION_POSITIONS)
        yield compared("`improved` as a plug-in; built in", "nodes/s", medians, 0.9)

        (file := Path(folder) / "textbook.py").write_text(ALPHABETA)
        plugin = searching(Agent(depth=18, algorithm=f"{file}:alphabeta"), isolation)
        medians = race(plugin, built_in, ISOLATION_POSITIONS)
        yield compared("`alphabeta` as a plug-in; built in", "nodes/s", medians, 0.4)

        # Their random numbers differ, and so do their trees, but not their counts of nodes.
        plugin, built_in = (
            searching(Agent(algorithm=algorithm, nodes=2 * 10**6), isolation)
            for algorithm in (f"{WHOLE_SEARCHES}:uct", "mcts")
        )
        medians = race(
            lambda at: plugin(at)[:1], lambda at: built_in(at)[:1], ISOLATION_POSITIONS, LONG_ROUNDS
        )
        yield compared("UCT as a whole search; the built-in `mcts`", "nodes/s", medians, 0.5)

        chess = make_game("chess")
        best = {"depth": 6, "deepening": True, "ordering": "full", "table_mb": 16, "quiescence": 8}
        plugin, built_in = (
            searching(Agent(algorithm=algorithm, **best), chess)
            for algorithm in (f"{file}:alphabeta", "alphabeta")
        )
        medians = race(plugin, built_in, CHESS_POSITIONS, LONG_ROUNDS)
        yield compared(
            "`alphabeta` as a plug-in, in chess with every technique", "nodes/s", medians, 0.8
        )


def with_techniques():
    """The C is compiled anew for each row, with only the techniques of that row."""
    isolation, depth = make_game("isolation"), 20
    rows = [
        (f"Deepening to {depth}, Isolation 7x7, `killers+static`; C", "killers+static", 0),
        ("The same with a 16 MB table and its move; C", "table+killers+static", 16),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for work, ordering, table_mb in rows:
            deepen = built(
                "isolation_ordered", folder, "deepen", ["WITH_TABLE"] if table_mb else []
            )

            def in_c(position, deepen=deepen, entries=table_mb * 2**20 // ENTRY_BYTES):
                value, moves = ctypes.c_int(), isolation.position(position).moves
                return deepen(entries, *moves, depth, ctypes.byref(value)), value.value

            agent = Agent(depth=depth, deepening=True, ordering=ordering, table_mb=table_mb)
            medians = race(searching(agent, isolation), in_c, ISOLATION_POSITIONS, LONG_ROUNDS)
            yield compared(work, "nodes/s", medians, 1.0)
