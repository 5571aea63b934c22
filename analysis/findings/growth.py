"""How fast the nodes grow with depth, in each series of searches."""

import itertools
import math
from typing import Any

import pandas as pd

from analysis.claims.verdicts import spoken
from analysis.findings.finding import Finding
from analysis.findings.predictions import predicted_counts
from analysis.runs.axes import linked_to
from analysis.runs.factors import has_budget, overrides_of, plain_rows
from analysis.tables.measures import Measured
from analysis.tables.slopes import Growth, fit_growth, series_along
from analysis.tables.summaries import interval_of, with_interval

DEPTH = "agent_depth"
_MOST_SERIES, _MOST_IN_BRIEF = 500, 12
#: Steps to odd and to even depths that differ by less are not worth a word.
_UNEVEN = 1.1
_METHOD = (
    "Growth is the base of an exponential fitted to mean nodes, over the deeper half of the depths "
    "and at least four. Steps to odd and to even depths are told apart where four depths or more "
    "show them going by turns. The theory, where it has a formula, is fitted over the same depths."
)


def growth_with_depth(nodes: Measured) -> Finding | None:
    others = [axis for axis in nodes.axes([DEPTH]) if axis != DEPTH]
    if linked_to(nodes.cells.dropna(subset=DEPTH), DEPTH, others):
        return None  # more than the depth changes along a series
    is_budgeted = has_budget(nodes.cells)
    series = (
        (fixed, levels)
        for fixed, levels in series_along(nodes, DEPTH, others)
        if not is_budgeted[levels.index].any()
    )
    fits = [
        (overrides_of(fixed, others), growth, _predicted_base(nodes, growth))
        for fixed, levels in itertools.islice(series, _MOST_SERIES)
        if (growth := fit_growth(nodes, levels))
    ]
    if not fits:
        return None
    table = pd.DataFrame(_row(*fit) for fit in fits).dropna(axis=1, how="all")
    sentences = [_one_series(*fits[0]) if len(fits) == 1 else _range(table)]
    if next(series, None):
        sentences.append(f"Only the first {_MOST_SERIES} series were fitted.")
    deeper = "The shallower depths are left out of each fit."
    remarks = [deeper] * any(
        growth.levels.min() > nodes.cells[DEPTH].min() for _, growth, _ in fits
    )
    if len(fits) == 1 or len(fits) > _MOST_IN_BRIEF:
        return Finding(
            "growth", "Growth with depth", sentences + remarks, table, _METHOD, len(fits) > 1
        )
    brief = table.drop(columns=["to_odd", "to_even"], errors="ignore")
    brief["series"] = brief["series"].str.replace(r"\b(agent|game)\.", "", regex=True)
    remarks = ["Growth is the factor by which one more ply multiplies the nodes.", *remarks]
    return Finding(
        "growth",
        "Growth with depth",
        sentences,
        table,
        _METHOD,
        True,
        (),
        brief,
        [" ".join(remarks)],
    )


def _predicted_base(nodes: Measured, growth: Growth) -> float:
    cells = plain_rows(nodes.cells.loc[growth.levels.index])
    if not all(counts := [predicted_counts(cell, nodes.traits) for cell in cells]):
        return math.nan
    return growth.base_of([own[0] for own in counts if own])


def _row(name: str, growth: Growth, predicted: float) -> dict[str, Any]:
    to_odd, to_even = growth.by_parity or (math.nan, math.nan)
    return (
        {"series": name or None, "depths": growth.span}
        | with_interval("growth", growth.base)
        | {"theory": predicted, "to_odd": to_odd, "to_even": to_even}
    )


def _one_series(name: str, growth: Growth, predicted: float) -> str:
    sentence = f"Nodes grow ×{spoken(growth.base, '.2f')} a ply, over depths {growth.span}"
    sentence += f", at {name}" if name else ""
    sentence += "." if math.isnan(predicted) else f"; the theory gives ×{predicted:.2f}."
    if growth.by_parity and max(growth.by_parity) > _UNEVEN * min(growth.by_parity):
        to_odd, to_even = growth.by_parity
        sentence += (
            f" A step to an odd depth costs ×{to_odd:.2f}, and to an even one ×{to_even:.2f}."
        )
    elif len(growth.levels) == 2 and growth.levels.sum() % 2:
        sentence += " Pruning makes odd and even steps differ, so add a third depth."
    return sentence


def _range(table: pd.DataFrame) -> str:
    slowest, fastest = (
        f"×{spoken(interval_of(row, 'growth'), '.2f')} at {row['series']}"
        for row in (table.loc[table["growth"].idxmin()], table.loc[table["growth"].idxmax()])
    )
    return f"In {len(table)} series, the growth of nodes a ply runs from {slowest} to {fastest}."
