"""Most of a tree's nodes are on its last level."""

from typing import Any

import pandas as pd

from analysis.claims.as_hypotheses import hypothesis_of
from analysis.claims.cost.passes import telling
from analysis.claims.cost.real_trees import RealTree
from analysis.claims.outcomes import Check, Outcome, not_run, studies_in
from analysis.claims.rules import (
    INCONCLUSIVE,
    above,
    all_of,
    near,
)
from analysis.claims.selections import (
    by_board,
    is_asymptotic,
    minimax_counts,
    on_games,
    trees_named,
)
from analysis.facts import fact
from analysis.runs.loading import Run
from analysis.stats.samples import is_void, mean_of, start_numbers
from analysis.tables.summaries import completed, interval_of, left_out, with_interval

_HYPOTHESIS = hypothesis_of("last_level")
TOLERANCE = _HYPOTHESIS.tolerance or 0


def check(run: Run) -> Outcome | None:
    rows = minimax_counts(run)
    if rows.empty:
        return None
    checks, cells = [], []
    trees = on_games(rows, *run.traits.regular_trees)
    if has_trees := len(trees) and (trees["game_branching"] > 1).any():
        cells = _tree_cells(trees_named(trees), completed(trees))
        checks.append(_trees_check(trees_named(trees), cells))
    on_trees = len(cells)
    for scope, searches in by_board(run, rows):
        if tree := RealTree.of(run, searches):
            trials = tree.nodes.trials
            deepest = trials[trials["cell"] == tree.nodes.cells.index[-1]]
            cells.append(cell := _cell(scope, tree.legal_moves, deepest))
            checks.append(_board_check(cell))
    if not checks:
        return None
    if not has_trees:
        checks.insert(0, not_run("uniform trees", "minimax on game=uniform"))
    table = pd.DataFrame(cells)
    return Outcome(
        id="last_level",
        checks=checks,
        table=table,
        left_out_counts=left_out(rows),
        studies=studies_in(trees),
        plotted={"trees": table.iloc[:on_trees], "boards": table.iloc[on_trees:]} if cells else {},
    )


def _cell(scope: str, b: float, rows: pd.DataFrame) -> dict[str, Any]:
    columns = is_void(rows), rows["nodes_by_ply"], rows["nodes"]
    shares = [
        None if void else by_ply[-1] / nodes for void, by_ply, nodes in zip(*columns, strict=True)
    ]
    # One position's count is exact, and is no sample of anything.
    share = mean_of(rows, shares, is_exact=True)
    assert _HYPOTHESIS.formula
    return {
        "scope": scope,
        "b": float(b),
        "d": int(rows["depth"].max()),
        "searches": start_numbers(completed(rows)).nunique(),
        **with_interval("share", share),
        "predicted": float(_HYPOTHESIS.formula.value({"nodes": 1, "game_branching": b}) or 0),
    }


def _tree_cells(scope: str, rows: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        _cell(scope, b, same[same["depth"] == same["depth"].max()])
        for b, same in rows.groupby("game_branching")
        if b > 1
    ]


def _trees_check(scope: str, cells: list[dict[str, Any]]) -> Check:
    if not (deep := [cell for cell in cells if is_asymptotic(cell["b"], cell["d"])]):
        return Check(scope, INCONCLUSIVE, 0, [fact("no_deep_tree")])
    verdict = all_of(
        near(interval_of(cell, ("share")), cell[("predicted")], TOLERANCE) for cell in deep
    )
    table = pd.DataFrame(cells)
    shown = telling(table, table["share"] / table["predicted"] - 1)
    found = fact("last_shares", shares=list(shown["share"]), b=list(shown["b"]))
    shallow = [cell["b"] for cell in cells if cell not in deep]
    facts = [found, *[fact("too_shallow", shallow=shallow)] * bool(shallow)]
    return Check(scope, verdict, sum(cell["searches"] for cell in deep), facts)


def _board_check(cell: dict[str, Any]) -> Check:
    share, positions = interval_of(cell, "share"), cell["searches"]
    share = share._replace(samples=positions) if share.low < share.high else share
    found = fact("last_share", share=share, depth=cell["d"], positions=positions)
    return Check(cell["scope"], above(share, 0.5, 0), positions, [found])
