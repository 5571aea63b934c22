"""The words and figures of the claim `move_ordering`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.rules import NO_SAVING
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="Move ordering",
    label="Ordering saves nodes",
    statement="Trying the likeliest moves first makes pruning cheaper.",
    prediction="nodes with ordering < nodes without",
    rule=(
        "Every rung searches the same positions, to the greatest depth run. A ratio is the "
        "geometric mean of a rung's nodes over plain alpha-beta's. Holds if its 95% interval "
        "is below 1 for every rung that adds ordering alone; fails if for one it is above 1, "
        f"or within {NO_SAVING:.0%} of it. A rung that cannot act is named and left out, and "
        "any with a table or another algorithm is only shown. Minimax prunes nothing, so its "
        "counts must be equal in any order."
    ),
    clauses={
        "ordered_nodes": (
            "the weakest ordering leaves {weakest:.3f} of the nodes, and the best combination "
            "{best:.3f}, over {positions:#position} at depth {depth}"
        ),
        "orderings": "the weakest leaves {ratios:..×.2f}, clear in {clear} of {series} series",
        "idle_orderings": "left out, as unable to act here: {idle}",
        "same_in_any_order": "{equal:,} of {total:,} positions take the same nodes in any order",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    table = table.assign(series=table["scope"] + ", depth " + table["d"].astype(str))
    yield Chart(
        "move_ordering",
        "Nodes as a share of plain alpha-beta's on the same positions, with 95% intervals. A "
        "rung marked + keeps all that the one before it has.",
        points_of(table, "rung", "ratio"),
        x_title="rung",
        y_title="nodes / plain alpha-beta's",
        log_y=True,
        references=(1,),
    )
    yield Chart(
        "move_ordering.cutoffs",
        "The share of cut-offs that the first move made, with its 95% interval. In a perfect "
        "order, on the dotted line, all would.",
        points_of(table, "rung", "first_move_cutoffs"),
        x_title="rung",
        y_title="cut-offs on the first move",
        references=(1,),
    )
