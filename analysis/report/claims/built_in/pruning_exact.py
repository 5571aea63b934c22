"""The words and figures of the claim `pruning_exact`."""

from collections.abc import Iterator

import pandas as pd

from analysis.figures.charts import Chart
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="Pruning is exact",
    label="Pruning keeps the value",
    statement="Pruning never changes the value.",
    prediction="alpha-beta's value = minimax's value",
    rule=(
        "Each search by alpha-beta, Star1, Star2, PVS or MTD(f) is paired with a minimax "
        "search of the same position, depth and evaluator. Holds if every pair has the same "
        "value. Fails if any does not. In chess, searches with a table are left out, since it "
        "may miss a draw."
    ),
    clauses={
        "equal_values": "{equal:,} of {total:,} values equal minimax's, on {games:#game}",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    equal = {"y": table["equal"] / table["searches"], "predicted": 1.0, "series": "equal values"}
    nodes = {"y": table["share_of_nodes"], "series": "nodes visited, of minimax's"}
    yield Chart(
        "pruning_exact",
        "The share of paired searches with equal values, and the share of minimax's nodes that "
        "the pruning searches needed for them.",
        pd.concat(pd.DataFrame({"x": table["game"], **series}) for series in (equal, nodes)),
        x_title="game",
        y_title="share",
        y_range=(-0.03, 1.05),
    )
