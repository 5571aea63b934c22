"""Alpha-beta's leaves lie between about 2 b^(d/2) and b^d, by the order of moves."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.claims import theory
from analysis.claims.outcomes import Check, Outcome, identity, studies_in
from analysis.claims.rules import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
)
from analysis.claims.selections import depth_limited, on_games
from analysis.facts import fact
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
    "study",
    "trial",
    "tree_seed",
    "start_key",
    "position",
    "depth",
    "leaves",
    "stop",
]


class _Sample(NamedTuple):
    """The searches of one branching factor, order and depth."""

    rows: pd.DataFrame
    leaves: CellMeans

    @property
    def trees(self) -> int:
        return int(self.leaves.samples[0])


def check(run: Run) -> Outcome | None:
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
        _Sample(part, Samples(part).means(part["leaves"]))
        for _, part in groups(completed(rows), ["game_branching", "game_order", "depth"])
    ]
    cells = [_cell(sample) for sample in samples]
    inside = [
        is_inside
        for sample, cell in zip(samples, cells, strict=True)
        for is_inside in _inside(sample.rows, cell)
    ]
    checks = [identity("uniform trees", inside, "within_bounds")]
    if (rows["game_order"] == "random").any():
        checks.append(
            _expectation([sample for sample in samples if _is_fair_sample(sample, cut_short)])
        )
    table = pd.DataFrame(cells)
    return Outcome(
        id="pruning_bounds",
        checks=checks,
        table=table,
        left_out_counts=left_out(rows),
        studies=studies_in(rows),
    )


def _cell(sample: _Sample) -> dict[str, Any]:
    rows = sample.rows
    b, d = int(rows["game_branching"].iat[0]), int(rows["depth"].iat[0])
    order, fewest, most = rows["game_order"].iat[0], theory.fewest_leaves(b, d), b**d
    predicted = {"best": fewest, "worst": most}.get(order) or theory.expected_leaves(b, d)
    return {
        "b": b,
        "d": d,
        "order": order,
        "trees": sample.trees,
        **with_interval("leaves", sample.leaves.mean()),
        "predicted": float(predicted),
        "fewest": float(fewest),
        "most": float(most),
    }


def _inside(rows: pd.DataFrame, cell: dict[str, Any]) -> pd.Series:
    if cell["order"] == "random":
        return rows["leaves"].between(cell["fewest"], cell["most"])
    return rows["leaves"] == cell["predicted"]


def _is_fair_sample(sample: _Sample, cut_short: pd.DataFrame) -> bool:
    """Say whether the trees are enough and none was lost.

    The guard stops the costliest, so the others would give too low a mean.
    """
    rows = sample.rows
    if rows["game_order"].iat[0] != "random" or sample.trees < MIN_TREES:
        return False
    lost = (
        (cut_short["game_order"] == "random")
        & (cut_short["game_branching"] == rows["game_branching"].iat[0])
        & cut_short["agent_depth"].fillna(0).isin(rows["agent_depth"].fillna(0))
    )
    return not lost.any()


def _expectation(samples: list[_Sample]) -> Check:
    scope = "random order"
    if not samples:
        return Check(scope, INCONCLUSIVE, 0, [fact("too_few_trees", trees=MIN_TREES)])
    covered = 0
    for rows, leaves in samples:
        mean = leaves.weighted_sum(np.ones(1), 1 - (1 - CONFIDENCE) / len(samples))
        expected = theory.expected_leaves(
            int(rows["game_branching"].iat[0]), int(rows["depth"].iat[0])
        )
        slack = expected * _INTEGRATION_ERROR
        covered += mean.low - slack <= expected <= mean.high + slack
    trees = sum(sample.trees for sample in samples)
    found = fact("expectation", covered=int(covered), cells=len(samples), confidence=CONFIDENCE)
    return Check(scope, HOLDS if covered == len(samples) else FAILS, trees, [found])
