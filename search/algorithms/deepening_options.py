"""The steps of `deepening.py` that an agent's keys can change: the window, and when to stop.

`plan` holds the answer of the last depth completed. Before the first, its value is 0.
"""

from search.algorithms.deepening_plan import Plan, search_root
from search.jit.functions import compilable
from search.runtime.budget import stretch
from search.runtime.meter import Meter, last_move
from search.techniques.node_hooks import AnyAids
from search.values import INFINITY, UNBOUNDED, Value, is_win_or_loss, just_above


@compilable
def search_to_depth(plan: Plan, meter: Meter, aids: AnyAids, depth: int) -> Value:
    """Return the root's value, and leave its best line in the meter. By default it is one pass."""
    if plan.null_windows:
        return _mtdf(plan, meter, aids, depth)
    if plan.aspiration and depth > plan.first_depth:
        return _aspiration(plan, meter, depth)
    return search_root(plan, meter, depth, -INFINITY, INFINITY)


@compilable
def is_settled(plan: Plan) -> bool:
    """Say whether to search no deeper."""
    return _is_proven(plan) or _is_deep_enough(plan) or stops_early(plan)


@compilable
def stops_early(plan: Plan) -> bool:
    """Say whether it is `agent.settle` alone that ends the search: one move has long been best."""
    is_stable = plan.settle > 0 and plan.stable_depths == plan.settle
    return is_stable and not (_is_proven(plan) or _is_deep_enough(plan))


@compilable
def prepare_next_depth(plan: Plan, meter: Meter, aids: AnyAids) -> None:
    """Have the best line tried first, and allow `agent.overtime` while the move is in doubt."""
    if plan.is_aided:
        aids.follow(plan.line, plan.line_length)
    if plan.overtime > 1:
        stretch(meter, plan.overtime if plan.move_changed else 1.0)


@compilable
def _is_proven(plan: Plan) -> bool:
    """Say whether no deeper search could change the result."""
    return bool(plan.exact or (is_win_or_loss(plan.value) and not plan.is_selective))


@compilable
def _is_deep_enough(plan: Plan) -> bool:
    """Past the limit, `agent.extra_depth` lets it go on while the best move changes."""
    return bool(plan.depth >= plan.depth_limit and not plan.move_changed)


@compilable
def _aspiration(plan: Plan, meter: Meter, depth: int) -> Value:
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
def _mtdf(plan: Plan, meter: Meter, aids: AnyAids, depth: int) -> Value:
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
def _just_below(value: Value) -> Value:
    return -just_above(-value)
