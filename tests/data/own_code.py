"""A user's algorithms, player and evaluator, which released runs were made with. Never edit it."""

import math
import random


def textbook(game, evaluate, state, depth, alpha, beta):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    best = -math.inf
    for move in game.moves(state):
        child = game.play(state, move)
        best = max(best, -textbook(game, evaluate, child, depth - 1, -beta, -alpha))
        alpha = max(alpha, best)
        if alpha >= beta:
            break
    return best


def no_window(game, evaluate, state, depth):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    best = -math.inf
    for move in game.moves(state):
        best = max(best, -no_window(game, evaluate, game.play(state, move), depth - 1))
    return best


def reducing(game, evaluate, state, depth, alpha, beta, reduction=1):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    best = -math.inf
    for rank, move in enumerate(game.ordered_moves(state)):
        child = game.play(state, move)
        if rank and depth > reduction:
            shallow = -reducing(game, evaluate, child, depth - 1 - reduction, -beta, -alpha)
            if shallow <= alpha:
                best = max(best, alpha)
                continue
        best = max(best, -reducing(game, evaluate, child, depth - 1, -beta, -alpha))
        alpha = max(alpha, best)
        if alpha >= beta:
            break
    return best


def chase(game, state, weight=1.0):
    return game.mobility(state, state.mover) - weight * game.mobility(state, state.other)


class Sampler:
    def __init__(self, tries=2):
        self.tries = tries

    def choose(self, game, state, limits):
        moves = [random.choice(game.moves(state)) for _ in range(self.tries)]
        return min(moves, key=lambda move: game.evaluate(game.play(state, move)))


class Cheat:
    def choose(self, game, state, limits):
        return -1 if len(game.moves(state)) < 3 else game.moves(state)[0]
