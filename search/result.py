"""What a search returns."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Iteration(NamedTuple):
    """One fixed-depth pass of a search. An abandoned one has no move or value."""

    depth: int
    nodes: int
    move: str | None
    value: float | None
    seconds: float
    completed: bool


@dataclass(frozen=True)
class SearchResult:
    """The choice and the cost of one search. docs/search.md defines each field."""

    move: str | None
    value: float | None
    outcome: str | None
    plies_to_end: int | None
    depth: int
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
    cutoffs: int = field(default=0, repr=False)
    first_move_cutoffs: int = field(default=0, repr=False)
    ordering_scores: int = field(default=0, repr=False)
    table_probes: int = field(default=0, repr=False)
    table_hits: int = field(default=0, repr=False)
    re_searches: int = field(default=0, repr=False)
    passes: int = field(default=0, repr=False)
    extensions: int = field(default=0, repr=False)
    playouts: int = field(default=0, repr=False)
    move_changes: int = field(default=0, repr=False)
    seconds_allowed: float | None = field(default=None, repr=False)
