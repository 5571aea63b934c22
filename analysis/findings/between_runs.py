"""Compare one study in two runs: what was changed, and what that did in each cell and overall."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.findings.changes import change_between, columns_of, sentence
from analysis.findings.finding import Finding
from analysis.runs.axes import linked_to
from analysis.runs.factors import (
    factors_of,
    group_numbers,
    overrides_of,
    short_label,
    with_game_labels,
)
from analysis.stats.samples import start_numbers
from analysis.tables.measures import Measured, gathered, pooled_factors, trials_of
from analysis.traits import Traits
from analysis.wording import SIDES, key_of, listed, plural

_METHOD = (
    "A cell is compared with the one in the other run that has the same values of the axes. "
    "Openings and positions that both runs have are paired, which narrows an interval."
)
_UNCHANGED = "The settings are the same."


def version_changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    """Name what differs between two manifests, beside their studies."""

    def facts(manifest: Mapping[str, Any]) -> dict[str, Any]:
        return {
            **manifest["versions"],
            "search code": manifest["code"],
            **{
                f"{name}, or a file that it imports,": str(digest)[:8]
                for name, digest in manifest["plugins"].items()
            },
            **manifest.get("engines", {}),
            **{
                f"the hash of {name}": str(own)[:8]
                for name, own in manifest["engine_hashes"].items()
            },
            "the CPU": listed(sorted({machine["cpu"] for machine in manifest["machines"]})),
        }

    was, now = facts(before), facts(after)
    return (
        f"{name} from {was[name]} to {now[name]}"
        for name in was
        if now.get(name, was[name]) != was[name]
    )


def difference(
    rows: pd.DataFrame, runs: tuple[str, str], measures: list[str], traits: Traits
) -> Finding:
    """`rows` are both runs' searches or pairs."""
    is_tournament = "agent_name" in rows and rows["agent_name"].notna().all()
    trials = trials_of(_in_order_of_names(rows) if is_tournament else rows, traits, measures)
    found = (gathered(trials, name, pooled_factors(trials), traits) for name in measures)
    gathered_measures = [own for own in found if own]
    sentences, table = list(_changed_settings(trials, runs)), pd.DataFrame()
    if gathered_measures:
        table = _by_cell(gathered_measures, runs)
    if table.empty:
        sentences.append("The runs share no cell that has results, so nothing is compared.")
    elif not is_tournament:  # one entry's gain is another's loss
        sentences.append(_overall(gathered_measures, runs, is_changed=sentences != [_UNCHANGED]))
    if gathered_measures and (lost := gathered_measures[0].lost_cells):
        sentences.append(f"Void trials left {plural(lost, 'cell')} with nothing to compare.")
    if len(table):
        starts = start_numbers(trials).groupby(trials["run"]).agg(set)
        shared = len(set.intersection(*starts))
        noun = "opening" if "pair" in trials else "position"
        sentences.append(
            f"The runs share {plural(shared, noun)}, which are paired."
            if shared
            else f"The runs share no {noun}, so nothing is paired; the same seed would pair them."
        )
    return Finding(
        "difference", "The difference", sentences, table, _METHOD, len(table) > 1 or is_tournament
    )


def _changed_settings(trials: pd.DataFrame, runs: tuple[str, str]) -> Iterator[str]:
    cells = with_game_labels(trials[factors_of(trials)].drop_duplicates())
    if "agent_name" not in cells or cells["agent_name"].hasnans:
        changes = list(_changes(cells, runs))
    else:  # a tournament's entries sit on both sides
        entries = pd.concat([cells, _with_sides_swapped(cells)])[
            ["run", *factors_of(cells, "agent")]
        ]
        shared = cells.drop(columns=factors_of(cells, *SIDES))
        changes = [*_changes(shared, runs), *_changes(entries[["run", "agent_name"]], runs)]
        for name, own in entries.groupby("agent_name", observed=True):
            changes += [
                f"in {name}, {text}" for text in _changes(own, runs) if own["run"].nunique() > 1
            ]
    yield f"Changed: {'; '.join(changes)}." if changes else _UNCHANGED


def _changes(cells: pd.DataFrame, runs: tuple[str, str]) -> Iterator[str]:
    for factor in (name for name in cells if name != "run"):
        was, now = (
            ",".join(map(short_label, sorted(own.dropna().unique()) + [None] * own.hasnans))
            for own in (cells.loc[cells["run"] == run, factor] for run in runs)
        )
        if was != now:
            yield f"{key_of(factor)} from {_shortened(was)} to {_shortened(now)}"


def _with_sides_swapped(rows: pd.DataFrame) -> pd.DataFrame:
    """Give the agent's settings to the opponent, and the opponent's to the agent."""
    other = dict(zip(SIDES, reversed(SIDES), strict=True))
    names = {
        name: other[side] + name.removeprefix(side)
        for side in SIDES
        for name in factors_of(rows, side)
    }
    return rows.rename(columns=names)


def _in_order_of_names(pairs: pd.DataFrame) -> pd.DataFrame:
    """Which of two entries is the agent depends on a tournament's list, so let the names decide."""
    is_turned = pairs["agent_name"].astype("str") > pairs["opponent_name"].astype("str")
    turned = _with_sides_swapped(pairs[is_turned])
    turned = turned.assign(score=1 - turned["score"])
    return pd.concat([own for own in (pairs[~is_turned], turned) if len(own)]).sort_index()


def _shortened(values: str) -> str:
    return values if len(values) < 60 else f"{values[:50]}..."


def _sides(measured: Measured, runs: tuple[str, str]) -> tuple[list[str], Any, list[Any]]:
    """Return the other axes, each cell's slice of them, and the runs' cells in shared slices."""
    others = [axis for axis in measured.axes(["run"]) if axis != "run"]
    slices = group_numbers(measured.cells, others).to_numpy()
    sides = [(measured.cells["run"] == run).to_numpy() for run in runs]
    is_shared = np.isin(slices, np.intersect1d(*(slices[side] for side in sides)))
    return others, slices, [side & is_shared for side in sides]


def _by_cell(measures: list[Measured], runs: tuple[str, str]) -> pd.DataFrame:
    rows: dict[str, dict[str, Any]] = {}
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
                means = measured.raw.means[[cell, other]]
                row |= {
                    f"{measured.measure}_before": means[0],
                    f"{measured.measure}_after": means[1],
                }
            row |= columns_of(
                [change_between(measured, measured.evenly([cell]), measured.evenly([other]))]
            )
    table = pd.DataFrame(rows.values())
    return (
        table.drop(columns="changed") if len(table) and table["changed"].nunique() == 1 else table
    )


def _overall(measures: list[Measured], runs: tuple[str, str], is_changed: bool) -> str:
    changes, subjects = [], []
    for measured in measures:
        others, _, (before, after) = _sides(measured, runs)
        if not (cells := before.sum()):
            continue
        changes.append(change_between(measured, before / cells, after / cells, others))
        where = overrides_of(measured.cells[before].iloc[0], others)
        subject = f"In the one shared cell, {where}" if where else "Overall"
        subject = f"Over the {cells:,} shared cells" if cells > 1 else subject
        is_alike = is_changed and not linked_to(measured.cells[before | after], "run", others)
        subjects.append(f"{subject}, in which no setting differs" if is_alike else subject)
    return sentence(subjects[0], changes)
