"""Iterative deepening: search to depth 1, then 2, and so on, until the answer is settled.

A limit on nodes or time ends a search in mid-depth, by raising `LimitReached`. The answer is then
that of the last depth completed, so a move is always ready. Like the searches in `negamax.py`, it
runs compiled or as plain Python.
"""

from search.algorithms.deepening_options import is_settled, prepare_next_depth, search_to_depth
from search.algorithms.deepening_plan import Plan, keep_answer
from search.runtime.meter import Meter
from search.techniques.node_hooks import AnyAids


def iterative_deepening(plan: Plan, meter: Meter, aids: AnyAids) -> None:
    """Leave the best move and its value in `plan`. An agent that does not deepen has one depth."""
    for depth in range(plan.first_depth, plan.last_depth + 1):
        value = search_to_depth(plan, meter, aids, depth)
        keep_answer(plan, meter, depth, value)
        if is_settled(plan):
            break
        prepare_next_depth(plan, meter, aids)
