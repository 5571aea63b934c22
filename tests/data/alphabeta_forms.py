"""One alpha-beta, written in many ways. Each must give the built-in's results."""

import math
from math import inf

import numba
import numpy as np


def negamax(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    value = -inf
    for move in game.moves(state):
        reply = negamax(game, evaluate, game.play(state, move), depth - 1, -beta, -alpha)
        value = max(value, -reply)
        alpha = max(alpha, value)
        if alpha >= beta:
            break
    return value


def maximise(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    v = -math.inf
    for action in game.moves(state):
        v = max(v, minimise(game.play(state, action), alpha, beta, depth - 1, game, evaluate))
        if v >= beta:
            return v
        alpha = max(alpha, v)
    return v


def minimise(s, a, b, d, g, e):
    if d == 0 or g.is_over(s):
        return -e(s)
    v = math.inf
    for action in g.moves(s):
        v = min(v, maximise(g, e, g.play(s, action), d - 1, a, b))
        if v <= a:
            return v
        b = min(b, v)
    return v


def inner_pair(game, evaluate, state, depth, alpha, beta):
    def is_leaf(position, plies):
        return plies == 0 or game.is_over(position)

    def mine(position, plies, floor, ceiling):
        if is_leaf(position, plies):
            return evaluate(position)
        top = -inf
        for move in game.moves(position):
            top = max(top, theirs(game.play(position, move), plies - 1, floor, ceiling))
            floor = max(floor, top)
            if floor >= ceiling:
                break
        return top

    def theirs(position, plies, floor, ceiling):
        if is_leaf(position, plies):
            return -evaluate(position)
        bottom = inf
        for move in game.moves(position):
            bottom = min(bottom, mine(game.play(position, move), plies - 1, floor, ceiling))
            ceiling = min(ceiling, bottom)
            if floor >= ceiling:
                break
        return bottom

    return mine(state, depth, alpha, beta)


def textbook_pair(game, evaluate, state, depth, alpha, beta):
    def max_value(state, depth, alpha, beta):
        if depth == 0 or game.is_over(state):
            return evaluate(state)
        top = -inf
        for move in game.moves(state):
            top = max(top, min_value(game.play(state, move), depth - 1, max(alpha, top), beta))
            if top >= beta:
                break
        return top

    def min_value(state, depth, alpha, beta):
        if depth == 0 or game.is_over(state):
            return -evaluate(state)
        bottom = inf
        for move in game.moves(state):
            bottom = min(bottom, max_value(game.play(state, move), depth - 1, alpha, min(beta, bottom)))
            if bottom <= alpha:
                break
        return bottom

    return max_value(state, depth, alpha, beta)


def value_and_move(game, evaluate, state, depth, alpha=-inf, beta=inf):
    return _value_and_move(game, evaluate, state, depth, alpha, beta)


def decision(game, evaluate, state, depth):
    """Its root is a function of its own, as in Russell and Norvig."""
    best, choice = -inf, None
    for move in game.moves(state):
        value = -negamax(game, evaluate, game.play(state, move), depth - 1, -inf, -best)
        if value > best:
            best, choice = value, move
    return best, choice


def colour(game, evaluate, state, depth, alpha, beta, *, sign=1):
    if depth == 0 or game.is_over(state):
        return sign * evaluate(state)
    result = -sign * inf
    for move in game.moves(state):
        value = colour(game, evaluate, game.play(state, move), depth - 1, alpha, beta, sign=-sign)
        if sign > 0:
            result = max(result, value)
            alpha = max(alpha, result)
        else:
            result = min(result, value)
            beta = min(beta, result)
        if beta <= alpha:
            break
    return result


def wrapper(game, evaluate, state, depth, alpha, beta):
    return _worker(state, game, evaluate, low=alpha, high=beta, plies=depth)


def _worker(position, rules, score, *, plies, low, high):
    if plies < 1 or rules.is_over(position):
        return score(position)
    best = -inf
    for move in rules.moves(position):
        child = rules.play(position, move)
        best = max(best, -_worker(child, rules, score, plies=plies - 1, high=-low, low=-high))
        low = max(low, best)
        if best >= high:
            break
    return best


def by_move(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    best = -inf
    for move in game.moves(state):
        best = max(best, _worth(game, evaluate, state, move, depth, max(alpha, best), beta))
        if best >= beta:
            break
    return best


def _worth(game, evaluate, state, move, depth, alpha, beta):
    return -by_move(game, evaluate, game.play(state, move), depth - 1, -beta, -alpha)


def split(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    return _loop(game, evaluate, state, depth, alpha, beta)


def _loop(game, evaluate, state, depth, alpha, beta):
    best = -inf
    for move in game.moves(state):
        best = max(best, -split(game, evaluate, game.play(state, move), depth - 1, -beta, -alpha))
        if best >= beta:
            return best
        alpha = max(alpha, best)
    return best


def children_first(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    children = [game.play(state, move) for move in game.moves(state)]
    best, index = -inf, 0
    while index < len(children) and best < beta:
        window = -beta, -max(alpha, best)
        reply = children_first(game, evaluate, children[index], depth - 1, window[0], window[1])
        best, index = max(best, -reply), index + 1
    return best


def _factory(margin):
    def search(game, evaluate, state, depth, alpha, beta):
        if depth == 0 or game.is_over(state):
            return evaluate(state) - margin
        best = -inf
        for move in sorted(game.moves(state), key=lambda move: margin):
            best = max(best, -search(game, evaluate, game.play(state, move), depth - 1, -beta, -alpha))
            alpha = max(alpha, best)
            if alpha >= beta:
                break
        return best

    return search


from_a_factory = _factory(0)
CALLS = np.zeros(64, dtype=np.int64)


@numba.njit
def _higher(first, second):
    return np.maximum(first, second)


def with_numpy(game, evaluate, state, depth: int, alpha: float, beta: float, best=np.zeros(64)):
    CALLS[depth] += 1
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    best[depth] = -4e15
    for move in game.moves(state):
        reply = with_numpy(game, evaluate, game.play(state, move), depth - 1, -beta, -alpha)
        best[depth] = _higher(best[depth], -reply)
        alpha = max(alpha, best[depth])
        if alpha >= beta:
            break
    return best[depth]


def counting_up(game, evaluate, state, depth, alpha, beta):
    def descend(node, ply, alpha, beta):
        if ply == depth or game.is_over(node):
            return evaluate(node)
        best = -inf
        for move in game.moves(node):
            best = max(best, -descend(game.play(node, move), ply + 1, -beta, -max(alpha, best)))
            if best >= beta:
                break
        return best

    return descend(state, 0, alpha, beta)


def scoring_its_leaves(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    best = -inf
    for move in game.moves(state):
        child = game.play(state, move)
        if depth == 1 or game.is_over(child):
            reply = evaluate(child)
        else:
            reply = scoring_its_leaves(game, evaluate, child, depth - 1, -beta, -max(alpha, best))
        best = max(best, -reply)
        if best >= beta:
            break
    return best


def with_its_move(game, evaluate, state, depth, alpha, beta):
    return _value_and_move(game, evaluate, state, depth, alpha, beta)[0]


def _value_and_move(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state), None
    best, choice = -inf, None
    for move in game.moves(state):
        child = game.play(state, move)
        reply, _ = _value_and_move(game, evaluate, child, depth - 1, -beta, -max(alpha, best))
        if -reply > best:
            best, choice = -reply, move
        if best >= beta:
            break
    return best, choice


# These cannot be compiled.


class _Searcher:
    def __init__(self, game, evaluate):
        self.game, self.evaluate = game, evaluate

    def value(self, state, depth, alpha, beta):
        if depth == 0 or self.game.is_over(state):
            return self.evaluate(state)
        best = -inf
        for move in self.game.moves(state):
            child = self.game.play(state, move)
            best = max(best, -self.value(child, depth - 1, -beta, -max(alpha, best)))
            if best >= beta:
                break
        return best


def in_a_class(game, evaluate, state, depth, alpha, beta):
    return _Searcher(game, evaluate).value(state, depth, alpha, beta)


def with_a_tally(game, evaluate, state, depth, alpha, beta):
    calls = 0

    def search(state, depth, alpha, beta):
        nonlocal calls
        calls += 1
        if depth == 0 or game.is_over(state):
            return evaluate(state)
        best = -inf
        for move in game.moves(state):
            best = max(best, -search(game.play(state, move), depth - 1, -beta, -max(alpha, best)))
            if best >= beta:
                break
        return best

    return search(state, depth, alpha, beta)


def with_a_stack(game, evaluate, state, depth, alpha, beta):
    """It has no recursion at all."""
    stack, value = [], None
    while True:
        if value is None:
            if depth == 0 or game.is_over(state):
                value = evaluate(state)
                continue
            stack.append([state, depth, alpha, beta, -inf, iter(game.moves(state))])
        elif not stack:
            return value
        else:
            stack[-1][4] = max(stack[-1][4], -value)
        parent, left, low, high, best, moves = stack[-1]
        move = next(moves, None) if best < high else None
        if move is None:
            value = stack.pop()[4]
        else:
            state, depth, value = game.play(parent, move), left - 1, None
            alpha, beta = -high, -max(low, best)
