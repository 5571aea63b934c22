"""Searches that are right, each in another student's style."""

import math

INF = math.inf


def negamax(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    best = -INF
    for move in game.moves(state):
        value = -negamax(game, evaluate, game.play(state, move), depth - 1, -beta, -alpha)
        best = max(best, value)
        if best >= beta:
            break
        alpha = max(alpha, best)
    return best


def fail_hard(game, evaluate, state, depth, alpha, beta):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    for move in game.moves(state):
        value = -fail_hard(game, evaluate, game.play(state, move), depth - 1, -beta, -alpha)
        if value >= beta:
            return beta
        if value > alpha:
            alpha = value
    return alpha


def strict_pair(game, evaluate, state, depth, alpha, beta):
    def max_value(state, depth, alpha, beta):
        if game.is_over(state) or depth == 0:
            return evaluate(state), None
        best, best_move = -INF, None
        for move in game.moves(state):
            value = min_value(game.play(state, move), depth - 1, alpha, beta)
            if value > best:
                best, best_move = value, move
            if best > beta:
                return best, best_move
            alpha = max(alpha, best)
        return best, best_move

    def min_value(state, depth, alpha, beta):
        if game.is_over(state) or depth == 0:
            return -evaluate(state)
        best = INF
        for move in game.moves(state):
            best = min(best, max_value(game.play(state, move), depth - 1, alpha, beta)[0])
            if best < alpha:
                return best
            beta = min(beta, best)
        return best

    return max_value(state, depth, alpha, beta)


def flag(game, evaluate, state, depth, alpha, beta, is_max=True):
    score = evaluate(state)
    if depth == 0 or game.is_over(state):
        return score if is_max else -score
    best = -INF if is_max else INF
    for child in [game.play(state, move) for move in game.moves(state)]:
        value = flag(game, evaluate, child, depth - 1, alpha, beta, not is_max)
        if is_max:
            best = max(best, value)
            alpha = max(alpha, best)
        else:
            best = min(best, value)
            beta = min(beta, best)
        if beta <= alpha:
            break
    return best


def whole(game, state, limits):
    def search(state, depth, alpha, beta):
        if game.is_over(state):
            return 1000 * game.result(state)
        if depth == 0:
            return game.evaluate(state)
        for move in game.moves(state):
            alpha = max(alpha, -search(game.play(state, move), depth - 1, -beta, -alpha))
            if alpha >= beta:
                break
        return alpha

    best, best_move = -INF, None
    for move in game.moves(state):
        value = -search(game.play(state, move), limits.depth - 1, -INF, -best)
        if value > best:
            best, best_move = value, move
    return best_move


class Deepening:
    def choose(self, game, state, limits):
        for depth in range(1, limits.depth + 1):
            value, move = strict_pair(game, game.evaluate, state, depth, -INF, INF)
            game.report(move, value)
        return move


def minimax(game, evaluate, state, depth):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    best = -INF
    for move in game.moves(state):
        best = max(best, -minimax(game, evaluate, game.play(state, move), depth - 1))
    return best


def expectimax(game, evaluate, state, depth, is_max=True):
    if depth == 0 or game.is_over(state):
        return evaluate(state) if is_max else -evaluate(state)
    children = [game.play(state, move) for move in game.moves(state)]
    values = [expectimax(game, evaluate, child, depth - 1, not is_max) for child in children]
    return max(values) if is_max else sum(values) / len(values)


def with_dice(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    if chances := game.chances(state):
        return sum(
            share * with_dice(game, evaluate, game.play(state, outcome), depth, -INF, INF)
            for outcome, share in chances
        )
    best = -INF
    for move in game.moves(state):
        child = game.play(state, move)
        best = max(best, -with_dice(game, evaluate, child, depth - 1, -beta, -max(alpha, best)))
        if best >= beta:
            break
    return best
