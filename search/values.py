"""The scale of values. A value is always from the view of the side to move.

-INFINITY < -WIN <= losses < -MAX_SCORE <= scores <= MAX_SCORE < wins <= WIN < INFINITY

All of these are exact both as 64-bit integers and as floats.
"""

import math
from typing import TypeAlias

import numpy as np

from search.jit.functions import compilable, compiled_as

#: A kernel whose scores are all whole works in integers, which Python's types count as floats.
Value: TypeAlias = float

WIN = 10**15
LOSS = -WIN
DRAW = 0
INFINITY = 2 * WIN
UNBOUNDED = float(INFINITY)
MAX_SCORE = 10**12

MAX_DEPTH = 256
MAX_BRANCHING = 1000
#: Best lines, the transposition table and the MCTS tree keep a move in 32 bits, with a sign.
MAX_MOVE_NUMBERS = 2**31
#: A roll's probabilities must add up to 1 within this. They are then scaled to do so exactly.
PROBABILITY_TOLERANCE = 1e-6
LEAST_PROBABILITY = 1e-15


@compilable
def is_win_or_loss(value: Value) -> bool:
    """Say whether a value is one of a finished game's. A user's code may return any number."""
    return WIN - 4 * MAX_DEPTH <= abs(value) <= WIN and value % 1 == 0


@compilable
def within_range(value: Value) -> Value:
    """A user's code may give an infinite value, which no window or row has room for."""
    return min(max(1.0 * value, -1.0 * INFINITY), 1.0 * INFINITY)


@compiled_as(lambda value: value + 1 if isinstance(value, int) else np.nextafter(value, math.inf))
def just_above(value: Value) -> Value:
    """Return the far side of a null window. No value that a search can return lies in between."""
    return math.nextafter(value, math.inf)


@compiled_as(lambda value, model: type(model)(value))
def typed_like(value: Value, model: Value) -> Value:
    """Return a stored float as the kind of number that the kernel works in."""
    return value
