"""How fast the nodes grow with depth, in each series of searches."""

import itertools
import math

import numpy as np
import pandas as pd

from analysis.facts import fact
from analysis.findings.finding import Finding
from analysis.findings.predictions import predicted_counts
from analysis.row_types import Record
from analysis.runs.axes import linked_to
from analysis.runs.factors import NO_BUDGETS, overrides_of, plain_rows, ran_out
from analysis.tables.measures import Measured
from analysis.tables.slopes import Growth, fit_growth, series_along
from analysis.tables.summaries import with_interval

DEPTH = "agent_depth"
_MOST_SERIES = 500


def growth_with_depth(nodes: Measured) -> Finding | None:
    others = [axis for axis in nodes.axes([DEPTH]) if axis != DEPTH]
    if linked_to(nodes.cells.dropna(subset=DEPTH), DEPTH, others):
        return None  # more than the depth changes along a series
    # A limit that never ran out changed nothing, and nor does an axis along which all is equal.
    is_whole = ~ran_out(nodes.rows).groupby(nodes.rows["cell"]).any()
    idle = [axis for axis in nodes.idle_axes([DEPTH, *others]) if axis != DEPTH]
    named = [axis for axis in others if axis not in idle]
    series = {
        overrides_of(fixed, named): levels[is_whole[levels.index]]
        for fixed, levels in series_along(nodes, DEPTH, others)
    }
    fits = [
        (name, growth, _predicted_base(nodes, growth))
        for name, levels in itertools.islice(series.items(), _MOST_SERIES)
        if len(levels) > 1 and (growth := fit_growth(nodes, levels))
    ]
    if not fits:
        return None
    table = pd.DataFrame(_row(*fit) for fit in fits).dropna(axis=1, how="all")
    if len(fits) == 1:
        name, only_growth, predicted = fits[0]
        facts = [fact("growth", series=name, growth=only_growth, predicted=predicted)]
    else:
        rates = [(growth.factors[-1].estimate, name) for name, growth, _ in fits]
        facts = [fact("growths", series=len(fits), slowest=min(rates), fastest=max(rates))]
    if len(series) > _MOST_SERIES:
        facts.append(fact("first_series", series=_MOST_SERIES))
    return Finding("growth", facts, table, needs_table=len(fits) > 1)


def _predicted_base(nodes: Measured, growth: Growth) -> float:
    cells = plain_rows(nodes.cells.loc[growth.levels.index])
    sizes = [predicted_counts(cell | NO_BUDGETS, nodes.traits)[0] for cell in cells]
    if any(map(math.isnan, sizes)):
        return math.nan
    if growth.steps:  # then it is for the deepest step
        start = len(growth.steps) - 1
        return float((sizes[-1] / sizes[start]) ** (1 / np.ptp(growth.levels.iloc[start:])))
    return growth.base_of(sizes)


def _row(series: str, growth: Growth, predicted: float) -> Record:
    to_odd, to_even = growth.by_parity or (math.nan, math.nan)
    return {
        "series": series or None,
        "depths": growth.span,
        **with_interval("growth", growth.shown_base),
        "steps": " ".join(f"{step.estimate:.2f}" for step in growth.steps) or None,
        "theory": predicted,
        "to_odd": to_odd,
        "to_even": to_even,
    }
