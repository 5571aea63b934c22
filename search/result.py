"""What a search returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import NamedTuple


class Iteration(NamedTuple):
    """One fixed-depth pass of a search. An abandoned one has no move or value."""

    depth: int
    nodes: int
    move: str | None
    value: float | None
    seconds: float
    completed: bool


def _counter() -> int:
    return field(default=0, repr=False, metadata={"counter": True})


@dataclass(frozen=True)
class SearchResult:
    """The choice and the cost of one search, as `Agent.search` returns it.

    `move` is the move chosen, `value` its worth to the side to move, and `pv` the line of play that
    is expected. `depth`, `nodes`, `leaves` and `seconds` are the cost, and `stop` says what ended
    the search. The manual's page "Search" defines every field.
    """

    move: str | None
    value: float | None
    outcome: str | None
    plies_to_end: int | None
    depth: int  # this and the counts are None where a class or an engine does not tell them
    nodes: int
    leaves: int
    nodes_by_ply: list[int]
    pv: list[str]
    seconds: float
    stop: str
    iterations: list[Iteration] = field(repr=False)
    compiled: bool = field(repr=False)
    why_interpreted: str | None = field(repr=False)
    # What each technique did. docs/techniques.md defines these.
    cutoffs: int = _counter()
    first_move_cutoffs: int = _counter()
    ordering_scores: int = _counter()
    table_probes: int = _counter()
    table_hits: int = _counter()
    re_searches: int = _counter()
    passes: int = _counter()
    extensions: int = _counter()
    playouts: int = _counter()
    move_changes: int = _counter()
    seconds_allowed: float | None = field(default=None, repr=False)
    seconds_waited: float | None = field(default=None, repr=False, compare=False)
    # Of MCTS: each root move's name, with its visits and with its mean result for the side to move.
    visits: dict[str, int] | None = field(default=None, repr=False)
    mean_values: dict[str, float] | None = field(default=None, repr=False)
    clock_marks: list[int] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, counters: Iterable[tuple[str, int]], **others: object) -> "SearchResult":
        """Make one from all its fields. A frozen class's own way takes longer than a search."""
        result = object.__new__(cls)
        vars(result).update(_IN_ORDER, **others)
        vars(result).update(counters)
        return result


_IN_ORDER = dict.fromkeys(entry.name for entry in fields(SearchResult))

#: The meter, the rows of a run and the report's tables all take their counters from here.
COUNTERS = tuple(entry.name for entry in fields(SearchResult) if "counter" in entry.metadata)
