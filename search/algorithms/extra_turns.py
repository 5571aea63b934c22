"""Extra turns and standing pat are wrapped around each call of an interpreted kernel."""

from collections.abc import Callable
from typing import Any

from search.algorithms.leaf_scoring import leaf_value
from search.runtime.meter import end_line, visit
from search.values import INFINITY

KernelFunction = Callable[..., float]
Wrap = Callable[[KernelFunction], KernelFunction]

# fmt: off


def with_extra_turns(kernel: KernelFunction) -> KernelFunction:
    def call(game: Any, evaluator: Any, aids: Any, meter: Any,
             state: Any, ply: int, depth: int, *window: Any) -> float:
        if ply == 0 or not game.moved_again(state):
            return kernel(game, evaluator, aids, meter, state, ply, depth, *window)
        # The caller swapped the window and will negate the value, as if the turn had passed.
        own_window = [-bound for bound in reversed(window)]
        return -kernel(game, evaluator, aids, meter, state, ply, depth, *own_window)

    return call


def with_stand_pat(kernel: KernelFunction) -> KernelFunction:
    def call(game: Any, evaluator: Any, aids: Any, meter: Any,
             state: Any, ply: int, depth: int, *window: Any) -> float:
        if depth > 0 or aids.is_leaf(game, meter, state, ply, depth):
            return kernel(game, evaluator, aids, meter, state, ply, depth, *window)
        # Past the depth limit only unquiet moves are searched, and the mover may decline them all.
        meter.extensions -= 1  # the kernel counts it again if it goes on
        standing = leaf_value(game, evaluator, meter, state, ply)
        alpha, beta = window or (-INFINITY, INFINITY)
        if standing >= beta:
            visit(meter, ply)
            return standing
        window = window and (max(alpha, standing), beta)
        unquiet = game.with_unquiet_moves_only(state)
        value = kernel(game, evaluator, aids, meter, unquiet, ply, depth, *window)
        if value <= standing:
            end_line(meter, ply)
        return max(value, standing)

    return call
