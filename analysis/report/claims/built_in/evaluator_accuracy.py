"""The words and figures of the claim `evaluator_accuracy`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.rules import NO_EFFECT
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="An evaluator's accuracy",
    label="Accurate evaluators win more",
    statement="At equal depth, a more accurate evaluator wins more.",
    prediction="the score rises with the evaluator's accuracy",
    rule=(
        "Accuracy is how often the move that the evaluator likes best keeps the solved "
        "outcome, in all the positions. Each evaluator then meets one opponent at "
        "equal depth, and the scores are fitted against those accuracies, "
        "taken as exact. Holds if the 95% interval of the slope is above zero; fails if "
        f"it is below, or within ±{NO_EFFECT} over all the accuracies. Inconclusive if the "
        "intervals of the best and worst accuracy overlap."
    ),
    clauses={
        "accuracies": "{evaluators} evaluators are {accuracies:...1%} accurate",
        "alike_accuracies": "they cannot be told apart",
        "elo_a_point": "{elo:+.1f} Elo a point of accuracy",
        "score_a_point": "score {score:+.4f} a point of accuracy",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    for number, (_, cells) in enumerate(table.groupby("scope", sort=False), 1):
        cells = cells.iloc[::-1]  # the legend then runs as the points do
        yield Chart(
            f"evaluator_accuracy.{number}",
            "Each evaluator's Elo against one opponent at equal depth, by its accuracy. "
            "Both have 95% intervals.",
            points_of(cells, "accuracy", "elo").assign(
                series=cells["evaluator"],
                panel=cells["scope"],
                x_low=cells["accuracy_low"],
                x_high=cells["accuracy_high"],
            ),
            x_title="accuracy: share of moves at depth 1 that keep the outcome",
            y_title="Elo",
            series_title="evaluator",
            references=(0,),
        )
