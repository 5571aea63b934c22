"""Plug-ins for the tests: sound ones, and ones with each kind of fault."""

import math
import os
import signal
import time

import numpy as np

from search import cells, count


class Nim:
    """A move is ten times the heap, plus the stones taken. Whoever takes the last stone wins."""

    def __init__(self, heaps=(1, 2, 3)):
        self.heaps = heaps

    def start(self):
        return self.heaps

    def moves(self, state):
        return [10 * heap + take for heap in range(3) for take in range(1, state[heap] + 1)]

    def play(self, state, move):
        heap, take = move // 10, move % 10
        a, b, c = state
        return (a - take * (heap == 0), b - take * (heap == 1), c - take * (heap == 2))

    def is_over(self, state):
        return sum(state) == 0

    def result(self, state):
        return -1

    def score(self, state):
        return state[0] / 3 - state[2]


class WordyNim(Nim):
    """Its state is a list and its moves are tuples, so it runs interpreted."""

    def start(self):
        return list(self.heaps)

    def moves(self, state):
        return [(heap, take) for heap in range(3) for take in range(1, state[heap] + 1)]

    def play(self, state, move):
        return [stones - move[1] * (heap == move[0]) for heap, stones in enumerate(state)]


class HookedNim(Nim):
    def safe_moves(self, state):
        return [move for move in self.moves(state) if self.heaps_in(self.play(state, move)) != 1]

    def heaps_in(self, state):
        return int(state[0] > 0) + int(state[1] > 0) + int(state[2] > 0)

    def priority(self, state, move):
        return move % 10

    def is_quiet(self, state):
        return self.heaps_in(state) > 1


class MutatingNim(WordyNim):
    def play(self, state, move):
        state[move[0]] -= move[1]
        return state


class StuckNim(Nim):
    def is_over(self, state):
        return False


class IllegalNim(Nim):
    def safe_moves(self, state):
        return [99]


class RashNim(Nim):
    def safe_moves(self, state):
        return self.moves(state)[:1]


class VagueNim(Nim):
    def move_name(self, move):
        return f"take {move % 10}"


class UndecidedNim(Nim):
    def result(self, state):
        return None


class Doubling:
    """Its state outgrows 64 bits at ply 64. Only a positive state is a win."""

    def start(self):
        return (1, 0)

    def moves(self, state):
        return [0]

    def play(self, state, move):
        return (state[0] * 2, state[1] + 1)

    def is_over(self, state):
        return state[1] == 70

    def result(self, state):
        return 1 if state[0] > 0 else -1


class Long(Doubling):
    """Two stones or one may be taken. From 700, the winner needs more than 256 plies."""

    def __init__(self, stones=700):
        self.stones = stones

    def start(self):
        return self.stones

    def moves(self, state):
        return range(1, min(state, 2) + 1)

    def play(self, state, move):
        return state - move

    def is_over(self, state):
        return state == 0

    def result(self, state):
        return -1


class Circling(Doubling):
    def play(self, state, move):
        return state


WEIGHTS = [1, 2, 3]
ARRAY = np.arange(49)


def room(game, state, cell):
    return count(game.jumps[cell] & state.free)


def improved(game, state, *, weight=1.0):
    return len(game.moves(state)) - weight * room(game, state, state.other)


def idiomatic(game, state):
    onward = sum(
        [game.mobility(state, cell) for cell in cells(game.jumps[state.mover] & state.free)]
    )
    centre_is_free = state.free >> 24 & 1
    return (
        max(onward, 2) ** 2 * WEIGHTS[state.mover % 3]
        - centre_is_free
        + math.sqrt(ARRAY[state.other])
    )


def with_text(game, state):
    return bin(state.free).count("1") % 3


def with_chance(game, state):
    return np.random.random()


def is_rare(state):
    return state.mover == 0 and state.other == 48 and count(state.free) == 45


def rarely_huge(game, state):
    return (2**62 + state.mover) * (4 if is_rare(state) else 1) // 2**60 * -1


def rarely_shifted(game, state):
    return -((1 << (70 if is_rare(state) else 3)) % 1000)


def rarely_inverse(game, state):
    return -(2 ** (-1 if is_rare(state) else 0) * -4)


def rarely_rounded(game, state):
    return -(int(1e30 if is_rare(state) else 2.0) % 1000)


def rarely_nan(game, state):
    if is_rare(state):
        return math.inf - math.inf
    return 0.0


def rarely_swallowed(game, state):
    return max(0.0, math.sqrt(-1.0 if is_rare(state) else 1.0))


def rarely_none(game, state):
    return None if is_rare(state) else 0


def rarely_vast(game, state):
    return 1e13 if is_rare(state) else 0.0


def rarely_outside(game, state):
    return ARRAY[49 if is_rare(state) else 0]


def rarely_off_the_board(game, state):
    return game.mobility(state, 64 if is_rare(state) else 0)


def rarely_divided(game, state):
    return 1 / (0 if is_rare(state) else 1)


def unruly(game, state, act="behave"):
    if act == "raise":
        raise KeyError("oops")
    if act == "crash":
        os._exit(9)
    if act == "hang":
        time.sleep(600)
    if act == "spin":  # as compiled code does, it sees no signal
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        time.sleep(601)
    return 0
