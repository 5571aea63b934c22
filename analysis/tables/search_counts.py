"""Count a run's searches, those in its games too, by who made them and by how they ended.

This one small table answers all that a report asks of limits, clocks and interpreted code.
"""

import weakref
from collections.abc import Iterable

import pandas as pd

from analysis.runs.factors import (
    factors_of,
    first_of_each,
    group_numbers,
    is_timed,
    with_sides_swapped,
)
from analysis.runs.loading import Run
from analysis.stats.arrays import Ints
from analysis.tables.move_sums import moves_in_groups, moves_of, sums_by
from analysis.tables.search_costs import is_late_move
from analysis.wording import SIDES

#: A search is late if it takes over so many times its limit.
_MOST_OVERRUN = 1.5
_KEYS = ("side", "stop", "depth", "compiled", "why_interpreted")
_OF_THE_CLOCK = ("nodes", "seconds", "seconds_allowed")
_SUMS = ("count", "nodes", "allowed", "late", "overran", "waiting", "seconds_waited", "judged")

_known: weakref.WeakKeyDictionary[Run, pd.DataFrame] = weakref.WeakKeyDictionary()


def search_counts(run: Run) -> pd.DataFrame:
    """Return a row for each cell and each value of the keys, with sums over its searches.

    `group` tells a study's cells apart. The `agent_` factors are those of the `side` that searched.
    """
    if run not in _known:
        tables = [_counted(run, rows) for rows in (run.searches, run.pairs) if len(rows)]
        counts = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
        wanted = dict.fromkeys([*counts, "study", *_KEYS, *_SUMS])
        numbers = dict.fromkeys([*_SUMS, "depth"], float)
        _known[run] = counts.reindex(columns=list(wanted)).astype(numbers)
    return _known[run]


def _counted(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    factors = ["study", *(name for name in factors_of(rows) if name != "position")]
    cell = group_numbers(rows, factors).to_numpy()
    cells = first_of_each(rows[factors], cell).reset_index(drop=True)
    cells = cells.astype(object).where(cells.notna(), None)
    is_match = rows is run.pairs
    # The moves are many, so only those of their columns are read that can tell anything.
    has_judge = cells["judge"].any()
    has_clocks = any(is_timed(cells, side).any() for side in SIDES[: 1 + is_match])
    has_clocks |= bool(cells.filter(like="_algorithm").isin(run.traits.players).any(axis=None))

    def terms(searches: pd.DataFrame) -> dict[str, pd.Series]:
        found: dict[str, pd.Series] = {}
        if (waited := searches["seconds_waited"]).notna().any():
            found |= {"waiting": waited > 0, "seconds_waited": waited}
        if has_judge:
            found["judged"] = searches["mistake"].notna()
        if has_clocks:
            allowed = searches["seconds_allowed"]
            is_late = searches["seconds"] > _MOST_OVERRUN * allowed
            found |= {"nodes": searches["nodes"], "allowed": allowed, "late": is_late}
            found["overran"] = is_late_move(searches)
        return found

    pieces: Iterable[tuple[pd.DataFrame, Ints]]
    if is_match:
        names = [*_KEYS, "seconds_waited"]
        names += ["mistake"] if has_judge else []
        names += _OF_THE_CLOCK if has_clocks else []
        pieces = moves_in_groups(moves_of(run), rows["trial"], cell, *names)
    else:
        pieces = [(rows.assign(side=pd.Categorical(["agent"]).repeat(len(rows))), cell)]
    views = pd.concat({"agent": cells, "opponent": with_sides_swapped(cells)})
    views = views.drop(columns=factors_of(views, "opponent"))
    return sums_by(pieces, _KEYS, terms).astype({"group": int}).join(views, on=["side", "group"])
