"""Extra turns and standing pat are wrapped around each call that a kernel makes of itself.

So the algorithms know of neither. The same wrappers run compiled and interpreted.
"""

from collections.abc import Callable

from search.algorithms.leaf_scoring import leaf_value
from search.game_types import State
from search.games.contract import Evaluator, Game, Rules
from search.jit.functions import compilable
from search.runtime.meter import Meter, end_line, visit
from search.techniques.node_hooks import AnyAids
from search.values import INFINITY, Value

KernelFunction = Callable[..., Value]
Wrap = Callable[[KernelFunction], KernelFunction]


def wraps_for(game: Game, takes_window: bool) -> tuple[Wrap, ...]:
    """Return the wrappers that this game needs, the innermost first."""
    needed = {_with_stand_pat: game.stand_pat, _with_extra_turns: game.extra_turns}
    wraps = tuple(wrap for wrap, is_needed in needed.items() if is_needed)
    return wraps if takes_window or not wraps else (_ignoring_window, *wraps, _in_full_window)


@compilable
def extended(game: Rules, aids: AnyAids, meter: Meter, state: State, ply: int, depth: int) -> int:
    """Return the depth to search. Under quiescence, the reply to a check uses up none."""
    if game.must_move(state) and aids.may_extend(ply, depth) and not game.is_over(state):
        meter.extensions += 1
        return depth + 1
    return depth


# fmt: off


def _with_extra_turns(kernel: KernelFunction) -> KernelFunction:
    def call(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
             state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
        if ply == 0 or not game.moved_again(state):
            return kernel(game, evaluator, aids, meter, state, ply, depth, alpha, beta)
        # The caller swapped the window and will negate the value, as if the turn had passed.
        return -kernel(game, evaluator, aids, meter, state, ply, depth, -beta, -alpha)

    return call


def _with_stand_pat(kernel: KernelFunction) -> KernelFunction:
    def call(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
             state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
        depth = extended(game, aids, meter, state, ply, depth)
        if not aids.is_past_limit(ply, depth) or game.is_over(state) or game.must_move(state):
            return kernel(game, evaluator, aids, meter, state, ply, depth, alpha, beta)
        # Past the depth limit only unquiet moves are searched, and the mover may decline them all.
        standing = leaf_value(game, evaluator, meter, state, ply)
        if standing >= beta:
            visit(meter, ply)
            return standing
        unquiet, alpha = game.with_unquiet_moves_only(state), max(alpha, standing)
        value = kernel(game, evaluator, aids, meter, unquiet, ply, depth, alpha, beta)
        if value == -INFINITY:  # it had no such move, and so was a leaf after all
            meter.expanded -= 1
            meter.extensions -= 1
        if value <= standing:
            end_line(meter, ply)
        return max(value, standing)

    return call


def _ignoring_window(kernel: KernelFunction) -> KernelFunction:
    def call(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
             state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
        return kernel(game, evaluator, aids, meter, state, ply, depth)

    return call


def _in_full_window(kernel: KernelFunction) -> KernelFunction:
    def call(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
             state: State, ply: int, depth: int) -> Value:
        return kernel(game, evaluator, aids, meter, state, ply, depth, -INFINITY, INFINITY)

    return call
