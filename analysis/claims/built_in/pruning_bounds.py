"""Alpha-beta's leaves lie between about 2 b^(d/2) and b^d, by the order of moves."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.claims import theory
from analysis.claims.outcomes import Check, Outcome, identity, studies_in
from analysis.claims.rules import FAILS, HOLDS, INCONCLUSIVE
from analysis.claims.selections import in_one_pass, on_regular_trees
from analysis.facts import fact
from analysis.runs.compact import only
from analysis.runs.factors import groups
from analysis.runs.loading import Run
from analysis.stats.cell_means import CellMeans
from analysis.stats.samples import Samples, is_void
from analysis.tables.summaries import completed, left_out, with_interval

CONFIDENCE = 0.99
#: Leaf counts are skewed and discrete, so Student's interval needs this many trees.
MIN_TREES = 30
_INTEGRATION_ERROR = 1e-5


class _TreeSample(NamedTuple):
    """The completed searches of one branching factor, order and depth."""

    b: int
    order: str
    d: int
    rows: pd.DataFrame
    leaves: CellMeans

    @property
    def trees(self) -> int:
        return int(self.leaves.samples[0])

    @property
    def bounds(self) -> tuple[int, int]:
        return theory.fewest_leaves(self.b, self.d), self.b**self.d

    @property
    def predicted(self) -> float:
        if self.order == "random":
            return theory.expected_leaves(self.b, self.d)
        fewest, most = self.bounds
        return fewest if self.order == "best" else most


def check(run: Run) -> Outcome | None:
    rows = on_regular_trees(run, in_one_pass(run, run.traits.plain_pruning))
    if "game_order" not in rows:  # the formulas are for trees that are built in a known order
        return None
    is_exact = rows["agent_evaluator"].isin(run.traits.evaluators(is_exact=True))
    # Shuffling the root's moves spoils a built order, and leaves a random one random.
    keeps_order = (rows["agent_ties"] == "first") | (rows["game_order"] == "random")
    if (rows := only(rows, rows["game_order"].notna() & is_exact & keeps_order)).empty:
        return None
    samples, factors = [], ["game_branching", "game_order", "depth"]
    for _, same in groups(completed(rows), factors):
        b, order, d = same[factors].iloc[0]
        samples.append(
            _TreeSample(int(b), order, int(d), same, Samples(same).means(same["leaves"]))
        )
    inside = [is_inside for sample in samples for is_inside in _inside(sample)]
    checks = [identity("uniform trees", inside, "within_bounds")]
    if len(shuffled := only(rows, rows["game_order"] == "random")):
        void = shuffled[is_void(shuffled)]
        checks.append(_expectation([sample for sample in samples if _is_fair_sample(sample, void)]))
    return Outcome(checks, pd.DataFrame(map(_row, samples)), left_out(rows), studies_in(rows))


def _row(sample: _TreeSample) -> dict[str, object]:
    return {
        "b": sample.b,
        "d": sample.d,
        "order": sample.order,
        "trees": sample.trees,
        **with_interval("leaves", sample.leaves.mean()),
        "predicted": float(sample.predicted),
        "fewest": float(sample.bounds[0]),
        "most": float(sample.bounds[1]),
    }


def _inside(sample: _TreeSample) -> pd.Series:
    if sample.order == "random":
        fewest, most = sample.bounds
        return sample.rows["leaves"].between(float(fewest), float(most))
    return sample.rows["leaves"] == float(sample.predicted)


def _is_fair_sample(sample: _TreeSample, void: pd.DataFrame) -> bool:
    """Say whether the trees are enough and none was lost.

    The guard stops the costliest, so the others would give too low a mean.
    """
    has_its_depth = void["agent_depth"].fillna(0).isin(sample.rows["agent_depth"].fillna(0))
    is_lost = (void["game_branching"] == sample.b) & has_its_depth
    return sample.order == "random" and sample.trees >= MIN_TREES and not is_lost.any()


def _expectation(samples: list[_TreeSample]) -> Check:
    scope = "random order"
    if not samples:
        return Check(scope, INCONCLUSIVE, 0, [fact("too_few_trees", trees=MIN_TREES)])
    covered = 0
    for sample in samples:
        mean = sample.leaves.weighted_sum(np.ones(1), 1 - (1 - CONFIDENCE) / len(samples))
        slack = sample.predicted * _INTEGRATION_ERROR
        covered += mean.low - slack <= sample.predicted <= mean.high + slack
    trees = sum(sample.trees for sample in samples)
    found = fact("expectation", covered=int(covered), cells=len(samples), confidence=CONFIDENCE)
    return Check(scope, HOLDS if covered == len(samples) else FAILS, trees, [found])
