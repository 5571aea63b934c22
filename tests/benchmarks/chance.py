"""Expectiminimax on EinStein würfelt nicht!, beside textbook C and OpenSpiel's Python."""

import ctypes
import random
import tempfile

from against_c import built, race
from measuring import compared, in_turns

from search import Agent, make_game

POSITIONS = ["463152/241563/1", "123456/654321/4/4d/2/2d/6", "615243/132546/3/3v/5/5d/1/1h/4/4d/2"]


def measure():
    game, depth = make_game("einstein"), 6

    def ours(position, depth=depth, evaluator="race"):
        result = Agent(algorithm="minimax", depth=depth, evaluator=evaluator).search(game, position)
        return result.nodes, round(result.value, 9)

    with tempfile.TemporaryDirectory() as folder:
        search = built("einstein", folder)

        def in_c(position):
            value, state = ctypes.c_double(), game.position(position).state
            pieces = map(ctypes.c_int64, state[:2])
            return search(*pieces, state.die, depth, ctypes.byref(value)), round(value.value, 9)

        medians = race(ours, in_c, POSITIONS, 11)
        yield compared(f"`minimax`, `einstein`, depth {depth}; C", "nodes/s", medians, 0.9)

    import pyspiel
    from open_spiel.python.algorithms import minimax

    start = pyspiel.load_game("einstein_wurfelt_nicht").new_initial_state()
    for _ in range(3):
        start.apply_action(random.Random(0).choice(start.legal_actions()))

    def count(state, depth):
        if depth == 0 or state.is_terminal():
            return 1
        depth -= not state.is_chance_node()
        return 1 + sum(count(state.child(action), depth) for action in state.legal_actions())

    def theirs(nodes=count(start, 4)):  # noqa: B008
        minimax.expectiminimax(start, 4, lambda _: 0, start.current_player())
        return nodes

    ours(POSITIONS[0], 1, "zero")
    medians = in_turns(lambda: ours(POSITIONS[0], depth, "zero")[0], theirs, 7)
    yield compared("The same with `zero`; OpenSpiel's `expectiminimax`", "nodes/s", medians, 200)
