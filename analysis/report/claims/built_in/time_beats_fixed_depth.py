"""The words and figures of the claim `time_beats_fixed_depth`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.rules import NO_EFFECT
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="Time against a fixed depth",
    label="Time beats a fixed depth",
    statement=(
        "A time limit beats a depth that is fixed for the whole game, since it searches deeper "
        "when there are fewer moves."
    ),
    prediction="score > ½ at equal cost a game",
    rule=(
        "The agent's limit is varied against one opponent, and each side's cost is measured "
        "over the same games. The score at equal cost is interpolated, in the logarithm of "
        "the cost, between the two matches either side of it. Holds if its 95% interval is "
        f"above a half; fails if it is below, or within ±{NO_EFFECT}. A node limit is judged "
        "in nodes. A game clock, which varies with the stage of the game, is judged against "
        "the same time for every move."
    ),
    clauses={
        "never_equal_cost": "the agent costs {ratios:...3g} times its opponent, and never the same",
        "at_equal_cost": "at equal cost, score {score:.3f}, Elo {elo:+.0f}",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    table = table.assign(series=table["scope"], panel=table["contest"]).dropna(subset="cost_ratio")
    yield Chart(
        "time_beats_fixed_depth",
        "The agent's score, with its 95% interval, by what it cost. The claim is that each line "
        "passes above the crossing of the dotted ones.",
        points_of(table, "cost_ratio", "score"),
        x_title="measured cost a game, over the opponent's",
        y_title="score",
        log_x=True,
        references=(0.5,),
        x_reference=1,
    )
