"""The `limits` of a whole search, whose clock can be replayed.

A search that saw the exact time could never be run again alike. So its clock moves in a few equal
steps, and a mark says at which of the search's looks each step had gone. A replay reads the marks.
"""

import math
from typing import NamedTuple

from search.jit.border import Body
from search.jit.functions import compilable, compilable_methods, compiled_by_types
from search.jit.signatures import INTEGER, CompiledType
from search.plugins.algorithms.aiding import SearchContext
from search.plugins.algorithms.ledger import CLOCK_STEPS, Ledger
from search.plugins.jit.extending import compiled_only
from search.runtime.meter import NO_LIMIT, LimitReached, Meter
from search.runtime.stopwatch import read

#: A tree that has been seen to its end needs no more moves, so no node limit would ever stop it.
_MOST_IDLE_LOOKS = 10_000


@compilable
def look(meter: Meter, ledger: Ledger) -> None:
    ledger.looks += 1
    ledger.idle_looks = ledger.idle_looks + 1 if meter.nodes == ledger.nodes_at_look else 0
    ledger.nodes_at_look = meter.nodes
    if meter.ns_allowed != NO_LIMIT:
        gone = (read(meter.stopwatch) - meter.started) * CLOCK_STEPS // max(meter.ns_allowed, 1)
        for step in range(ledger.steps_gone, min(gone, CLOCK_STEPS)):
            ledger.clock_marks[step] = ledger.looks
    while ledger.steps_gone < CLOCK_STEPS and ledger.clock_marks[ledger.steps_gone] == ledger.looks:
        ledger.steps_gone += 1


@compilable
def is_idle(ledger: Ledger) -> bool:
    return bool(ledger.idle_looks >= _MOST_IDLE_LOOKS and ledger.ms_allowed == math.inf)


@compilable
def stop_if_due(meter: Meter, ledger: Ledger) -> None:
    look(meter, ledger)
    if ledger.steps_gone == CLOCK_STEPS or is_idle(ledger):
        meter.is_stopped[0] = True
        raise LimitReached


@compilable_methods
class SearchLimits(NamedTuple):
    """The manual's page "Writing a whole search" describes these."""

    meter: Meter
    ledger: Ledger
    depth: int | None
    nodes: int | None
    playouts: int | None
    increment_ms: float
    seed: int

    def time_left_ms(self) -> float:
        """It is rounded down, so that a search which heeds it has time to return."""
        ledger = self.ledger
        look(self.meter, ledger)
        if ledger.ms_allowed == math.inf:
            return math.inf
        return float(ledger.ms_allowed * max(CLOCK_STEPS - 1 - ledger.steps_gone, 0) / CLOCK_STEPS)

    def nodes_left(self) -> float:
        return math.inf


@compilable_methods
class LimitsWithNodes(SearchLimits):
    """Its count is a whole number, which compiled code could not have beside infinity."""

    __slots__ = ()

    def nodes_left(self) -> int:
        look(self.meter, self.ledger)
        return 0 if is_idle(self.ledger) else int(self.meter.own_limit - self.meter.nodes)


def _compiled_limits(game: CompiledType) -> Body:
    _, node_limit, *_ = game[SearchContext._fields.index("limits")]
    kind = LimitsWithNodes if node_limit == INTEGER else SearchLimits

    def made(game: SearchContext) -> SearchLimits:
        (depth, nodes, playouts, increment_ms), ledger = game.limits, game.ledger
        counts = _set_or_none(depth), _set_or_none(nodes), _set_or_none(playouts)
        return kind(game.meter, ledger, counts[0], counts[1], counts[2], increment_ms, ledger.seed)

    return made


@compiled_by_types(_compiled_limits)
def limits_of(game: SearchContext) -> SearchLimits:
    depth, nodes, playouts, increment_ms = game.limits
    kind = SearchLimits if nodes is None else LimitsWithNodes
    return kind(game.meter, game.ledger, depth, nodes, playouts, increment_ms, game.ledger.seed)


@compiled_only
def _set_or_none(count: CompiledType) -> Body:
    """Code that tests a limit for None goes on to use it as a number, and that must compile too."""
    return (lambda count: count) if count == INTEGER else lambda count: _none_or_zero(False)


@compilable
def _none_or_zero(is_zero: bool) -> int | None:
    return 0 if is_zero else None
