"""The words and figures of the claim `pathology`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.built_in.pathology import AS_HYPOTHESIS
from analysis.claims.rules import NO_EFFECT
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="When deeper is worse",
    label="Deeper always decides better",
    statement="Deeper search always decides better.",
    prediction="the mistake rate falls with each ply",
    rule=(
        "A mistake worsens the solved outcome, and its rate is of all the positions. "
        "The rates give a "
        "least-squares slope across the depths that stop short of the game's end. Holds if the "
        "95% interval of the slope is below zero; fails if it is above zero, or within "
        f"±{NO_EFFECT} over all the depths. In pgame the leaves are independent; in "
        "incremental, neighbours share most of their value."
    ),
    as_hypothesis=AS_HYPOTHESIS,
    clauses={
        "mistakes_by_depth": (
            "mistakes in {rates:.1%} of all {samples:#position}, at depths {depths:g}: "
            "{slope:+.2%} a ply"
        ),
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    yield Chart(
        "pathology",
        "The share of all the positions in which a mistake is made, with its 95% interval.",
        points_of(table, "d", "mistake_rate").assign(series=table["scope"]),
        x_title="depth (plies)",
        y_title="mistakes a move",
    )
