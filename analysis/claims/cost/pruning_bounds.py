"""Alpha-beta's leaves lie between about 2 b^(d/2) and b^d, by the order of moves."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.claims import theory
from analysis.claims.selections import depth_limited, on_games
from analysis.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    Claim,
    Part,
    identity,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.compact import only
from analysis.runs.factors import groups
from analysis.runs.loading import Run
from analysis.stats.cell_means import CellMeans
from analysis.stats.samples import Samples
from analysis.tables.summaries import completed, left_out, with_interval

CONFIDENCE = 0.99
#: Leaf counts are skewed and discrete, so Student's interval needs this many trees.
MIN_TREES = 30
_INTEGRATION_ERROR = 1e-5
_COLUMNS = [
    "game_branching",
    "game_order",
    "agent_depth",
    "trial",
    "tree_seed",
    "start_key",
    "position",
    "depth",
    "leaves",
    "stop",
]


def check(run: Run) -> Claim | None:
    rows = on_games(depth_limited(run, run.traits.plain_pruning, deepening=False), "uniform")
    if rows.empty:
        return None
    rows = only(rows, rows["agent_evaluator"].isin(run.traits.evaluators(is_exact=True)))
    # Shuffling the root's moves spoils a built order, and leaves a random one random.
    rows = only(rows, (rows["agent_ties"] == "first") | (rows["game_order"] == "random"))
    if rows.empty:
        return None
    rows = rows[_COLUMNS]
    cut_short = rows[rows["stop"].isin(["guard", "error"])]
    samples = [
        part for _, part in groups(completed(rows), ["game_branching", "game_order", "depth"])
    ]
    cells = [_cell(part) for part in samples]
    inside = [
        is_inside
        for part, cell in zip(samples, cells, strict=True)
        for is_inside in _inside(part, cell)
    ]
    what = "searches lie within the bounds"
    orders = {cell["order"] for cell in cells}
    if built := [order for order in ("best", "worst") if order in orders]:
        what += f", and on {'them' if len(built) > 1 else 'one'} in {' and '.join(built)} order"
    parts = [identity("uniform trees", inside, what)]
    if (rows["game_order"] == "random").any():
        parts.append(
            _expectation([sample for sample in samples if _is_fair_sample(sample, cut_short)])
        )
    table = pd.DataFrame(cells)
    return Claim(
        id="pruning_bounds",
        gist=f"all {len(inside):,} searches lie between the theory's best and worst case"
        if parts[0].verdict == HOLDS
        else "",
        statement="The order of moves decides how much alpha-beta prunes.",
        prediction="b^(⌈d/2⌉) + b^(⌊d/2⌋) − 1 ≤ leaves ≤ b^d",
        rule=(
            "Holds if every search is within the bounds, on the lower one in best order and on the "
            "upper one in worst order. In random order, holds if the exact expectation lies in "
            f"every cell's simultaneous (Bonferroni, {CONFIDENCE:.0%}) interval; a cell needs "
            f"{MIN_TREES} trees, none of them cut short."
        ),
        parts=parts,
        table=table,
        charts=[_chart(table)] if cells else [],
        left_out_counts=left_out(rows),
    )


def _leaves(rows: pd.DataFrame) -> CellMeans:
    return Samples(rows).means(rows["leaves"])


def _trees(rows: pd.DataFrame) -> int:
    return int(_leaves(rows).samples[0])


def _cell(rows: pd.DataFrame) -> dict[str, Any]:
    b, d = int(rows["game_branching"].iat[0]), int(rows["depth"].iat[0])
    order, fewest, most = rows["game_order"].iat[0], theory.fewest_leaves(b, d), b**d
    predicted = {"best": fewest, "worst": most}.get(order) or theory.expected_leaves(b, d)
    return {
        "b": b,
        "d": d,
        "order": order,
        "trees": _trees(rows),
        **with_interval("leaves", _leaves(rows).mean()),
        "predicted": float(predicted),
        "fewest": float(fewest),
        "most": float(most),
    }


def _inside(rows: pd.DataFrame, cell: dict[str, Any]) -> pd.Series:
    if cell["order"] == "random":
        return rows["leaves"].between(cell["fewest"], cell["most"])
    return rows["leaves"] == cell["predicted"]


def _is_fair_sample(rows: pd.DataFrame, cut_short: pd.DataFrame) -> bool:
    """Say whether the trees are enough and none was lost.

    The guard stops the costliest, so the others would give too low a mean.
    """
    first = rows.iloc[0]
    lost = (
        (cut_short["game_order"] == "random")
        & (cut_short["game_branching"] == first["game_branching"])
        & cut_short["agent_depth"].fillna(0).isin(rows["agent_depth"].fillna(0))
    )
    return first["game_order"] == "random" and _trees(rows) >= MIN_TREES and not lost.any()


def _expectation(samples: list[pd.DataFrame]) -> Part:
    scope = "random order"
    if not samples:
        return Part(scope, INCONCLUSIVE, f"no cell has {MIN_TREES} trees, none cut short", 0)
    covered = 0
    for rows in samples:
        mean = _leaves(rows).weighted_sum(np.ones(1), 1 - (1 - CONFIDENCE) / len(samples))
        expected = theory.expected_leaves(
            int(rows["game_branching"].iat[0]), int(rows["depth"].iat[0])
        )
        slack = expected * _INTEGRATION_ERROR
        covered += mean.low - slack <= expected <= mean.high + slack
    trees = sum(_trees(rows) for rows in samples)
    measurement = (
        f"the exact expectation is in {covered} of {len(samples)} simultaneous {CONFIDENCE:.0%} "
        f"intervals, from {trees:,} searches"
    )
    return Part(scope, HOLDS if covered == len(samples) else FAILS, measurement, trees)


def _chart(table: pd.DataFrame) -> Chart:
    return Chart(
        "pruning_bounds",
        "Mean leaves scored by alpha-beta, with 95% intervals. The dashed lines are the theory's "
        "for each order of moves.",
        points_of(table, "d", "leaves").assign(
            series=table["order"], panel=[f"b = {b}" for b in table["b"]]
        ),
        theory="theory: b^d at worst; at best about 2b^(d/2)",
        x_title="depth d (plies)",
        y_title="leaves",
        series_title="move order",
        log_y=True,
    )
