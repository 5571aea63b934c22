"""Most of a tree's nodes are on its last level."""

from typing import Any

import pandas as pd

from analysis.claims.cost.real_trees import RealTree
from analysis.claims.selections import (
    ASYMPTOTIC_SIZE,
    by_board,
    is_asymptotic,
    minimax_counts,
    on_games,
)
from analysis.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    Claim,
    Part,
    above,
    all_of,
    not_run,
    spoken,
    within,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.loading import Run
from analysis.stats.samples import is_void, mean_of, start_numbers
from analysis.tables.summaries import completed, interval_of, left_out, with_interval
from analysis.wording import plural

TOLERANCE = 0.01
_TREES = "uniform trees"


def check(run: Run) -> Claim | None:
    rows = minimax_counts(run, deepening=False)
    if rows.empty:
        return None
    parts, cells = [], []
    trees = on_games(rows, *run.traits.regular_trees)
    if len(trees) and (trees["game_branching"] > 1).any():
        cells = _tree_cells(completed(trees))
        parts.append(_trees_part(cells))
    for scope, searches in by_board(run, rows):
        if tree := RealTree.of(run, searches):
            trials = tree.nodes.trials
            deepest = trials[trials["cell"] == tree.nodes.cells.index[-1]]
            cells.append(cell := _cell(scope, tree.legal_moves, deepest))
            parts.append(_board_part(cell))
    if not parts:
        return None
    if parts[0].scope != _TREES:
        parts.insert(0, not_run(_TREES, "minimax on game=uniform"))
    table = pd.DataFrame(cells)
    return Claim(
        id="last_level",
        statement="Most of the nodes that minimax visits are on the last level.",
        prediction="share on the last level → (b − 1)/b on uniform trees, and over ½ on real games",
        rule=(
            f"On uniform trees of about {ASYMPTOTIC_SIZE:,} nodes or more, holds if at the "
            f"greatest depth of each b the share is within {TOLERANCE:.0%} of (b − 1)/b, which is "
            "only a half at b = 2. That formula needs every line to go on, so a real game tests "
            "the word most: it holds if the share at the greatest depth is over a half, and fails "
            "if it is under."
        ),
        parts=parts,
        table=table,
        charts=_charts(table) if cells else [],
        left_out_counts=left_out(rows),
    )


def _cell(scope: str, b: float, rows: pd.DataFrame) -> dict[str, Any]:
    columns = is_void(rows), rows["nodes_by_ply"], rows["nodes"]
    shares = [
        None if void else by_ply[-1] / nodes for void, by_ply, nodes in zip(*columns, strict=True)
    ]
    # One position's count is exact, and is no sample of anything.
    share = mean_of(rows, shares, is_exact=True)
    return {
        "scope": scope,
        "b": float(b),
        "d": int(rows["depth"].max()),
        "searches": start_numbers(completed(rows)).nunique(),
        **with_interval("share", share),
        "predicted": (b - 1) / b,
    }


def _tree_cells(rows: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        _cell(_TREES, b, same[same["depth"] == same["depth"].max()])
        for b, same in rows.groupby("game_branching")
        if b > 1 and is_asymptotic(b, same["depth"].max())
    ]


def _trees_part(cells: list[dict[str, Any]]) -> Part:
    if not cells:
        return Part(_TREES, INCONCLUSIVE, "no tree is deep enough for the limit", 0)
    ends = dict.fromkeys(
        f"{cell['share']:.1%} at b = {cell['b']:g}" for cell in (cells[0], cells[-1])
    )
    worst = max(abs(cell["share"] / cell["predicted"] - 1) for cell in cells)
    return Part(
        _TREES,
        all_of(
            within(interval_of(cell, "share").over(cell["predicted"]), TOLERANCE) for cell in cells
        ),
        f"the share is {' and '.join(ends)}, which is (b − 1)/b to within {max(worst, 1e-5):.3%}",
        sum(cell["searches"] for cell in cells),
    )


def _board_part(cell: dict[str, Any]) -> Part:
    share = interval_of(cell, "share")
    verdict = above(share, 0.5, 0)
    comparison = {HOLDS: "more than half", FAILS: "less than half"}.get(verdict, "about half")
    measurement = (
        f"{spoken(share, '.1%')} of the nodes, {comparison}, are at depth {cell['d']}, over "
        f"{plural(cell['searches'], 'position')}"
    )
    return Part(cell["scope"], verdict, measurement, cell["searches"])


def _charts(table: pd.DataFrame) -> list[Chart]:
    trees, boards = table[table["scope"] == _TREES], table[table["scope"] != _TREES]
    style: dict[str, Any] = {
        "y_title": "share of nodes on the last level",
        "references": (0.5,),
        "y_range": (0, 1.03),
    }
    return [
        Chart(
            "last_level",
            "The share of nodes on the last level of a uniform tree. The dashed line is "
            "(b − 1)/b, and the dotted one a half.",
            points_of(trees, "b", "share"),
            theory="theory: (b − 1)/b",
            x_title="branching factor b",
            log_x=True,
            **style,
        ),
        Chart(
            "last_level.games" if len(trees) else "last_level",
            "The share of nodes on the last level of a real game, with its 95% interval. The "
            "dotted line is a half.",
            points_of(boards.drop(columns="predicted"), "scope", "share"),
            x_title="game",
            **style,
        ),
    ]
