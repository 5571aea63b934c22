"""Each call of a user's algorithm goes through `node`, and plylab's `root` makes the first ones.

Both run compiled and interpreted. `linked` gives a copy of either the function that it calls.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from search.algorithms.own.views import is_seen_from_the_other_side, note_node
from search.runtime.meter import count_cutoff, last_move, visit
from search.values import MAX_DEPTH, WIN

_TOO_DEEP = f"its calls are nested more than {MAX_DEPTH} deep"
# `linked` sets these too. An algorithm may repeat if it may call itself on its own state.
TAKES_WINDOW = MAY_REPEAT = True


def callee(*arguments: Any) -> float:
    raise NotImplementedError("`linked` replaces this")


def linked(caller: Callable[..., float], **names: Any) -> Any:
    return FunctionType(caller.__code__, caller.__globals__ | names)


# fmt: off


def node(game: Any, evaluate: Any, state: Any,
         depth: int, alpha: float, beta: float, options: tuple[Any, ...]) -> float:
    """Count one call, and work out from the calls that it made what the algorithm did there."""
    meter, stack = game.meter, game.stack
    ply, moves_kept = stack.ply + 1, stack.moves_kept
    if ply >= MAX_DEPTH:
        raise RecursionError(_TOO_DEEP)
    visit(meter, ply)
    sign, callers_key, was_over = 1.0, stack.key, stack.is_over
    if is_seen_from_the_other_side(game.rules, stack, state):
        sign, alpha, beta = -1.0, -beta, -alpha
    note_node(game.rules, stack, state, MAY_REPEAT)
    is_repeat = MAY_REPEAT and stack.key == callers_key  # no move was made, so no win is further
    stack.repeats += is_repeat
    stack.ply, earlier_children = ply, meter.nodes_by_ply[ply + 1]
    meter.expanded += 1  # until it proves a leaf, since a limit may end it first
    value = callee(game, evaluate, state, depth, alpha, beta, *options)
    stack.ply, stack.moves_kept = ply - 1, moves_kept
    stack.key, stack.is_over = callers_key, was_over
    stack.repeats -= is_repeat

    children = meter.nodes_by_ply[ply + 1] - earlier_children
    if not children:
        meter.expanded -= 1
        meter.guesses += not game.rules.is_over(state)  # whether or not it asked the evaluator
    elif value >= beta:
        count_cutoff(meter, children - 1)
    return sign * value


def root(game: Any, evaluate: Any, state: Any, depth: int, alpha: float, beta: float) -> float:
    """Search the root as alpha-beta does, since an algorithm returns a value and no move."""
    meter = game.meter
    game.stack.ply = game.stack.repeats = game.stack.moves_kept = 0
    note_node(game.rules, game.stack, state, True)
    visit(meter, 0)
    meter.expanded += 1
    best = 0.0
    for rank, move in enumerate(game.moves(state)):
        move = meter.root_moves[rank] if game.stack.is_shuffled else move
        child = game.rules.play(state, move)
        value = -callee(game, evaluate, child, depth - 1, -beta, -alpha, game.options)
        if rank == 0 or value > best:
            best = value
            last_move(meter, 0, move)
        if value >= beta:
            count_cutoff(meter, rank)
            break
        if TAKES_WINDOW:
            alpha = max(alpha, value)
    if abs(best) > WIN:
        raise ValueError("the root's value is infinite; a node that is no leaf must try a move")
    return best
