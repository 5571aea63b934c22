"""Each of these gets the root's value at one depth, from one or more passes of a kernel.

It leaves the best line in the meter. `plan.value` is the last depth's value, or 0 at the first.
"""

from search.algorithms.deepening_plan import Plan, search_root
from search.jit.functions import compilable
from search.runtime.meter import Meter, last_move
from search.techniques.node_hooks import AnyAids
from search.values import UNBOUNDED, just_above


@compilable
def aspiration(plan: Plan, meter: Meter, depth: int) -> float:
    """Bet that the value is within `plan.aspiration` of the last. If not, open that side."""
    guess = plan.value
    alpha = min(guess - plan.aspiration, _just_below(guess))
    beta = max(guess + plan.aspiration, just_above(guess))
    while True:
        value = search_root(plan, meter, depth, alpha, beta)
        if alpha < value < beta or abs(value) == UNBOUNDED:  # as a user's code may return
            return value
        alpha, beta = (-UNBOUNDED, beta) if value <= alpha else (alpha, UNBOUNDED)


@compilable
def mtdf(plan: Plan, meter: Meter, aids: AnyAids, depth: int) -> float:
    """Close in on the value with null windows alone. They give a best move, but no line."""
    lower, upper, move = -UNBOUNDED, UNBOUNDED, -1
    value = float(plan.first_guess if plan.has_first_guess else plan.value)
    while lower < upper:
        alpha, beta = (value, just_above(value)) if value == lower else (_just_below(value), value)
        value = search_root(plan, meter, depth, alpha, beta)
        if value >= beta:
            lower, move = value, aids.root_best_move()
        else:
            upper = value
    last_move(meter, 0, move)
    return value


@compilable
def _just_below(value: float) -> float:
    return -just_above(-value)
