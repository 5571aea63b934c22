"""The words and figures of the claim `deepening_with_pruning`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.rules import NO_SAVING
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="Deepening with pruning",
    label="Deepening can save nodes",
    statement=("With move ordering, deepening can cost less than one search to its last depth."),
    prediction="nodes of depths 1 to d < nodes of depth d alone",
    rule=(
        "Each position is searched with and without deepening, under the same ordering and "
        "table, and is left out if either search ends in a proof. A ratio is the geometric "
        "mean over positions. Holds if, at the greatest depth, some series' simultaneous "
        "(Bonferroni, 95%) interval is below 1. It fails for a game if every one there is "
        f"above 1, or within {NO_SAVING:.0%} of it; the claim itself, which says only that "
        "deepening can pay, is then inconclusive."
    ),
    clauses={
        "deepening_pays": (
            "it is cheaper in {cheaper} of {compared} series; the lowest ratio is {ratio:.2f}, "
            "over {positions:#position} at depth {depth} of {series}"
        ),
        "may_pay": "it may pay at greater depths, or in other games",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    yield Chart(
        "deepening_with_pruning",
        "Nodes with deepening over nodes without, with 95% intervals. Below the dotted line "
        "deepening is the cheaper.",
        points_of(table, "d", "ratio").assign(panel=table["game"]),
        x_title="last depth d (plies)",
        y_title="deepening / one search",
        references=(1,),
    )
