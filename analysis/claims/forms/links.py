"""The rows cannot tell a key from another that changes with it, so a verdict names both."""

from collections.abc import Iterable

import pandas as pd

from analysis.facts import Fact, fact
from analysis.runs.axes import linked_to


def links_of(cells: pd.DataFrame, axes: Iterable[str], others: list[str]) -> list[Fact]:
    """Find the keys, outside the `others`, that change together with each of these axes."""
    found = {axis: linked_to(cells, axis, others) for axis in axes}
    return [fact("linked", axis=axis, linked=linked) for axis, linked in found.items() if linked]
