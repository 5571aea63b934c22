"""The words and figures of the claim `tree_size`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.built_in.tree_size import AS_HYPOTHESIS
from analysis.figures.charts import Chart
from analysis.report.claims.texts import PLAIN_MINIMAX, ClaimText

TEXT = ClaimText(
    title="The size of the tree",
    label="Minimax visits every node",
    statement="Minimax visits every node of the tree.",
    prediction="nodes = S(d) = (b^(d+1) − 1)/(b − 1)",
    rule=(
        "Each pass that minimax completes counts: in a search, or the last one for "
        "a move in a game. Holds if every pass visits exactly S(d) nodes. "
        "Fails if any does not."
    ),
    as_hypothesis=AS_HYPOTHESIS,
    study_needs=PLAIN_MINIMAX,
    clauses={
        "full_trees": "1 + b + … + b^d in {equal:,} of {total:,} passes",
    },
)


def charts(table: pd.DataFrame, cut_short: pd.DataFrame) -> Iterator[Chart]:
    measured = table.rename(columns={"d": "x", "nodes": "y"}).astype(float)
    stopped = cut_short.set_axis(["b", "x", "cut_at"], axis=1).drop_duplicates().astype(float)
    points = pd.concat([measured, stopped]).sort_values(["b", "x"])
    yield Chart(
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
