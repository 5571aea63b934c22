"""Find where two runs of the same trials differ."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import pandas as pd

from analysis.runs.format import ADDED_LATER, COLUMNS, UNREPEATABLE
from analysis.runs.loading import Run
from analysis.wording import setting_text

SHOWN = 10
#: With `trial`, these name a row.
_ROW_KEYS = {
    "searches": [],
    "iterations": ["depth"],
    "games": ["moved_first"],
    "moves": ["moved_first", "ply"],
}
_ALGORITHMS = ["agent_algorithm", "opponent_algorithm"]
_CORRECTED = ["depth", "value", "outcome", "plies_to_end", "pv", "stop"]


class Difference(NamedTuple):
    """A stored value, and what a second run gave. With no `column`, one of them lacks the row."""

    table: str
    row: str
    column: str
    stored: str
    again: str


def differences(
    stored: Run, again: Run, trials: Collection[str]
) -> tuple[set[str], list[Difference]]:
    """Find the trials that differ in more than timings and hosts, and list the first places."""
    differing: set[str] = set()
    first: list[Difference] = []
    corrected = _with_corrected_rows(stored)
    for table in COLUMNS:
        was, now = (_comparable(run, table, trials, corrected) for run in (stored, again))
        for ids, examples in _in_table(table, was, now):
            differing.update(ids)
            first += examples
    return differing, first[:SHOWN]


def _with_corrected_rows(run: Run) -> set[str]:
    """Return the trials in which an early release stored all that an engine said of its search."""
    if not (run.manifest["takes_engines_word"] and run.manifest.get("engines")):
        return set()
    engines = run.traits.algorithms(is_engine=True)
    return {
        trial
        for rows in (run.searches, run.games)
        for trial in rows["trial"][rows.filter(_ALGORITHMS).isin(engines).any(axis=1)]
    }


def _comparable(run: Run, table: str, trials: Collection[str], corrected: set[str]) -> pd.DataFrame:
    """Return these trials' rows, indexed by what names them, without what has been corrected."""
    rows, keys = run[table], ["trial", *_ROW_KEYS[table]]
    rows = rows[rows["trial"].isin(trials)]
    if (is_corrected := rows["trial"].isin(corrected)).any():
        masked = {name: rows[name].mask(is_corrected) for name in _CORRECTED if name in rows}
        rows = rows[~is_corrected] if table == "iterations" else rows.assign(**masked)
    copy = rows.groupby(keys, dropna=False, observed=True).cumcount()  # a doubled row differs too
    return rows.assign(copy=copy).set_index([*keys, "copy"])


def _in_table(
    table: str, ours: pd.DataFrame, theirs: pd.DataFrame
) -> Iterator[tuple[pd.Index, list[Difference]]]:
    def named(index: tuple[object, ...]) -> str:
        keys = ours.index.names[:-1]
        return " ".join(f"{key}={value}" for key, value in zip(keys, index, strict=False))

    shared = ours.index[ours.index.isin(theirs.index)]
    for rows, texts in [(ours, ("a row", "none")), (theirs, ("none", "a row"))]:
        alone = rows.index[~rows.index.isin(shared)]
        examples = [Difference(table, named(index), "", *texts) for index in alone[:SHOWN]]
        yield alone.get_level_values("trial"), examples
    if shared.empty:
        return
    for column in ours.columns.difference(list(UNREPEATABLE), sort=False):
        was = ours[column].reindex(shared)
        now = theirs[column].reindex(shared) if column in theirs else was.where(was.isna(), pd.NA)
        if COLUMNS[table].get(column) in ("ints", "texts"):
            was, now = (
                values.map(lambda items: str(items.tolist()), "ignore") for values in (was, now)
            )
        missing = was.isna() | now.isna()
        unequal = was.isna() != now.isna()
        if column in ADDED_LATER:
            unequal &= was.notna()
        unequal[~missing] = was[~missing].to_numpy(object) != now[~missing].to_numpy(object)
        if column not in COLUMNS[table] and unequal.any():  # a factor turns to text as it grows
            unequal &= was.astype(object).map(setting_text) != now.astype(object).map(setting_text)
        examples = [
            Difference(table, named(index), column, str(was[index]), str(now[index]))
            for index in shared[unequal][:SHOWN]
        ]
        yield shared[unequal].get_level_values("trial"), examples
