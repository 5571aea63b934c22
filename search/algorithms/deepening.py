"""Iterative deepening: search to depth 1, then 2, and so on, until a limit is reached.

A limit on nodes or time ends a search in mid-depth, by raising `LimitReached`. The answer is then
that of the last depth completed, so a move is always ready.

To read the textbook algorithm, skip the lines marked as options: by default they do nothing. Like
the searches in `negamax.py`, it runs compiled or as plain Python.
"""

from search.algorithms.deepening_plan import Plan, keep_answer, search_root
from search.algorithms.root_windows import aspiration, mtdf
from search.runtime.budget import SETTLED, stretch
from search.runtime.meter import Meter
from search.techniques.node_hooks import AnyAids
from search.values import INFINITY, is_win_or_loss


def iterative_deepening(plan: Plan, meter: Meter, aids: AnyAids) -> None:
    """Leave the best move and its value in `plan`. An agent that does not deepen has one depth."""
    for depth in range(plan.first_depth, plan.last_depth + 1):
        if plan.null_windows:  # option
            value = mtdf(plan, meter, aids, depth)
        elif plan.aspiration and depth > plan.first_depth:  # option
            value = aspiration(plan, meter, depth)
        else:
            value = search_root(plan, meter, depth, -INFINITY, INFINITY)
        move_changed = keep_answer(plan, meter, depth, value)

        if is_win_or_loss(value) or plan.exact:  # no deeper search could change the result
            break
        if depth >= plan.depth_limit and not move_changed:  # `extra_depth` lets it go on
            break
        if plan.stable_depths == plan.settle:  # option: the same move has been best for so long
            plan.stop = SETTLED
            break
        if plan.is_aided:  # option: try this depth's best line first at the next
            aids.follow(plan.line, plan.line_length)
        if plan.overtime > 1:  # option: think for longer while the best move is in doubt
            stretch(meter, plan.overtime if move_changed else 1.0)
