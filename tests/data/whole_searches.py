"""Whole searches and policies, as a user would write them."""

import math

import numpy as np

ROOM = 2**20
MOVE, FIRST, COUNT = np.zeros(ROOM, np.int64), np.zeros(ROOM, np.int64), np.zeros(ROOM, np.int64)
VISITS, REWARD = np.zeros(ROOM), np.zeros(ROOM)

def uct(game, state, limits, c=1.41):
    path = np.zeros(300, np.int64)
    size = 1
    COUNT[0] = 0
    VISITS[0] = 0.0
    while True:
        s, node, plies = state, 0, 0
        while not game.is_over(s) and (VISITS[node] > 0 or node == 0) and size < ROOM - 1000:
            if COUNT[node] == 0:
                FIRST[node] = size
                for move in game.moves(s):
                    MOVE[size], COUNT[size], VISITS[size], REWARD[size] = move, 0, 0.0, 0.0
                    size += 1
                COUNT[node] = size - FIRST[node]
            best, top, log_n = 0, -1.0, math.log(max(VISITS[node], 1.0))
            for child in range(FIRST[node], FIRST[node] + COUNT[node]):
                if VISITS[child] == 0:
                    best = child
                    break
                bound = REWARD[child] / VISITS[child] + c * math.sqrt(log_n / VISITS[child])
                if bound > top:
                    best, top = child, bound
            node = best
            s = game.play(s, MOVE[node])
            path[plies] = node
            plies += 1
        sign = -1
        while not game.is_over(s):
            moves = game.moves(s)
            s, sign = game.play(s, moves[game.random(len(moves))]), -sign
        reward = (1 + sign * game.result(s)) / 2
        VISITS[0] += 1
        for step in range(plies - 1, -1, -1):
            VISITS[path[step]] += 1
            REWARD[path[step]] += reward
            reward = 1 - reward
        game.tally("playouts")
        best = FIRST[0]
        for child in range(FIRST[0], FIRST[0] + COUNT[0]):
            if VISITS[child] > VISITS[best]:
                best = child
        game.report(MOVE[best], 2 * REWARD[best] / VISITS[best] - 1)

def flat(game, state, limits):
    moves = game.moves(state)
    wins = np.zeros(len(moves))
    n = limits.playouts or 10**9
    while limits.time_left_ms() > 0.1 and limits.nodes_left() > 50 and n > 0:
        n -= 1
        i = game.random(len(moves))
        s, sign = game.play(state, moves[i]), -1
        while not game.is_over(s):
            ms = game.moves(s)
            s, sign = game.play(s, ms[game.random(len(ms))]), -sign
        wins[i] += sign * game.result(s)
    return moves[np.argmax(wins)]

def wins(game, s):
    if game.is_over(s):
        return game.result(s) > 0
    for m in game.ordered_moves(s):
        if not wins(game, game.play(s, m)):
            return True
    return False

def solver(game, state, limits):
    room = np.ones(200000)
    for m in game.moves(state):
        game.report(m)
        if room[0] and not wins(game, game.play(state, m)):
            return m
    return m


def by_the_clock(game, state, limits):
    """Its count depends on every reading of the clock."""
    moves, rounds = game.moves(state), 0
    while limits.time_left_ms() > 0:
        game.tally("micros", int(1000 * limits.time_left_ms()))
        rounds += game.random(2)
    game.play(state, moves[0])
    return moves[rounds % len(moves)]


def idle(game, state, limits):
    moves = game.moves(state)
    while True:
        game.tally("rounds")
        game.report(moves[-1], 0.5)


def silent(game, state, limits):
    while True:
        game.play(state, game.moves(state)[-1])


def illegal(game, state, limits):
    return 99


def hangs_late(game, state, limits, rounds=1):
    """It hangs only in a long search, and so not while it is tried out."""
    for _ in range(5000):
        game.play(state, game.moves(state)[0])
    while rounds:
        rounds = rounds % 7 + 1
    return game.moves(state)[0]


def first_moves_first(game, state, power=1.0):
    return [(rank + 1.0) ** -power for rank in range(len(game.moves(state)))]


def by_move(game, state):
    return [1 + move % 3 for move in game.moves(state)]


def too_few(game, state):
    return [1.0]


class Reporter:
    def choose(self, game, state, limits):
        while True:
            move = game.moves(state)[game.random(len(game.moves(state)))]
            game.report(move, -game.evaluate(game.play(state, move)))
            game.tally("tries")
