"""Compare one study in two runs: what was changed, and what that did in each cell and overall."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.claims.rules import NO_SAVING
from analysis.facts import Fact, fact
from analysis.findings.changes import Change, change_between, columns_of
from analysis.findings.finding import Finding
from analysis.row_types import Record, Scalar
from analysis.runs.axes import linked_to
from analysis.runs.factors import (
    factors_of,
    group_numbers,
    overrides_of,
    short_label,
    with_game_labels,
    with_sides_swapped,
)
from analysis.stats.arrays import Bools, Ints
from analysis.stats.samples import start_numbers
from analysis.tables.measures import Measured, each_gathered, trials_of
from analysis.traits import Traits
from analysis.wording import SIDES, key_of

#: A core that is shared with other work may run at half its speed, even by the CPU clock. That
#: slows all of a run's trials alike, so no interval covers it.
_SLOWDOWN_BY_LOAD = 2.0


def difference(
    rows: pd.DataFrame, runs: tuple[str, str], measures: list[str], traits: Traits
) -> Finding:
    """`rows` are both runs' searches or pairs."""
    is_tournament = "agent_name" in rows and not rows["agent_name"].hasnans
    trials = trials_of(_in_order_of_names(rows) if is_tournament else rows, traits, measures)
    found = each_gathered(trials, measures, traits)
    changed = _changed_keys(trials, runs, is_tournament)
    table = _by_cell(found, runs)
    facts = [fact("changed", keys=changed)]
    if table.empty:
        facts.append(fact("no_shared_cell"))
    elif not is_tournament:  # one entry's gain is another's loss
        facts += _overall(found, runs, bool(changed))
    if found and (lost := found[0].lost_cells):
        facts.append(fact("lost_cells", cells=lost))
    if len(table):
        starts = start_numbers(trials).groupby(trials["run"]).agg(set)
        shared, noun = len(set.intersection(*starts)), "opening" if "pair" in trials else "position"
        facts.append(fact("paired" if shared else "unpaired", shared=shared, noun=noun))
    return Finding("difference", facts, table, len(table) > 1 or is_tournament)


class ChangedKey(NamedTuple):
    """A key whose values differ between two runs."""

    factor: str
    was: list[Scalar]
    now: list[Scalar]
    entry: str = ""  # of a tournament


def _changed_keys(
    trials: pd.DataFrame, runs: tuple[str, str], is_tournament: bool
) -> list[ChangedKey]:
    cells = with_game_labels(trials[factors_of(trials)].drop_duplicates())
    if not is_tournament:
        return list(_changes(cells, runs))
    both_sides = pd.concat([cells, with_sides_swapped(cells)])
    entries = both_sides[["run", *factors_of(cells, "agent")]]
    shared = cells.drop(columns=factors_of(cells, *SIDES))
    changes = [*_changes(shared, runs), *_changes(entries[["run", "agent_name"]], runs)]
    for name, entry in entries.groupby("agent_name", observed=True):
        if entry["run"].nunique() > 1:
            changes += [key._replace(entry=str(name)) for key in _changes(entry, runs)]
    return changes


def _changes(cells: pd.DataFrame, runs: tuple[str, str]) -> Iterator[ChangedKey]:
    for factor in cells.columns.drop("run"):
        was, now = (
            sorted(values.dropna().unique()) + [None] * values.hasnans
            for values in (cells.loc[cells["run"] == run, factor] for run in runs)
        )
        if was != now:
            yield ChangedKey(factor, was, now)


def _in_order_of_names(pairs: pd.DataFrame) -> pd.DataFrame:
    """Which of two entries is the agent depends on a tournament's list, so let the names decide."""
    is_turned = pairs["agent_name"].astype("str") > pairs["opponent_name"].astype("str")
    turned = with_sides_swapped(pairs[is_turned])
    turned = turned.assign(score=1 - turned["score"])
    return pd.concat([part for part in (pairs[~is_turned], turned) if len(part)]).sort_index()


def _sides(measured: Measured, runs: tuple[str, str]) -> tuple[list[str], Ints, list[Bools]]:
    """Return the other axes, each cell's slice of them, and the runs' cells in shared slices."""
    others = [axis for axis in measured.axes(["run"]) if axis != "run"]
    slices = group_numbers(measured.cells, others).to_numpy()
    before, after = ((measured.cells["run"] == run).to_numpy() for run in runs)
    is_shared = np.isin(slices, slices[before]) & np.isin(slices, slices[after])
    return others, slices, [before & is_shared, after & is_shared]


def _by_cell(measures: list[Measured], runs: tuple[str, str]) -> pd.DataFrame:
    rows: dict[str, Record] = {}
    for measured in measures:
        others, slices, (before, after) = _sides(measured, runs)
        linked = linked_to(measured.cells[before | after], "run", others)
        for cell in np.flatnonzero(before).tolist():
            (other,) = np.flatnonzero(after & (slices == slices[cell])).tolist()
            both = measured.cells.iloc[[cell, other]]
            row = rows.setdefault(str(list(both[others].iloc[0])), dict(both[others].iloc[0]))
            row["changed"] = " ".join(
                f"{key_of(name)}={short_label(both[name].iat[0])}→{short_label(both[name].iat[1])}"
                for name in linked
                if both[name].nunique(dropna=False) > 1
            )
            if measured is measures[0]:
                row[f"{measured.measure}_before"] = measured.raw.means[cell]
                row[f"{measured.measure}_after"] = measured.raw.means[other]
            change = change_between(measured, measured.evenly([cell]), measured.evenly([other]))
            row |= columns_of([change])
    table = pd.DataFrame(rows.values())
    is_one_change = len(table) and table["changed"].nunique() == 1
    return table.drop(columns="changed") if is_one_change else table


def _overall(measures: list[Measured], runs: tuple[str, str], is_changed: bool) -> list[Fact]:
    changes, subjects = [], []
    for measured in measures:
        others, _, (before, after) = _sides(measured, runs)
        if not (cells := int(before.sum())):
            continue
        changes.append(change_between(measured, before / cells, after / cells, others))
        is_alike = is_changed and not linked_to(measured.cells[before | after], "run", others)
        where = overrides_of(measured.cells[before].iloc[0], others)
        subjects.append({"cells": cells, "cell": where, "is_alike": bool(is_alike)})
    directions = {change.measured.measure: _direction(change) for change in changes}
    mixed = changes[0].depends_on
    return [
        fact("overall", changes=changes, **subjects[0]),
        fact("mattered", directions=directions, runs=runs, depends_on=list(mixed)),
    ]


def _direction(change: Change) -> int:
    """Return 1 or −1 if the measure clearly rose or fell, by enough to matter; or else 0."""
    _, low, high, *_ = change.size.at_worst
    if not change.measured.is_cost:
        return int(low > 0) - int(high < 0)
    least = _SLOWDOWN_BY_LOAD if "seconds" in change.measured.measure else 1 + NO_SAVING
    return int(low > least) - int(high < 1 / least)
