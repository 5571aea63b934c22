"""Each of these gets the root's value at one depth, from one or more passes of a kernel."""

import math
from collections.abc import Callable
from typing import Any

from search.algorithms.bound_kernel import BoundKernel
from search.settings import Settings
from search.values import INFINITY

Answer = tuple[float, list[int]]  # the value and the best line
#: The last argument is the value at the depth before, if that was searched.
RootWindow = Callable[[BoundKernel, Settings, Any, int, float | None], Answer]


def full_window(
    kernel: BoundKernel, agent: Settings, state: Any, depth: int, guess: float | None
) -> Answer:
    return kernel.search(state, depth, -INFINITY, INFINITY), kernel.best_line


def aspiration(
    kernel: BoundKernel, agent: Settings, state: Any, depth: int, guess: float | None
) -> Answer:
    """Bet that the value is within `agent.aspiration` of the guess. If not, open that side."""
    if guess is None or not (width := agent.aspiration):
        return full_window(kernel, agent, state, depth, guess)
    alpha, beta = min(guess - width, _below(guess)), max(guess + width, _above(guess))
    while not alpha < (value := kernel.search(state, depth, alpha, beta)) < beta:
        alpha, beta = (-INFINITY, beta) if value <= alpha else (alpha, INFINITY)
    return value, kernel.best_line


def mtdf(
    kernel: BoundKernel, agent: Settings, state: Any, depth: int, guess: float | None
) -> Answer:
    """Close in on the value with null windows alone. They give a best move, but no line."""
    lower, upper, value, move = -INFINITY + 0.0, INFINITY + 0.0, guess or 0.0, -1
    while lower < upper:
        alpha, beta = (value, _above(value)) if value == lower else (_below(value), value)
        value = kernel.search(state, depth, alpha, beta)
        if value >= beta:
            lower, move = value, kernel.root_best_move
        else:
            upper = value
    return value, [move]


def _above(value: float) -> float:
    return math.nextafter(value, math.inf)


def _below(value: float) -> float:
    return math.nextafter(value, -math.inf)
