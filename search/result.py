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
