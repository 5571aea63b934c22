"""Most of a tree's nodes are on its last level."""

import math
from typing import NamedTuple

import pandas as pd

from analysis.claims.outcomes import Check, Outcome, not_run, studies_in
from analysis.claims.passes import telling
from analysis.claims.real_trees import RealTree
from analysis.claims.rules import INCONCLUSIVE, above, all_of, near
from analysis.claims.selections import (
    ASYMPTOTIC_SIZE,
    by_board,
    minimax_counts,
    on_regular_trees,
    trees_named,
)
from analysis.facts import fact
from analysis.row_types import Row
from analysis.runs.compact import only
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.stats.samples import is_void, mean_of, start_numbers
from analysis.tables.summaries import completed, left_out, with_interval

TOLERANCE = 0.01
AS_HYPOTHESIS: Row = {
    "measure": "leaves",
    "equals": "nodes * (game.branching - 1) / game.branching",
    "tolerance": TOLERANCE,
}


def check(run: Run) -> Outcome | None:
    if (rows := minimax_counts(run)).empty:
        return None
    trees, on_trees = on_regular_trees(run, rows), []
    checks = [not_run("uniform trees", "minimax on game=uniform")]
    if len(trees) and (is_branching := trees["game_branching"] > 1).any():
        for _, same in completed(only(trees, is_branching)).groupby("game_branching"):
            deepest = same[same["depth"] == same["depth"].max()]
            on_trees.append(_share(trees_named(trees), same["game_branching"].iloc[0], deepest))
        checks = [_trees_check(trees_named(trees), on_trees)]
    on_boards = []
    for scope, searches in by_board(run, rows):
        if tree := RealTree.of(run, searches):
            trials = tree.nodes.trials
            deepest = trials[trials["cell"] == tree.nodes.cells.index[-1]]
            on_boards.append(_share(scope, tree.legal_moves, deepest))
    if not (checks[0].has_run or on_boards):
        return None
    table = pd.DataFrame(found.row for found in on_trees + on_boards)
    plotted = {"trees": table.iloc[: len(on_trees)], "boards": table.iloc[len(on_trees) :]}
    checks += map(_board_check, on_boards)
    return Outcome(checks, table, left_out(rows), studies_in(trees), plotted=plotted)


class _Share(NamedTuple):
    """The last level's share of the nodes in one game's deepest searches."""

    scope: str
    b: float
    d: int
    searches: int
    share: Interval

    @property
    def predicted(self) -> float:
        return (self.b - 1) / self.b

    @property
    def row(self) -> dict[str, object]:
        return {**self._asdict(), **with_interval("share", self.share), "predicted": self.predicted}


def _share(scope: str, b: float, rows: pd.DataFrame) -> _Share:
    columns = is_void(rows), rows["nodes_by_ply"], rows["nodes"]
    shares = [
        None if void else by_ply[-1] / nodes for void, by_ply, nodes in zip(*columns, strict=True)
    ]
    # One position's count is exact, and is no sample of anything.
    share = mean_of(rows, shares, is_exact=True)
    positions = start_numbers(completed(rows)).nunique()
    return _Share(scope, float(b), int(rows["depth"].max()), positions, share)


def _trees_check(scope: str, trees: list[_Share]) -> Check:
    if not (deep := [tree for tree in trees if tree.b ** (tree.d + 1) >= ASYMPTOTIC_SIZE]):
        return Check(scope, INCONCLUSIVE, 0, [fact("no_deep_tree")])
    verdict = all_of(
        near(tree.share._replace(samples=math.inf), tree.predicted, TOLERANCE) for tree in deep
    )
    table = pd.DataFrame(tree.row for tree in trees)
    shown = telling(table, table["share"] / table["predicted"] - 1)
    facts = [fact("last_shares", shares=list(shown["share"]), b=list(shown["b"]))]
    if shallow := [tree.b for tree in trees if tree not in deep]:
        facts.append(fact("too_shallow", shallow=shallow))
    return Check(scope, verdict, sum(tree.searches for tree in deep), facts)


def _board_check(board: _Share) -> Check:
    has_spread = board.share.low < board.share.high
    share = board.share._replace(samples=board.searches if has_spread else math.inf)
    found = fact("last_share", share=share, depth=board.d, positions=board.searches)
    return Check(board.scope, above(share, 0.5, 0), board.searches, [found])
