"""This toy algorithm is minimax that looks at the first two moves of each position."""

from search.algorithms.leaf_scoring import leaf_value
from search.runtime.meter import follow_if, visit
from search.values import INFINITY


def beam(game, evaluator, aids, meter, state, ply, depth):
    visit(meter, ply)
    if aids.is_leaf(game, meter, state, ply, depth):
        return leaf_value(game, evaluator, meter, state, ply)
    meter.expanded += 1
    best = -INFINITY
    for rank, move in enumerate(game.moves(state)):
        if rank == 2:
            break
        move = aids.move_at(meter, ply, rank, move)
        value = -beam(game, evaluator, aids, meter, game.play(state, move), ply + 1, depth - 1)
        follow_if(value > best, meter, ply, move)
        best = max(best, value)
    return best
