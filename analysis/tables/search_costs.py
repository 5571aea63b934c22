"""Tables of what a match's searches cost, and of how well searches kept to their time."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.row_types import Record
from analysis.runs.compact import only
from analysis.runs.factors import is_timed
from analysis.runs.loading import Run
from analysis.stats.arrays import Ints
from analysis.tables.move_sums import Pieces, moves_in_groups, sums_by
from analysis.vocabulary import MOVE_COSTS
from analysis.wording import SIDES

_DECADES_MS = [0, *(10.0**power for power in range(-2, 10))]


def _effort_terms(moves: pd.DataFrame) -> dict[str, pd.Series]:
    """Near the end a search stops at a proof, and its depth says nothing about its limit.

    So `plies` has the depths of the `unproven` moves alone.
    """
    unproven = (moves["stop"] != "proven") & moves["depth"].notna()  # a class gives no depth
    return {
        "nodes": moves["nodes"],  # an engine may not say, which leaves a gap
        "seconds": moves["seconds"],
        "unproven": unproven,
        "plies": moves["depth"].astype(float) * unproven,
        "late": is_late_move(moves),
    }


def is_late_move(moves: pd.DataFrame) -> pd.Series:
    """Tell the moves that a player gave after its time, but within its margin."""
    return (moves["stop"] == "player") & (moves["seconds"] > moves["seconds_allowed"])


def efforts(moves: Pieces, trials: pd.Series, group: Ints) -> dict[str, pd.DataFrame]:
    """For each side, sum the costs of its moves in each group of trials, with its mean `depth`."""
    read = "side", "nodes", "seconds", "seconds_allowed", "depth", "stop"
    sums = sums_by(moves_in_groups(moves, trials, group, *read), ["side"], _effort_terms)
    sums, groups = sums.set_index("group"), range(np.max(group, initial=0) + 1)
    columns = ["count", "nodes", "seconds", "unproven", "plies", "late"]
    tables = {}
    for side in SIDES:
        table = sums[sums["side"] == side].reindex(groups, columns=columns).astype(float)
        tables[side] = table.assign(depth=table["plies"] / table["unproven"])
    return tables


def move_costs(moves: Pieces, pairs: pd.DataFrame, group: Ints) -> pd.DataFrame:
    """Return what a move cost each side in each group of pairs. Void pairs are left out."""
    is_scored = pairs["score"].notna().to_numpy()
    sides = efforts(moves, pairs["trial"][is_scored], group[is_scored]).values()
    means = (
        mean
        for sums in sides
        for mean in (sums["nodes"] / sums["count"], sums["depth"], sums["seconds"] / sums["count"])
    )
    return pd.DataFrame(dict(zip(MOVE_COSTS, means, strict=True))).reindex(range(np.max(group) + 1))


def overshoot(run: Run) -> pd.DataFrame:
    """Tabulate how far the searches that ran out of time passed their limit, by decade of limit."""
    late = defaultdict(list)
    edges = np.array(_DECADES_MS) * (1 - 1e-9)
    for searches in _on_the_clock(run):
        times = searches.loc[searches["stop"] == "time", ["seconds", "seconds_allowed"]].dropna()
        taken, allowed = times.to_numpy(float).T
        decades = np.searchsorted(edges, allowed * 1e3, "right") - 1
        for decade in np.unique(decades):
            late[decade].append((1e6 * (taken - allowed)[decades == decade]).astype(np.float32))
    return pd.DataFrame(_lateness(decade, np.concatenate(late[decade])) for decade in sorted(late))


def _on_the_clock(run: Run) -> Iterator[pd.DataFrame]:
    """Yield the searches of the timed trials in which no side may go into overtime."""
    for rows in (rows for rows in (run.searches, run.pairs) if len(rows)):
        sides = [side for side in SIDES if f"{side}_time_ms" in rows]
        is_kept = pd.concat([is_timed(rows, side) for side in sides], axis=1).any(axis=1)
        if is_kept.any():
            is_kept &= ~(rows.filter(["agent_overtime", "opponent_overtime"]) > 1).any(axis=1)
        if rows is run.searches:
            yield only(rows[["stop", "seconds", "seconds_allowed"]], is_kept)
        else:
            trials = pd.Index(rows["trial"][is_kept])
            yield from run.pieces("moves", trials, "stop", "seconds", "seconds_allowed")


def _lateness(decade: int, micros: NDArray[np.float32]) -> Record:
    median, late, worst = np.quantile(micros, [0.5, 0.99, 1]).tolist()
    return {
        "limit_ms": f"{_DECADES_MS[decade]:g} to under {_DECADES_MS[decade + 1]:g}",
        "searches": len(micros),
        "median_µs": round(median, 1),
        "99th_percentile_µs": round(late, 1),
        "worst_µs": round(worst, 1),
    }
