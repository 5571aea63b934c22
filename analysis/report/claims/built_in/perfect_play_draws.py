"""The words and figures of the claim `perfect_play_draws`."""

from collections.abc import Iterator

import pandas as pd

from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="Perfect play",
    label="Perfect play draws",
    statement="Two players who search tic-tac-toe to its end always draw.",
    prediction="every game is drawn, and none is lost to a random player",
    rule=(
        "The games start from the empty board. Holds if every game between two players with "
        "no limit is drawn, and fails if one is not. Against a random player, fails if one is "
        "lost."
    ),
    clauses={
        "drawn": "{equal:,} of {total:,} games are drawn, {distinct:,} of them distinct",
        "not_lost": "{equal:,} of {total:,} games are not lost, and {won:.1%} are won",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    predicted = {
        "won": {"perfect against perfect": 0},
        "drawn": {"perfect against perfect": 1},
        "lost": {"perfect against perfect": 0, "perfect against random": 0},
    }
    yield Chart(
        "perfect_play_draws",
        "How the games ended for the player named first, with 95% intervals. Each player moves "
        "first in half of them.",
        pd.concat(
            points_of(table, "players", name).assign(
                series=name, predicted=table["players"].map(expected)
            )
            for name, expected in predicted.items()
        ),
        x_title="players",
        y_title="share of games",
        y_range=(-0.05, 1.05),
    )
