"""Say what a search's value proves. A search that has no value gives NaN."""

from search.jit.functions import compilable
from search.runtime.budget import EXHAUSTED, PROVEN
from search.runtime.meter import Meter
from search.values import DRAW, MAX_DEPTH, WIN, Value, is_win_or_loss

UNKNOWN_DISTANCE = -1


@compilable
def distance_to_end(value: Value, exact: bool, depth: int, counts_distance: bool) -> int:
    if not (counts_distance and is_win_or_loss(value)):
        return UNKNOWN_DISTANCE
    distance = round(WIN - abs(value))
    # Found by an extension, a win is real, but a faster one may lie just out of sight.
    return distance if exact or distance <= depth else UNKNOWN_DISTANCE


@compilable
def longest_line(meter: Meter, value: Value, depth: int) -> int:
    """Return the depth of a single pass in which the game ended before the depth limit did."""
    if meter.averages:
        return int(depth - meter.least_depth)
    plies = 0
    while plies < MAX_DEPTH and meter.nodes_by_ply[plies + 1]:
        plies += 1
    return min(depth, max(plies, distance_to_end(value, True, depth, meter.ply_penalty > 0)))


@compilable
def can_prove_outcome(meter: Meter, has_winner: bool) -> bool:
    """An average proves nothing, nor does a selective search. A tree of scores has no outcome."""
    return bool(has_winner and not (meter.averages or meter.is_selective))


@compilable
def final_stop(stop: int, value: Value, exact: bool, can_prove: bool) -> int:
    """Return why a search stopped, given what its value shows."""
    if can_prove and (is_win_or_loss(value) or (exact and value == DRAW)):
        return PROVEN
    return EXHAUSTED if exact else stop
