"""The words and figures of the claim `quiescence`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.rules import NO_EFFECT
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="Unsettled positions",
    label="Unsettled moves are riskier",
    statement="A best move that keeps changing with depth calls for deeper search.",
    prediction="mistakes when the last depth changed the move > mistakes when it did not",
    rule=(
        "A position is unsettled if the last depth changed the best move. Searches that end "
        "in a proof are left out. Holds if, in every game, the 95% interval of the extra "
        "mistakes in unsettled positions is above zero; fails if in one it is below, or within "
        f"±{NO_EFFECT}. Each remedy then meets the same agent without it, and is judged in the "
        "same way by its score or by its nodes. Those matches are not at equal cost: the "
        "figure shows what each costs."
    ),
    clauses={
        "one_state": "every position is {state}",
        "riskier": (
            "mistakes in {unsettled:.1%} of unsettled positions and {settled:.1%} of settled "
            "ones, a difference of {extra:+.1%}"
        ),
        "weakest_remedy": (
            "weakest of {matches} ({scope}, {override}): Elo {elo:+.0f} for {cost_ratio:.2f} "
            "times the nodes, over {pairs:#pair}"
        ),
        "idle_remedies": "left out, as it never came into play: {idle}",
    },
)


def charts(
    table: pd.DataFrame, changes: pd.DataFrame, remedies: pd.DataFrame | None = None
) -> Iterator[Chart]:
    yield Chart(
        "quiescence",
        "The share of moves that worsen the solved outcome, with its 95% interval.",
        points_of(table, "scope", "mistake_rate").assign(series=table["state"]),
        x_title="game",
        y_title="mistakes a move",
        references=(0,),
    )
    yield Chart(
        "quiescence.changes",
        "How often each depth changes the best move, with the 95% interval.",
        points_of(changes, "d", "changed").assign(series=changes["scope"]),
        x_title="depth (plies)",
        y_title="share of positions",
        references=(0,),
    )
    if remedies is None:
        return
    points = points_of(remedies, "cost_ratio", "elo")
    yield Chart(
        "quiescence.remedies",
        "What each remedy gains and costs against the same agent without it, with 95% intervals.",
        points.assign(series=remedies["override"], panel=remedies["scope"]),
        x_title="nodes a game, over the opponent's",
        y_title="Elo",
        log_x=True,
        references=(0,),
        x_reference=1,
    )
