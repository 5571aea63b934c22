"""Claims and findings give numbers. A fact names them, and `analysis.report` words it."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Fact(NamedTuple):
    kind: str
    numbers: Mapping[str, Any]  # with the names of whatever they are about


def fact(kind: str, /, **numbers: Any) -> Fact:
    return Fact(kind, numbers)
