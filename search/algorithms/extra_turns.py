"""Two things that only interpreted games have, wrapped around each call of a kernel."""

from collections.abc import Callable
from typing import Any

from search.algorithms.leaf_scoring import leaf_value
from search.runtime.meter import end_line, visit
from search.values import INFINITY

Kernel = Callable[..., float]
Wrap = Callable[[Kernel], Kernel]


def with_irregular_turns(kernel: Kernel) -> Kernel:
    def call(*arguments: Any) -> float:
        game, *helpers, state, ply, depth = arguments[:7]
        window = arguments[7:]
        if ply and game.moved_again(state):
            # The caller swapped the window and will negate the value, as if the turn had passed.
            return -search(game, helpers, state, ply, depth, [-it for it in reversed(window)])
        return search(game, helpers, state, ply, depth, list(window))

    def search(game: Any, helpers: Any, state: Any, ply: int, depth: int, window: Any) -> float:
        evaluator, aids, meter = helpers
        if (
            depth > 0
            or not hasattr(game, "confined")
            or aids.is_leaf(game, meter, state, ply, depth)
        ):
            return kernel(game, *helpers, state, ply, depth, *window)
        # Past the depth limit only captures are searched, and the mover may stand pat instead.
        meter.extensions -= 1  # the kernel counts it again if it goes on
        standing = leaf_value(game, evaluator, meter, state, ply)
        alpha, beta = window or (-INFINITY, INFINITY)
        if standing >= beta:
            visit(meter, ply)
            return standing
        window = window and [max(alpha, standing), beta]
        value = kernel(game, *helpers, game.confined(state), ply, depth, *window)
        if value <= standing:
            end_line(meter, ply)
        return max(value, standing)

    return call
