"""Ways to get the root's value at one depth from one or more passes of a kernel."""

import math
from typing import Any

from search.algorithms.bound_kernel import Engine
from search.values import INFINITY

Answer = tuple[float, list[int]]  # the value and the best line


def full_window(engine: Engine, state: Any, depth: int) -> Answer:
    return engine.search(state, depth, -INFINITY, INFINITY), engine.best_line


def aspiration(engine: Engine, state: Any, depth: int, guess: float, width: float) -> Answer:
    """Bet that the value is within `width` of the last depth's. If not, open that side fully."""
    alpha, beta = min(guess - width, _below(guess)), max(guess + width, _above(guess))
    while not alpha < (value := engine.search(state, depth, alpha, beta)) < beta:
        alpha, beta = (-INFINITY, beta) if value <= alpha else (alpha, INFINITY)
    return value, engine.best_line


def mtdf(engine: Engine, state: Any, depth: int, guess: float) -> Answer:
    """Close in on the value with null windows alone. They give a best move, but no line."""
    lower, upper, value, move = -INFINITY + 0.0, INFINITY + 0.0, guess, -1
    while lower < upper:
        alpha, beta = (value, _above(value)) if value == lower else (_below(value), value)
        value = engine.search(state, depth, alpha, beta)
        if value >= beta:
            lower, move = value, engine.root_best_move
        else:
            upper = value
    return value, [move]


def _above(value: float) -> float:
    return math.nextafter(value, math.inf)


def _below(value: float) -> float:
    return math.nextafter(value, -math.inf)
