"""The meter does the bookkeeping of a search: its counts, its limits and its best line."""

import ctypes
import itertools
from collections.abc import Callable

from search.game_types import Move
from search.jit.functions import compilable, compiled_as, rarely_called
from search.jit.structs import Numbers, Struct, copy_bytes, fill
from search.jit.system import handle_signals
from search.result import COUNTERS
from search.runtime.stopwatch import Stopwatch, read
from search.values import MAX_BRANCHING, MAX_DEPTH

NO_LIMIT = 2**62
_PLIES = MAX_DEPTH + 1
_END = -1  # of a line
_EACH_ITS_OWN = (ctypes.c_int64 * _PLIES)(*range(0, _PLIES**2, _PLIES))
_NS_BETWEEN_POLLS = 6000
_LONGEST_INTERVAL = 2**14
_NS_BETWEEN_SIGNAL_CHECKS = 20 * 10**6


class LimitReached(Exception):
    """The node or time limit ends the search here."""


class AverageBounds(ctypes.Structure):
    """A chance node's average is from `least` to `most`, as each outcome is from low to high."""

    _fields_ = (
        *((name, ctypes.c_double) for name in ("least", "most", "slack")),
        *((name, ctypes.c_double * MAX_BRANCHING) for name in ("lows", "highs")),
    )


class Meter(Struct):
    """A search reads and writes these fields as it goes."""

    _fields_ = (
        ("nodes", ctypes.c_int64),
        ("expanded", ctypes.c_int64),  # nodes that are not leaves
        ("scored", ctypes.c_int64),  # by a user's algorithm
        ("guesses", ctypes.c_int64),  # rises whenever a value rests on the evaluator
        *((name, ctypes.c_int64) for name in COUNTERS),
        ("ply_penalty", ctypes.c_int64),  # what a win loses for each ply of distance
        ("nodes_allowed", ctypes.c_int64),  # this limit and the next three may be NO_LIMIT
        ("ns_allowed", ctypes.c_int64),
        ("guard", ctypes.c_int64),
        ("replay_to", ctypes.c_int64),
        ("own_limit", ctypes.c_int64),  # of nodes: what the agent's limit leaves, or the guard
        ("node_limit", ctypes.c_int64),
        ("stopwatch", Stopwatch),
        ("started", ctypes.c_int64),  # by the stopwatch, in nanoseconds
        ("deadline", ctypes.c_int64),
        ("wall_deadline", ctypes.c_int64),  # `deadline` cannot pass before this
        ("is_stopped", ctypes.c_bool * 1),  # by a limit; an array, so that it has an address
        ("poll_interval", ctypes.c_int64),  # in nodes
        ("polled_at", ctypes.c_int64),  # on the wall clock
        ("next_poll", ctypes.c_int64),
        ("compiled", ctypes.c_bool),
        ("counts_scores", ctypes.c_bool),  # in `scored`; or else a node with no child is scored
        ("quiescence_at", ctypes.c_int64),  # the built-in search, for a user's algorithm to call
        ("bulk_depth", ctypes.c_int64),  # 1 while leaves may be counted in bulk, else 0
        ("next_signal_check", ctypes.c_int64),  # on the wall clock
        ("key_salt", ctypes.c_int64),  # the table tells states apart by this too
        ("is_selective", ctypes.c_bool),  # may the algorithm pass over the best move?
        # A search that averages has these.
        ("averages", ctypes.c_bool),
        ("is_probe", ctypes.c_bool),  # is the next node to be visited one of Star2's probes?
        ("chance_pruning", ctypes.c_int64),
        ("least_depth", ctypes.c_int64),  # that was left at any node of this pass
        ("averages_by_ply", ctypes.POINTER(AverageBounds)),
        ("nodes_by_ply", ctypes.c_int64 * _PLIES),
        ("is_opponents", ctypes.c_bool * _PLIES),  # is the node at this ply the root's opponent's?
        ("root_moves", ctypes.c_int64 * MAX_BRANCHING),
        ("line_of", ctypes.c_int64 * _PLIES),  # where the best line from each ply starts
        ("lines", ctypes.c_int32 * _PLIES**2),  # each has its move of ply k at that start plus k
    )

    def __init__(self, clock: int = 0, **fields: int) -> None:
        super().__init__(line_of=_EACH_ITS_OWN, stopwatch=Stopwatch(clock), **fields)
        self.has_waited_too_long: Callable[[], bool] = lambda: False


_COUNTS_BYTES = getattr(Meter, COUNTERS[-1]).offset + 8  # the counts come first


@compilable
def start_counting(meter: Meter) -> None:
    """Set the counts to zero, for a new search."""
    fill(meter, 0, _COUNTS_BYTES)
    for ply in range(_PLIES):
        if not meter.nodes_by_ply[ply]:
            break
        meter.nodes_by_ply[ply] = 0
    meter.bulk_depth = 0
    meter.poll_interval = meter.next_poll = 1  # the root is always visited
    end_line(meter, 0)


_COUNTERS_AT, _COUNTERS_BYTES = getattr(Meter, COUNTERS[0]).offset, 8 * len(COUNTERS)


@compilable
def copy_counters(meter: Meter, counters: Numbers) -> None:
    """Copy the meter's `COUNTERS` into an array, in their order."""
    copy_bytes(counters, meter, _COUNTERS_AT, _COUNTERS_BYTES)


@compiled_as(lambda meter: False)
def _has_waited_too_long(meter: Meter) -> bool:
    """Only an interpreted plug-in can wait, and so keep the CPU clock from ever running out."""
    return meter.has_waited_too_long()


@compilable
def visit(meter: Meter, ply: int) -> None:
    """Count one node, unless a limit forbids it."""
    if meter.nodes >= meter.next_poll:
        poll(meter)
    meter.nodes += 1
    meter.nodes_by_ply[ply] += 1


@compilable
def poll(meter: Meter) -> None:
    """Stop the search if it has reached a limit, and else decide when to look again."""
    rarely_called()
    time_left = meter.deadline - read(meter.stopwatch)
    wall_time = meter.stopwatch.read_at
    is_late = time_left <= 0
    if wall_time >= meter.wall_deadline and not is_late:
        is_late, meter.wall_deadline = _has_waited_too_long(meter), wall_time + time_left
    if is_late or meter.nodes >= meter.node_limit:
        meter.is_stopped[0] = True
        raise LimitReached
    if wall_time >= meter.next_signal_check:
        meter.next_signal_check = wall_time + _NS_BETWEEN_SIGNAL_CHECKS
        handle_signals()
    # A node may take a nanosecond or a millisecond, so the interval follows the pace.
    gap, meter.polled_at = wall_time - meter.polled_at, wall_time
    wanted = min(time_left, _NS_BETWEEN_POLLS)
    at_this_pace = meter.poll_interval * wanted // max(gap, 1) + 1
    meter.poll_interval = min(at_this_pace, 2 * meter.poll_interval, _LONGEST_INTERVAL)
    # Near the node limit, count one leaf at a time, so as to stop exactly on it.
    bulk_limit = meter.node_limit - MAX_BRANCHING
    meter.bulk_depth = meter.compiled and meter.nodes < bulk_limit
    limit = bulk_limit if meter.bulk_depth else meter.node_limit
    meter.next_poll = min(meter.nodes + meter.poll_interval, limit)


@compilable
def count_ordering_score(meter: Meter) -> None:
    """A node limit is a budget of work, so a position scored for ordering costs it a node."""
    meter.ordering_scores += 1
    if meter.nodes_allowed != NO_LIMIT:
        meter.own_limit -= 1
        meter.node_limit = min(meter.node_limit, meter.own_limit)
        meter.next_poll = min(meter.next_poll, meter.node_limit)


@compilable
def leaves_of(meter: Meter) -> int:
    """Return how many positions were scored."""
    childless = meter.nodes - meter.expanded - meter.table_hits
    return int(meter.scored if meter.counts_scores else childless)


@compilable
def hand_over_counting(meter: Meter, ply: int) -> None:
    """A user's algorithm leaves a node to a built-in search, which will count it again."""
    meter.nodes -= 1
    meter.nodes_by_ply[ply] -= 1
    meter.counts_scores, meter.expanded = False, meter.nodes - meter.table_hits - meter.scored


@compilable
def take_back_counting(meter: Meter) -> None:
    """Undo `hand_over_counting`, once the built-in search has returned."""
    meter.scored = leaves_of(meter)
    meter.counts_scores = True


@compilable
def end_line(meter: Meter, ply: int) -> None:
    """Record that the best line from `ply` has no moves."""
    meter.lines[meter.line_of[ply] + ply] = _END


@compilable
def last_move(meter: Meter, ply: int, move: Move) -> None:
    """Record that the best line from `ply` is this one move."""
    place = meter.line_of[ply] + ply
    meter.lines[place], meter.lines[place + 1] = move, _END


@compilable
def follow_if(is_best: bool, meter: Meter, ply: int, move: Move) -> None:
    """If `is_best`, make the best line from `ply` be `move`, and then the best line from the child.

    The two plies trade their lines, so nothing is copied, and there is no branch to mispredict.
    """
    ours, childs = meter.line_of[ply], meter.line_of[ply + 1]
    meter.lines[childs + ply] = move
    meter.line_of[ply] = childs if is_best else ours
    meter.line_of[ply + 1] = ours if is_best else childs


@compilable
def copy_best_line(meter: Meter, moves: Numbers) -> int:
    """Copy the root's best line into an array, and return its length."""
    start, length = meter.line_of[0], 0
    while meter.lines[start + length] != _END:
        moves[length] = meter.lines[start + length]
        length += 1
    return length


def best_line(meter: Meter) -> list[Move]:
    """Return the root's best line."""
    moves = map(meter.lines.__getitem__, itertools.count(meter.line_of[0]))
    return list(itertools.takewhile(_END.__ne__, moves))


@compilable
def count_cutoff(meter: Meter, rank: int) -> None:
    """Count a cut-off by the move that was tried at this rank, from 0."""
    meter.cutoffs += 1
    meter.first_move_cutoffs += rank == 0


@compilable
def forget_cutoffs(meter: Meter) -> None:
    """Record that this search's cut-offs cannot be known. A count that is negative is unknown."""
    meter.cutoffs = meter.first_move_cutoffs = -NO_LIMIT
