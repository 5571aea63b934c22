"""Score the leaves of a search."""

from collections.abc import Callable

from search.game_types import State
from search.games.contract import Evaluator, Rules, has_whole_scores
from search.jit.border import Body, CompiledType
from search.jit.functions import compilable, compiled_by_types
from search.jit.move_tags import TAG_BITS, tag_of, tagged_move
from search.runtime.meter import Meter, count_cutoff, end_line, last_move, visit
from search.runtime.utility import utility
from search.techniques.node_hooks import Aids
from search.values import INFINITY, Value

_LAST_TAG = 2**TAG_BITS - 1


@compilable
def leaf_value(game: Rules, evaluator: Evaluator, meter: Meter, state: State, ply: int) -> Value:
    """Return the result of a finished game, or else the evaluator's guess."""
    end_line(meter, ply)
    if game.is_over(state):
        return utility(game, meter, state, ply)
    meter.guesses += 1
    return evaluator.score(game, state)


# fmt: off
def with_leaves_in_line(kernel: Callable[..., Value]) -> Callable[..., Value]:
    """Wrap an aided kernel's calls of itself, so that a leaf at the last depth costs no call."""

    def call(game: Rules, evaluator: Evaluator, aids: Aids, meter: Meter,
             state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
        if aids.is_last_depth(ply, depth):
            visit(meter, ply)
            return leaf_value(game, evaluator, meter, state, ply)
        return kernel(game, evaluator, aids, meter, state, ply, depth, alpha, beta)

    return call
# fmt: on


@compilable
def best_leaf(
    game: Rules,
    evaluator: Evaluator,
    meter: Meter,
    state: State,
    ply: int,
    alpha: Value,
    beta: Value,
) -> Value:
    """Search the last ply as one tight loop. Most nodes are leaves, and this saves a call for each.

    It is only a short cut. Interpreted searches never take it, and give the same counts.
    """
    best: Value = -INFINITY
    best_move, leaves, finished = 0, 0, 0
    for move in game.moves(state):
        child = game.play(state, move)
        leaves += 1
        if game.is_over(child):
            value, finished = -utility(game, meter, child, ply + 1), finished + 1
        else:
            value = -evaluator.score(game, child)
        if game.moved_again(child):
            value = -value
        if value > best:
            best, best_move = value, move
        if value >= beta:
            count_cutoff(meter, leaves - 1)
            break
    _count_leaves(meter, ply, leaves, finished)
    if alpha < best < beta:
        last_move(meter, ply, best_move)
    return best


def _all_in_turn(game: Rules, evaluator: Evaluator, meter: Meter, state: State, ply: int) -> Value:
    return best_leaf(game, evaluator, meter, state, ply, -INFINITY, INFINITY)


def _all_at_once(game: Rules, evaluator: Evaluator, meter: Meter, state: State, ply: int) -> Value:
    """Pack each value and its move's tag in one integer, so that the loop is a plain maximum.

    Such a loop vectorises. The tag counts down, so the earlier move wins a tie.
    """
    best, finished, moves = -INFINITY << TAG_BITS, 0, game.moves(state)
    for rank, move in enumerate(moves):
        child = game.play(state, move)
        if game.is_over(child):
            value, finished = -utility(game, meter, child, ply + 1), finished + 1
        else:
            value = -evaluator.score(game, child)
        if game.moved_again(child):
            value = -value
        best = max(best, (int(value) << TAG_BITS) + (_LAST_TAG - tag_of(moves, rank, move)))
    _count_leaves(meter, ply, len(moves), finished)
    last_move(meter, ply, tagged_move(moves, _LAST_TAG - (best & _LAST_TAG)))
    return best >> TAG_BITS


def _fastest_loop(rules: CompiledType, evaluator: CompiledType, *_: CompiledType) -> Body:
    is_whole = has_whole_scores(rules.instance_class, evaluator.instance_class)
    return _all_at_once if is_whole else _all_in_turn


@compiled_by_types(_fastest_loop)
def best_of_all_leaves(
    game: Rules, evaluator: Evaluator, meter: Meter, state: State, ply: int
) -> Value:
    """Do what `best_leaf` does, for minimax, which has no cut-off to wait for."""
    return _all_in_turn(game, evaluator, meter, state, ply)


@compilable
def _count_leaves(meter: Meter, ply: int, leaves: int, finished: int) -> None:
    meter.nodes += leaves
    meter.nodes_by_ply[ply + 1] += leaves
    meter.guesses += leaves - finished
