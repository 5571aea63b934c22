"""The words and figures of the claim `deepening_cost`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims import theory
from analysis.claims.built_in.deepening_cost import (
    AS_HYPOTHESIS,
    MIN_TIMED_NODES,
    NODE_TOLERANCE,
    TIME_TOLERANCE,
)
from analysis.figures.charts import Chart
from analysis.report.claims.texts import DEEPENING_MINIMAX, ClaimText

TEXT = ClaimText(
    title="What iterative deepening costs",
    label="Deepening costs b/(b − 1)",
    statement="Iterative deepening costs the same order as one search to its last depth.",
    prediction="nodes = S(1) + … + S(d), and nodes / S(d) → b/(b − 1)",
    rule=(
        "In nodes, holds if every search has exactly that total, visits ply k (d − k + 1) "
        "times, and at the greatest depth of each b, if that is deep enough, the ratio to "
        f"its last pass is within {NODE_TOLERANCE:.0%} of b/(b − 1). In time, "
        f"the same ratio must be within {TIME_TOLERANCE:.0%}, where the last "
        f"pass has {MIN_TIMED_NODES:,} nodes or more; it fails if its 95% "
        "interval is wholly outside that."
    ),
    as_hypothesis=AS_HYPOTHESIS,
    study_needs=DEEPENING_MINIMAX,
    clauses={
        "deepening_totals": "{equal:,} of {total:,} totals equal the theory's",
        "deepening_ratios": "{ratios:×.2f} its last pass, at b = {b:g}",
        "misplaced_nodes": "in {searches:#search} the nodes on each ply are not the theory's",
        "too_short_to_time": "no search is long enough to time",
        "time_ratio": "at worst, the ratio is {ratio:.2f} against {limit:.2f}, at b = {b}",
    },
)


def charts(table: pd.DataFrame) -> Iterator[Chart]:
    common = table.assign(x=table["d"], predicted=table["limit"], series=table["b"].astype(str))
    in_nodes = common.assign(y=table["node_ratio"], panel="in nodes")
    is_long = [theory.tree_size(b, d) >= MIN_TIMED_NODES for b, d in table[["b", "d"]].to_numpy()]
    timed = common[table["time_ratio"].notna().to_numpy() & is_long]
    names = {"time_ratio": "y", "time_ratio_low": "low", "time_ratio_high": "high"}
    points = pd.concat([in_nodes, timed.rename(columns=names).assign(panel="in time")])
    yield Chart(
        "deepening_cost",
        "The cost of all passes over that of the last, and its limit b/(b − 1). Any bars are "
        "95% intervals.",
        points,
        theory="theory: b/(b − 1)",
        x_title="last depth d (plies)",
        y_title="all passes / last pass",
        series_title="branching b",
        ordered_series=True,
    )
