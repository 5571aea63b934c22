"""Claims and findings give numbers. A fact names them, and `analysis.report` words it."""

from collections.abc import Mapping
from typing import NamedTuple


class Fact(NamedTuple):
    """Something that was found. Its `kind` chooses the report's words for it."""

    kind: str
    numbers: Mapping[str, object]  # with the names of whatever they are about


def fact(kind: str, /, **numbers: object) -> Fact:
    """Make a fact, as in `fact("drawn", equal=9, total=10)`."""
    return Fact(kind, numbers)
