"""Minimax visits every node of the tree."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis.claims import theory
from analysis.claims.equalities import with_prediction
from analysis.claims.selections import minimax_counts, on_games
from analysis.claims.verdicts import (
    Claim,
    identity,
)
from analysis.figures.charts import Chart
from analysis.runs.factors import groups
from analysis.runs.loading import Run
from analysis.tables.summaries import completed, left_out
from analysis.wording import plural

_SHAPE = ["game_branching", "depth"]


def check(run: Run) -> Claim | None:
    rows = on_games(minimax_counts(run, deepening=False), *run.traits.regular_trees)
    if rows.empty:
        return None
    done = with_prediction(completed(rows), "nodes", _SHAPE, _tree_size)
    cells = [
        (
            *cell.values(),
            len(own),
            own["nodes"].mean(),
            own["predicted"].iat[0],
            own["is_equal"].sum(),
        )
        for cell, own in groups(done, _SHAPE)
    ]
    table = pd.DataFrame(cells, columns=["b", "d", "searches", "nodes", "predicted", "equal"])
    span = f"b = {table['b'].min()} to {table['b'].max()}, d up to {table['d'].max()}"
    exact = identity(
        "uniform trees", done["is_equal"], f"searches visit exactly 1 + b + … + b^d nodes, {span}"
    )
    return Claim(
        id="tree_size",
        statement="Minimax visits every node of the tree.",
        prediction="nodes = S(d) = (b^(d+1) − 1)/(b − 1)",
        rule="Holds if every completed search visits exactly S(d) nodes. Fails if any does not.",
        parts=[exact],
        table=table,
        charts=[_chart(table, rows[rows["stop"] == "guard"])],
        left_out_counts=left_out(rows),
        summary=(
            "Minimax costs b^d: on a tree with b moves a turn, searched d plies deep, it visited "
            f"exactly 1 + b + … + b^d nodes, in {plural(len(done), 'search')}."
        ),
    )


def _tree_size(cell: Mapping[str, Any]) -> int:
    return theory.tree_size(cell["game_branching"], cell["depth"])


def _chart(table: pd.DataFrame, cut_short: pd.DataFrame) -> Chart:
    stopped = cut_short.dropna(subset="agent_depth")[["game_branching", "agent_depth", "nodes"]]
    points = pd.concat(
        [
            table.rename(columns={"d": "x", "nodes": "y"}).astype(float),
            stopped.set_axis(["b", "x", "cut_at"], axis=1).drop_duplicates().astype(float),
        ]
    ).sort_values(["b", "x"])
    return Chart(
        "tree_size",
        "Nodes visited by minimax, on a logarithmic scale, where b^d is a straight line. The "
        "dashed lines are the theory's, S(d) = 1 + b + … + b^d.",
        points.assign(series=[f"{b:g}" for b in points["b"]]),
        theory="theory: 1 + b + … + b^d",
        x_title="depth d (plies)",
        y_title="nodes",
        series_title="branching b",
        log_y=True,
        ordered_series=True,
    )
