"""Minimax visits every node of the tree."""

import pandas as pd

from analysis.claims import theory
from analysis.claims.selections import REGULAR_TREES, minimax_counts, on_games
from analysis.claims.verdicts import (
    Claim,
    identity,
)
from analysis.figures.charts import Chart
from analysis.runs.factors import groups
from analysis.runs.loading import Run
from analysis.tables.summaries import completed, left_out


def check(run: Run) -> Claim | None:
    rows = on_games(minimax_counts(run, deepening=False), *REGULAR_TREES)
    if rows.empty:
        return None
    done = completed(rows)
    cells, equal = [], []
    for cell, part in groups(done, ["game_branching", "depth"]):
        b, d = cell.values()
        predicted = theory.tree_size(b, d)
        exact = [int(nodes) == predicted for nodes in part["nodes"]]
        equal += exact
        cells.append((b, d, len(part), part["nodes"].mean(), float(predicted), sum(exact)))
    table = pd.DataFrame(cells, columns=["b", "d", "searches", "nodes", "predicted", "equal"])
    span = f", b = {table['b'].min()} to {table['b'].max()}, d up to {table['d'].max()}"
    return Claim(
        id="tree_size",
        statement="Minimax visits every node of the tree.",
        prediction="nodes = S(d) = (b^(d+1) − 1)/(b − 1)",
        rule="Holds if every completed search visits exactly S(d) nodes. Fails if any does not.",
        parts=[identity("uniform trees", equal, f"searches visit exactly S(d) nodes{span}")],
        table=table,
        charts=[_chart(table, rows[rows["stop"] == "guard"])],
        left_out_counts=left_out(rows),
    )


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
        "Nodes visited by minimax. The dashed lines are S(d).",
        points.assign(series=[f"{b:g}" for b in points["b"]]),
        x_title="depth d (plies)",
        y_title="nodes",
        series_title="branching b",
        log_y=True,
        ordered_series=True,
    )
