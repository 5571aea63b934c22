"""Minimax and alpha-beta, in negamax form: a move is worth minus its value to the opponent.

Each is written once, for any game and evaluator, and runs compiled or as plain Python. `state` lies
`ply` moves below the root, and the search looks `depth` plies further.
"""

from typing import Any

from search.games.contract import Evaluator, Rules
from search.jit.functions import compilable
from search.leaves import best_leaf, leaf_value, may_score_in_bulk
from search.meter import Meter, record_best, visit
from search.values import INFINITY


def minimax(
    game: Rules, evaluator: Evaluator, meter: Meter, state: Any, ply: int, depth: int
) -> float:
    """The value of `state`, from every move at every level."""
    visit(meter, ply)
    if depth == 0 or game.is_over(state):
        return leaf_value(game, evaluator, meter, state, ply)
    meter.expanded += 1
    if may_score_in_bulk(meter, ply, depth):
        return best_leaf(game, evaluator, meter, state, ply, -INFINITY, INFINITY)

    best: float = -INFINITY
    for rank, move in enumerate(game.moves(state)):
        move = in_search_order(meter, ply, rank, move)
        value = -minimax(game, evaluator, meter, game.play(state, move), ply + 1, depth - 1)
        if value > best:
            best = value
            record_best(meter, ply, move)
    return best


def alphabeta(
    game: Rules,
    evaluator: Evaluator,
    meter: Meter,
    state: Any,
    ply: int,
    depth: int,
    alpha: float,
    beta: float,
) -> float:
    """Minimax's value if that lies strictly between `alpha` and `beta`, else a bound on it.

    A result <= alpha is at least the true value, and a result >= beta is at most the true value.
    """
    visit(meter, ply)
    if depth == 0 or game.is_over(state):
        return leaf_value(game, evaluator, meter, state, ply)
    meter.expanded += 1
    if may_score_in_bulk(meter, ply, depth):
        return best_leaf(game, evaluator, meter, state, ply, alpha, beta)

    best: float = -INFINITY
    for rank, move in enumerate(game.moves(state)):
        move = in_search_order(meter, ply, rank, move)
        child = game.play(state, move)
        value = -alphabeta(game, evaluator, meter, child, ply + 1, depth - 1, -beta, -alpha)
        best = max(best, value)
        if value >= beta:
            break  # the opponent has a better choice higher up, and will not come here
        if value > alpha:  # strictly: a value equal to alpha is only a bound, not a tie
            alpha = value
            record_best(meter, ply, move)
    return best


@compilable
def in_search_order(meter: Meter, ply: int, rank: int, natural_move: int) -> int:
    """The move to try at this rank. The root's moves may be shuffled, to break ties at random."""
    return meter.root_moves[rank] if ply == 0 else natural_move
