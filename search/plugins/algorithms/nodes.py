"""Each call of a user's recursive function goes through `call`, and `root` makes the first ones.

They run compiled and interpreted. `linked` gives a copy of one the names that stand in capitals
here, and the functions that it calls.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from search.plugins.algorithms.path import (
    ITSELF,
    add_child,
    begin_again,
    begin_step,
    end_again,
    end_step,
    go_back_to,
    go_to_caller,
    note_work,
    refuse_extra_turn,
)
from search.runtime.meter import count_cutoff, last_move, visit
from search.techniques.node_hooks import UNKNOWN
from search.values import INFINITY, MAX_DEPTH, WIN

_TOO_DEEP = f"its calls are nested more than {MAX_DEPTH} deep"

# What the function that is called is like: see `Roles`.
HAS_DEPTH = IS_UNDERSTOOD = TAKES_WINDOW = True
ODD_SIGN = EVEN_SIGN = 1.0
MARK = 0
# What the agent is like.
IS_AIDED = HAS_QUIESCENCE = False


def _unlinked(*arguments: Any) -> float:
    raise NotImplementedError("`linked` replaces this")


#: The user's function; `node`, or a tracer around it; and the built-in search from depth 0.
function = in_node = quiescence = _unlinked


def linked(caller: Callable[..., float], **names: Any) -> Any:
    return FunctionType(caller.__code__, caller.__globals__ | names)


# fmt: off


def call(game: Any, state: Any, depth: Any, alpha: float, beta: float, rest: Any) -> float:
    """Take a step down the path, unless the code only hands on the state that it is at."""
    path, key = game.path, game.rules.key(state)
    parent, move = go_to_caller(game, key)
    floor, moves_kept = path.floor, path.moves_kept
    if parent + 1 >= MAX_DEPTH or path.repeats >= 2 * MAX_DEPTH:
        raise RecursionError(_TOO_DEEP)
    if move == ITSELF:
        step = path.steps[parent]
        note_work(game, step)
        # A second search of a position, as in internal iterative deepening, is a second node.
        children = begin_again(game, parent) if step.marks & MARK else 0
        step.marks |= MARK
        path.repeats += 1
        value = function(game, state, depth, alpha, beta, rest)
        path.repeats -= 1
        if children:
            is_movers = (ODD_SIGN if parent & 1 else EVEN_SIGN) > 0
            end_again(game, state, parent, children, value >= beta if is_movers else value <= alpha)
        return value

    add_child(game, state, parent, move)
    ply = parent + 1
    sign = ODD_SIGN if ply & 1 else EVEN_SIGN
    if sign < 0:  # as in min_value, whose values are for its caller
        alpha, beta = -beta, -alpha
    is_ours = HAS_QUIESCENCE and HAS_DEPTH and IS_UNDERSTOOD
    if is_ours:
        depth = game.aids.extended(game, state, ply, max(depth, 0))
    if is_ours and depth <= 0:
        value = quiescence(game, state, ply, alpha, beta)
    else:
        value = in_node(game, state, key, ply, depth, alpha, beta, rest)
    path.top, path.floor, path.moves_kept = parent, floor, moves_kept
    if IS_UNDERSTOOD:
        game.aids.note_value(game, parent, move, -value)
    return sign * value


def node(game: Any, state: Any, key: int, ply: int,
         depth: Any, alpha: float, beta: float, rest: Any) -> float:
    """Count one node, and have the user's function search it. Its values are as negamax has."""
    meter, path = game.meter, game.path
    visit(meter, ply)
    begin_step(path, ply, key, depth if HAS_DEPTH else path.steps[ply - 1].depth - 1, IS_UNDERSTOOD)
    path.floor, path.steps[ply].marks, turn = ply, MARK, 1.0
    if not IS_UNDERSTOOD:
        refuse_extra_turn(game, state)
    elif game.rules.moved_again(state):  # and the caller takes it that the turn has passed
        turn, alpha, beta = -1.0, -beta, -alpha
    if HAS_DEPTH and IS_UNDERSTOOD:
        known = game.aids.recall(game, state, ply, depth, alpha, beta)
        if known != UNKNOWN:
            return float(turn * known)

    sign = ODD_SIGN if ply & 1 else EVEN_SIGN
    low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
    value = sign * function(game, state, depth, low, high, rest)

    go_back_to(game, ply)
    end_step(game, ply)
    if not path.steps[ply].children:
        meter.guesses += not game.rules.is_over(state)  # whether or not it asked the evaluator
    elif value >= beta:
        count_cutoff(meter, path.steps[ply].children - 1)
    game.aids.remember(game, state, ply, value)
    return turn * value


def root(game: Any, state: Any, depth: int, alpha: float, beta: float) -> float:
    """Search the root as alpha-beta does, since an algorithm returns a value and no move."""
    meter, path = game.meter, game.path
    path.floor = path.repeats = path.moves_kept = 0
    visit(meter, 0)
    begin_step(path, 0, game.rules.key(state), depth, True)
    meter.expanded += 1
    path.steps[0].children = 1  # so that it is not expanded twice
    if not TAKES_WINDOW:
        alpha, beta = -1.0 * INFINITY, 1.0 * INFINITY
    game.aids.recall(game, state, 0, depth, alpha, beta)
    best = 0.0
    for rank, move in enumerate(game.moves(state)):
        move = meter.root_moves[rank] if path.is_shuffled and not IS_AIDED else move
        value = -function(game, game.play(state, move), depth - 1, -beta, -alpha)
        if rank == 0 or value > best:
            best = value
            if not IS_AIDED:  # which find the whole line
                last_move(meter, 0, move)
        if value >= beta:
            count_cutoff(meter, rank)
            break
        if TAKES_WINDOW:
            alpha = max(alpha, value)
    if abs(best) > WIN:
        raise ValueError("the root's value is infinite; a node that is no leaf must try a move")
    game.aids.remember(game, state, 0, best)
    return best
