"""The words and figures of the claim `evaluator_speed`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.rules import NO_EFFECT
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="An evaluator's cost",
    label="No evaluator is worth a ply",
    statement="An evaluator that costs more than one further ply is not worth it.",
    prediction="at equal time, score < ½ once an evaluator loses a ply",
    rule=(
        "An evaluator of rising cost meets a cheap one at equal time. Its price is the mean "
        "depth that it loses. Its score at a price of one ply is interpolated between the two "
        "matches either side. Holds if the 95% interval of that is below a half against every "
        f"opponent. Fails if against one it is above, or within ±{NO_EFFECT}."
    ),
    clauses={
        "never_a_ply_behind": "no two neighbouring costs lose less and more than one ply",
        "a_ply_behind": "a ply behind, it scores {score:.3f}",
        "never_wins": "it does not win even at its lowest cost",
        "winner_flips": "the winner flips at about {plies:z.1f} plies lost",
        "still_wins": "it still wins at {plies:.1f} plies lost",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    table = table.dropna(subset="plies_lost")
    yield Chart(
        "evaluator_speed",
        "The costly evaluator's score at equal time, with its 95% interval, by the depth that it "
        "loses. The claim is that every line passes below the crossing of the dotted ones.",
        points_of(table, "plies_lost", "score").assign(series=table["scope"]),
        x_title="depth lost to the cheap evaluator (plies)",
        y_title="score",
        references=(0.5,),
        x_reference=1,
        y_range=(-0.03, 1.03),
        ordered_series=True,
    )
