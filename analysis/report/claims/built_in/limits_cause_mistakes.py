"""The words and figures of the claim `limits_cause_mistakes`."""

import math
from collections.abc import Iterator

import pandas as pd

from analysis.claims.rules import NO_EFFECT
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText
from analysis.runs.factors import title

TEXT = ClaimText(
    title="Limits and mistakes",
    label="Limits cause mistakes",
    statement="Under a limit, a player starts to make mistakes.",
    prediction="no mistakes with no limit, and more under a tight one",
    rule=(
        "A mistake is a move that worsens the solved outcome. For each kind of limit, the "
        "tightest and the loosest (or none) are compared on the same positions. Holds if the "
        "95% interval of the extra mistakes is above zero for every kind. Fails if for one it "
        f"is below zero or within ±{NO_EFFECT}, or if a search with no limit makes a mistake."
    ),
    clauses={
        "tightest": "mistakes in {rate:.1%} of positions at {axis:key}={level:label}",
        "too_loose": "the tightest limit is too loose to cost a move",
        "unlimited": "{mistakes:,} in {searches:#search} with no limit",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    for limit, cells in table[table["level"] < math.inf].groupby("limit"):
        yield Chart(
            f"limits_cause_mistakes.{limit}",
            "The share of moves that worsen the solved outcome, with its 95% interval. The dotted "
            "line is perfect play.",
            points_of(cells, "level", "mistake_rate").assign(series=cells["scope"]),
            x_title=title(f"agent_{limit}"),
            y_title="mistakes a move",
            log_x=limit != "depth",
            references=(0,),
        )
