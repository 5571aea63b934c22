"""The words and figures of the claim `rescaling`."""

from collections.abc import Iterator

import pandas as pd

from analysis.figures.charts import Chart
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="An evaluator's scale matters only with dice",
    label="Scale matters only with dice",
    statement=(
        "Rescaling an evaluator without changing its order never changes minimax's move, and "
        "does change it under chance."
    ),
    prediction="no move changes without dice, and some do with dice",
    rule=(
        "Each search of a uniform tree is paired with one that scores the cube of each value. "
        "Fails if one move changes where nothing is averaged. Holds if none does, and at least "
        "one changes where something is."
    ),
    clauses={
        "same_moves": "{equal:,} of {total:,} moves stay the same without dice",
        "changed_moves": "{changed:,} of {total:,} change with dice",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    yield Chart(
        "rescaling",
        "The share of searches whose move changes when each score is cubed. With one outcome there "
        "is no chance.",
        pd.DataFrame({"x": table["outcomes"], "y": table["share"], "series": ""}),
        x_title="outcomes of a roll",
        y_title="moves changed",
    )
