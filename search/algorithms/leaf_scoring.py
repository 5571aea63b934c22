"""Scoring the leaves of a search."""

from typing import Any

from search.games.contract import Evaluator, Rules
from search.jit.functions import compilable, compiled_by_class
from search.runtime.meter import Meter, count_cutoff, end_line, last_move
from search.values import INFINITY, LOSS, MAX_BRANCHING, WIN

_MOVE_BITS = MAX_BRANCHING.bit_length()
_LAST_MOVE = 2**_MOVE_BITS - 1


@compilable
def leaf_value(game: Rules, evaluator: Evaluator, meter: Meter, state: Any, ply: int) -> float:
    """The result of a finished game, or else the evaluator's guess."""
    end_line(meter, ply)
    if game.is_over(state):
        return utility(game, meter, state, ply)
    meter.guesses += 1
    return evaluator.score(game, state)


@compilable
def utility(game: Rules, meter: Meter, state: Any, ply: int) -> float:
    value = game.final_value(state)
    if value == WIN:
        value -= ply * meter.ply_penalty  # win soon
    elif value == LOSS:
        value += ply * meter.ply_penalty  # lose late
    return value


@compilable
def best_leaf(
    game: Rules,
    evaluator: Evaluator,
    meter: Meter,
    state: Any,
    ply: int,
    alpha: float,
    beta: float,
) -> float:
    """A search's last ply as one tight loop. Most nodes are leaves, and this saves a call each.

    It is only a short cut. Interpreted searches never take it, and give the same counts.
    """
    best: float = -INFINITY
    best_move, leaves, finished = 0, 0, 0
    for move in game.moves(state):
        child = game.play(state, move)
        leaves += 1
        if game.is_over(child):
            value, finished = -utility(game, meter, child, ply + 1), finished + 1
        else:
            value = -evaluator.score(game, child)
        if value > best:
            best, best_move = value, move
        if value >= beta:
            count_cutoff(meter, leaves - 1)
            break
    _count_leaves(meter, ply, leaves, finished)
    if alpha < best < beta:
        last_move(meter, ply, best_move)
    return best


def in_integers(rules: Any, evaluator: Any) -> bool:
    """A kernel for these two classes works in integers, unless a leaf can be a float."""
    return {it.__annotations__["return"] for it in (evaluator.score, rules.final_value)} == {int}


def _all_in_turn(game: Rules, evaluator: Evaluator, meter: Meter, state: Any, ply: int) -> float:
    return best_leaf(game, evaluator, meter, state, ply, -INFINITY, INFINITY)


def _all_at_once(game: Any, evaluator: Any, meter: Meter, state: Any, ply: int) -> float:
    """A value and its move share one integer, so the loop is a plain maximum, which vectorises.

    The earlier move wins a tie, since a built-in game's moves are small and rise.
    """
    best, finished, moves = -INFINITY << _MOVE_BITS, 0, game.moves(state)
    for move in moves:
        child = game.play(state, move)
        value: Any
        if game.is_over(child):
            value, finished = -utility(game, meter, child, ply + 1), finished + 1
        else:
            value = -evaluator.score(game, child)
        best = max(best, (value << _MOVE_BITS) + (_LAST_MOVE - move))
    _count_leaves(meter, ply, len(moves), finished)
    last_move(meter, ply, _LAST_MOVE - (best & _LAST_MOVE))
    return best >> _MOVE_BITS


def _fastest_loop(rules: Any, evaluator: Any) -> Any:
    fits = in_integers(rules, evaluator) and not hasattr(rules, "has_any_moves")
    return _all_at_once if fits else _all_in_turn


@compiled_by_class(_fastest_loop)
def best_of_all_leaves(
    game: Rules, evaluator: Evaluator, meter: Meter, state: Any, ply: int
) -> float:
    """`best_leaf` for minimax, which has no cut-off to wait for."""
    return _all_in_turn(game, evaluator, meter, state, ply)


@compilable
def _count_leaves(meter: Meter, ply: int, leaves: int, finished: int) -> None:
    meter.nodes += leaves
    meter.nodes_by_ply[ply + 1] += leaves
    meter.guesses += leaves - finished
