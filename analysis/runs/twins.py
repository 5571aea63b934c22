"""Twins are cells that differ only in a key which their algorithm or their game ignores."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from analysis.row_types import Scalar
from analysis.traits import Cell, Traits
from analysis.wording import SIDES, key_of

if TYPE_CHECKING:
    import pandas as pd


#: The factors that are not ignored in a cell, with their values.
_Shared = tuple[tuple[str, Scalar], ...]


def _split(cell: Cell, traits: Traits) -> tuple[_Shared, dict[str, str]]:
    """Return what the cell's twins share, and who ignores each of its other factors."""
    idle = {name: who for side in SIDES for name, who in traits.ignored(cell, side).items()}
    return tuple(item for item in cell.items() if item[0] not in idle), idle


def twin_remarks(cells: Iterable[Cell], traits: Traits) -> Iterator[str]:
    """Say which of these cells are the same."""
    levels: dict[_Shared, dict[tuple[str, str], set[Scalar]]] = {}
    for cell in cells:
        shared, idle = _split(cell, traits)
        seen = levels.setdefault(shared, {})
        for factor, who in idle.items():
            seen.setdefault((who, factor), set()).add(cell.get(factor))
    facts = (fact for seen in levels.values() for fact, values in seen.items() if len(values) > 1)
    for who, factor in dict.fromkeys(facts):
        yield (
            f"{who} ignores {key_of(factor)}, so its cells that differ only in that are the same, "
            "and count as one"
        )


def without_twins(rows: "pd.DataFrame", traits: Traits) -> "pd.DataFrame":
    """Keep the rows of the first of each set of twins."""
    from analysis.runs import compact, factors  # which need pandas

    names = [name for name in factors.factors_of(rows) if name != "position"]  # may never repeat
    numbers = factors.group_numbers(rows, names)
    cells = factors.plain_rows(factors.first_of_each(rows[names], numbers))
    kept: dict[_Shared, int] = {}
    for number, cell in enumerate(cells):
        kept.setdefault(_split(cell, traits)[0], number)
    return rows if len(kept) == len(cells) else compact.only(rows, numbers.isin(kept.values()))
