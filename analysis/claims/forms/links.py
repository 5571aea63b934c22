"""The rows cannot tell a key from another that changes with it, so a verdict names both."""

from collections.abc import Iterable

import pandas as pd

from analysis.claims.outcomes import Check
from analysis.facts import Fact, fact
from analysis.runs.axes import linked_to


def links_of(cells: pd.DataFrame, axes: Iterable[str], others: list[str]) -> list[Fact]:
    found = {axis: linked_to(cells, axis, others) for axis in axes}
    return [fact("linked", axis=axis, linked=linked) for axis, linked in found.items() if linked]


def with_links(checks: list[Check], links: list[Fact]) -> list[Check]:
    return [check.adding(*links) for check in checks[:1]] + checks[1:]
