"""This toy algorithm is minimax that looks at the first two moves of each position.

Its entry is `"beam": Algorithm(kernel=Kernel(beam))`. The calls of `aids` give it move ordering,
the table and quiescence, and those of `meter` its counts, its limits and its best line.
"""

from search.algorithms.leaf_scoring import leaf_value
from search.game_types import State
from search.games.contract import Evaluator, Rules
from search.runtime.meter import Meter, follow_if, visit
from search.techniques.node_hooks import UNKNOWN, AnyAids
from search.values import INFINITY, UNBOUNDED, Value

WIDTH = 2


def beam(
    game: Rules,
    evaluator: Evaluator,
    aids: AnyAids,
    meter: Meter,
    state: State,
    ply: int,
    depth: int,
) -> Value:
    visit(meter, ply)
    if aids.is_leaf(game, meter, state, ply, depth):
        return leaf_value(game, evaluator, meter, state, ply)
    known = aids.recall(game, meter, state, ply, depth, -UNBOUNDED, UNBOUNDED)
    if known != UNKNOWN:
        return known
    meter.expanded += 1

    best: Value = -INFINITY
    for rank, move in enumerate(aids.order(game, evaluator, meter, state, ply, game.moves(state))):
        if rank == WIDTH:
            break
        move = aids.move_at(meter, ply, rank, move)
        value = -beam(game, evaluator, aids, meter, game.play(state, move), ply + 1, depth - 1)
        follow_if(value > best, meter, ply, move)
        if value > best:
            best = value
            aids.note_best(ply, move)
    aids.remember(meter, ply, depth, best, INFINITY)
    return best
