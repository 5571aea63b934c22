"""Compare one study in two runs: what was changed, and what that did in each cell and overall."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.findings.changes import change_between, columns_of, sentence
from analysis.findings.finding import Finding
from analysis.runs.axes import linked_to
from analysis.runs.factors import factors_of, group_numbers, short_label, with_game_labels
from analysis.stats.samples import start_numbers
from analysis.tables.measures import Measured, gathered, pooled_factors, trials_of
from analysis.traits import Traits
from analysis.wording import key_of, listed, plural

_METHOD = (
    "A cell is compared with the one in the other run that has the same values of the axes. "
    "Openings and positions that both runs have are paired, which narrows an interval."
)


def version_changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    """Name what differs between two manifests, beside their studies."""

    def facts(manifest: Mapping[str, Any]) -> dict[str, Any]:
        return {
            **manifest["versions"],
            "search code": manifest["code"],
            **{f"the file {name}": str(digest)[:8] for name, digest in manifest["plugins"].items()},
            **manifest.get("engines", {}),
            "the CPU": listed(sorted({machine["cpu"] for machine in manifest["machines"]})),
        }

    was, now = facts(before), facts(after)
    return (
        f"{name} from {was[name]} to {now[name]}"
        for name in was
        if now.get(name, was[name]) != was[name]
    )


def difference(
    rows: pd.DataFrame, runs: tuple[str, str], measures: list[str], traits: Traits, has_mean: bool
) -> Finding:
    """`rows` are both runs' searches or games. Only if it `has_mean` are its cells averaged."""
    trials = trials_of(rows, traits, measures)
    found = (gathered(trials, name, pooled_factors(trials), traits) for name in measures)
    gathered_measures = [own for own in found if own]
    sentences, table = list(_changed_settings(trials, runs)), pd.DataFrame()
    if gathered_measures:
        table = _by_cell(gathered_measures, runs)
    if table.empty:
        sentences.append("The runs share no cell that has results, so nothing is compared.")
    elif has_mean:
        sentences.append(_overall(gathered_measures, runs, len(table)))
    if len(table):
        starts = start_numbers(trials).groupby(trials["run"]).agg(set)
        shared = len(set.intersection(*starts))
        noun = "opening" if "pair" in trials else "position"
        sentences.append(
            f"The runs share {plural(shared, noun)}, which are paired."
            if shared
            else f"The runs share no {noun}, so nothing is paired; the same seed would pair them."
        )
    return Finding("difference", "The difference", sentences, table, _METHOD, len(table) > 1)


def _changed_settings(trials: pd.DataFrame, runs: tuple[str, str]) -> Iterator[str]:
    cells = with_game_labels(trials[factors_of(trials)].drop_duplicates())
    changes = []
    for factor in (name for name in cells if name != "run"):
        was, now = (
            ",".join(
                map(
                    short_label,
                    cells.loc[cells["run"] == run, factor].drop_duplicates().sort_values(),
                )
            )
            for run in runs
        )
        if was != now:
            changes.append(f"{key_of(factor)} from {_shortened(was)} to {_shortened(now)}")
    yield f"Changed: {'; '.join(changes)}." if changes else "No setting has other values."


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


def _overall(measures: list[Measured], runs: tuple[str, str], cells: int) -> str:
    changes = []
    for measured in measures:
        others, _, (before, after) = _sides(measured, runs)
        if before.any():
            changes.append(
                change_between(measured, before / before.sum(), after / after.sum(), others)
            )
    return sentence("Overall" if cells == 1 else f"Over the {cells:,} shared cells", changes)
