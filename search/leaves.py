"""Scoring the leaves of a search."""

from typing import Any

from search.games.contract import Evaluator, Rules
from search.jit.functions import compilable
from search.meter import Meter, count_cutoff
from search.values import INFINITY, LOSS, WIN


@compilable
def leaf_value(game: Rules, evaluator: Evaluator, meter: Meter, state: Any, ply: int) -> float:
    """The result of a finished game, or else the evaluator's guess."""
    meter.line_length[ply] = 0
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
    best_move, leaves, guessed = 0, 0, False
    for move in game.moves(state):
        child = game.play(state, move)
        leaves += 1
        if game.is_over(child):
            value = -utility(game, meter, child, ply + 1)
        else:
            value, guessed = -evaluator.score(game, child), True
        if value > best:
            best, best_move = value, move
        if value >= beta:
            count_cutoff(meter, leaves - 1)
            break
    meter.nodes += leaves
    meter.nodes_by_ply[ply + 1] += leaves
    meter.guesses += guessed
    if (alpha < best) & (best < beta):  # not `and`: one rare branch instead of two erratic ones
        meter.lines[ply][0], meter.line_length[ply] = best_move, 1
    return best
