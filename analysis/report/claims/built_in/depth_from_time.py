"""The words and figures of the claim `depth_from_time`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.built_in.depth_from_time import LONG_MS
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="Depth from time",
    label="Rate and time give the depth",
    statement="A search's node rate and its time limit say how deep it gets.",
    prediction="d < log(rate × T) / log b",
    rule=(
        "Each b has its rate from separate fixed-depth searches. The predicted depth is the "
        "greatest d for which S(1) + … + S(d) ≤ rate × T. Holds if in every cell the median "
        "depth completed is within one ply of that, and fails otherwise. Limits under "
        f"{LONG_MS:g} ms are judged apart, since the theory has no term for "
        "the microseconds that each depth takes to start."
    ),
    clauses={
        "depths_predicted": "of {cells:#cell}, {within} are within a ply, and {exact} exact",
        "worst_depth": (
            "at worst, depth {median_depth:g} for {predicted:g} predicted, at b = {b} and "
            "{time_ms:g} ms"
        ),
        "node_rates": (
            "Minimax ran at {millions:..,.0f} million nodes a second, beside the textbook's "
            "{textbook:,.0f} million"
        ),
        "gain_by_pruning": (
            "In {time_ms:g} ms at b = {b}, alpha-beta completes depth {depth:.1f}: {gain:+.1f} on "
            "minimax's bound"
        ),
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    table = table.assign(series=table["algorithm"], panel=[f"b = {b}" for b in table["b"]])
    textbook = table.drop_duplicates(["b", "time_ms"])
    textbook = textbook[["panel"]].assign(
        x=textbook["time_ms"], predicted=textbook["textbook_bound"], series="bound at 10⁹ nodes/s"
    )
    yield Chart(
        "depth_from_time",
        "The mean depth completed, with its 95% interval. Minimax's dashed line is the depth "
        "predicted from its measured rate.",
        pd.concat([points_of(table, "time_ms", "depth"), textbook]),
        theory="theory: the deepest d whose passes fit in rate × T nodes",
        x_title="time limit T (ms)",
        y_title="depth (plies)",
        series_title="algorithm",
        log_x=True,
        y_range=(-1, max(table["depth"].max(), table["textbook_bound"].max()) + 2),
    )
