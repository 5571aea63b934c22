"""The best of many cells is partly the luckiest, so it is named with a caution."""

import numpy as np

from analysis.facts import fact
from analysis.findings.finding import Finding
from analysis.runs.axes import LIMITS, varying
from analysis.runs.factors import group_numbers, overrides_of
from analysis.stats.intervals import simultaneous
from analysis.tables.measures import Measured

#: A larger grid's best cell is compared with only so many of the next best.
_MOST_RIVALS = 500


def best_cell(measured: Measured) -> Finding | None:
    axes, cells, where = measured.axes(), measured.cells, ""
    if measured.measure != "score":
        # A shallow search of a small game always costs least, so agents meet on the last such task.
        task = [axis for axis in axes if axis in LIMITS or not axis.startswith("agent_")]
        tasks = group_numbers(cells, task)
        sizes = tasks.map(tasks.value_counts())
        cells = cells[tasks == tasks[sizes == sizes.max()].max()]
        where = overrides_of(cells.iloc[0], task)
        axes = [axis for axis in axes if axis not in task]
    # Of two cells the effect has said it all, and on a ladder of limits the last is no pick.
    if len(cells) < 3 or set(axes) <= set(LIMITS):
        return None
    sign = 1 if measured.measure in ("score", "depth", "solved") else -1
    order = np.argsort(-sign * measured.raw.means[cells.index], kind="stable")
    best, *rivals = cells.index[order][: _MOST_RIVALS + 1]
    alone = measured.evenly([best])
    leads = (
        measured.scaled.weighted_sum(sign * (alone - measured.evenly([rival]))) for rival in rivals
    )
    close = sum(bool(simultaneous(lead.at_worst, len(cells) - 1).low <= 0) for lead in leads)
    mean = measured.shown(measured.raw.weighted_sum(alone), measured.measure)
    cell = overrides_of(cells.loc[best], varying(cells))
    numbers = {"cells": len(cells), "mean": mean, "close": close, "are_more": close == _MOST_RIVALS}
    return Finding(
        "best", [fact("best", measure=measured.measure, cell=cell, task=where, **numbers)]
    )
