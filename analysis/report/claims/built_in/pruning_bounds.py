"""The words and figures of the claim `pruning_bounds`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.built_in.pruning_bounds import CONFIDENCE, MIN_TREES
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="How much pruning saves",
    label="Pruning meets its bounds",
    statement="The order of moves decides how much alpha-beta prunes.",
    prediction="b^(⌈d/2⌉) + b^(⌊d/2⌋) − 1 ≤ leaves ≤ b^d",
    rule=(
        "Holds if every search is within the bounds, on the lower one in best order and on "
        "the upper one in worst order. In random order, holds if the exact expectation lies "
        f"in every cell's simultaneous (Bonferroni, {CONFIDENCE:.0%}) "
        f"interval; a cell needs {MIN_TREES} trees, none of them cut short."
    ),
    clauses={
        "within_bounds": "{equal:,} of {total:,} searches lie within them",
        "too_few_trees": "no cell has {trees} trees, none cut short",
        "expectation": (
            "the exact expectation is in {covered} of {cells} simultaneous "
            "{confidence:.0%} intervals"
        ),
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    table = table.assign(series=table["order"], panel=[f"b = {b}" for b in table["b"]])
    yield Chart(
        "pruning_bounds",
        "Mean leaves scored by alpha-beta, with 95% intervals. The dashed lines are the theory's "
        "for each order of moves.",
        points_of(table, "d", "leaves"),
        theory="theory: b^d at worst; at best about 2b^(d/2)",
        x_title="depth d (plies)",
        y_title="leaves",
        series_title="move order",
        log_y=True,
    )
