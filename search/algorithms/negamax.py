"""Minimax and its descendants are in negamax form: a move is worth minus its value to the opponent.

Each is written once, for any game and evaluator, and runs compiled or as plain Python. `state` lies
`ply` moves below the root, and the search looks `depth` plies further. To read the textbook
algorithm, skip the lines that mention `aids` or `meter`: by default the aids do nothing.
"""

from search.algorithms.leaf_scoring import best_leaf, best_of_all_leaves, leaf_value
from search.game_types import State
from search.games.contract import Evaluator, Rules
from search.runtime.meter import Meter, count_cutoff, follow_if, visit
from search.techniques.node_hooks import UNKNOWN, AnyAids
from search.values import INFINITY, UNBOUNDED, Value, just_above

# fmt: off


def minimax(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
            state: State, ply: int, depth: int) -> Value:
    """Return the value of `state`, from every move at every level."""
    visit(meter, ply)
    if aids.is_leaf(game, meter, state, ply, depth):
        return leaf_value(game, evaluator, meter, state, ply)
    known = aids.recall(game, meter, state, ply, depth, -UNBOUNDED, UNBOUNDED)
    if known != UNKNOWN:
        return known
    meter.expanded += 1
    if aids.may_score_in_bulk(meter, ply, depth):
        return best_of_all_leaves(game, evaluator, meter, state, ply)

    best: Value = -INFINITY
    for rank, move in enumerate(aids.order(game, evaluator, meter, state, ply, game.moves(state))):
        move = aids.move_at(meter, ply, rank, move)
        child = game.play(state, move)
        value = -minimax(game, evaluator, aids, meter, child, ply + 1, depth - 1)
        follow_if(value > best, meter, ply, move)
        if value > best:
            best = value
            aids.note_best(ply, move)
    aids.remember(meter, ply, depth, best, INFINITY)
    return best


def alphabeta(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
              state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
    """Return minimax's value if that lies strictly between `alpha` and `beta`, else a bound on it.

    A result <= alpha is at least the true value, and a result >= beta is at most the true value.
    """
    visit(meter, ply)
    if aids.is_leaf(game, meter, state, ply, depth):
        return leaf_value(game, evaluator, meter, state, ply)
    known = aids.recall(game, meter, state, ply, depth, alpha, beta)
    if known != UNKNOWN:
        return known
    meter.expanded += 1
    if aids.may_score_in_bulk(meter, ply, depth):
        return best_leaf(game, evaluator, meter, state, ply, alpha, beta)

    best: Value = -INFINITY
    for rank, move in enumerate(aids.order(game, evaluator, meter, state, ply, game.moves(state))):
        move = aids.move_at(meter, ply, rank, move)
        child = game.play(state, move)
        value = -alphabeta(game, evaluator, aids, meter, child, ply + 1, depth - 1, -beta, -alpha)
        best = max(best, value)
        if value >= beta:  # the opponent has a better choice higher up, and will not come here
            aids.note_cutoff(game, state, ply, depth, move)
            count_cutoff(meter, rank)
            break
        if value > alpha:  # strictly: a value equal to alpha is only a bound, not a tie
            alpha = value
            aids.note_best(ply, move)
            follow_if(True, meter, ply, move)
    aids.remember(meter, ply, depth, best, beta)
    return best


def pvs(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
        state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
    """Search by principal variation, which is alpha-beta that bets on its first move.

    Of each later move it only asks "is this better?", which a null window answers cheaply.
    """
    visit(meter, ply)
    if aids.is_leaf(game, meter, state, ply, depth):
        return leaf_value(game, evaluator, meter, state, ply)
    known = aids.recall(game, meter, state, ply, depth, alpha, beta)
    if known != UNKNOWN:
        return known
    meter.expanded += 1
    if aids.may_score_in_bulk(meter, ply, depth):
        return best_leaf(game, evaluator, meter, state, ply, alpha, beta)

    best: Value = -INFINITY
    for rank, move in enumerate(aids.order(game, evaluator, meter, state, ply, game.moves(state))):
        move = aids.move_at(meter, ply, rank, move)
        child = game.play(state, move)
        # A leaf's value is exact in any window, so near the horizon there is nothing to bet on.
        limit = beta if rank == 0 or depth <= 1 else just_above(alpha)
        value = -pvs(game, evaluator, aids, meter, child, ply + 1, depth - 1, -limit, -alpha)
        if limit <= value < beta:  # the bet is lost: it is better, but by how much?
            meter.re_searches += 1
            value = -pvs(game, evaluator, aids, meter, child, ply + 1, depth - 1, -beta, -alpha)
        best = max(best, value)
        if value >= beta:
            aids.note_cutoff(game, state, ply, depth, move)
            count_cutoff(meter, rank)
            break
        if value > alpha:
            alpha = value
            aids.note_best(ply, move)
            follow_if(True, meter, ply, move)
    aids.remember(meter, ply, depth, best, beta)
    return best
