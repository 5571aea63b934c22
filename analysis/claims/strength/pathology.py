"""Deeper search need not decide better: on Pearl's game it decides worse."""

import pandas as pd

from analysis.claims.requirements import ACCELERATORS, LIMITS, TECHNIQUES, requiring
from analysis.claims.selections import by_sample, judged, limited_by, on_games, settings
from analysis.claims.verdicts import (
    Claim,
    Part,
    not_run,
    rises,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.loading import Run
from analysis.stats.matches import share_interval, trend
from analysis.tables.summaries import with_interval

NO_EFFECT = 0.005


def check(run: Run) -> Claim | None:
    trees = on_games(run.searches, "pgame", "incremental")
    rows, left_out_counts = judged(run, trees, ["depth", *TECHNIQUES])
    if rows.empty:
        return None
    # A search that reaches the end of the game is right by definition.
    rows = rows[limited_by(rows, "agent", "depth") & (rows["stop"] == "depth")]
    children, found = _solved_children(run), []
    for name, same in settings(run, rows, ["agent_depth"]):
        telling, which = _telling(same, children)
        right = 1 - by_sample(telling, "agent_depth", "mistake")
        if len(right) and right.shape[1] > 1:
            found.append((same["game"].iat[0] != "pgame", name, right, which))
    if not found:
        return None
    found.sort(
        key=lambda series: series[0]
    )  # Pearl's game is the one that puts "always" to the test
    parts = [_part(name, right, which) for _, name, right, which in found]
    if all(is_another_game for is_another_game, *_ in found):
        parts.insert(0, not_run("pgame", "judged searches of game=pgame at two depths"))
    table = pd.DataFrame(
        {"scope": name, "d": int(depth), "positions": len(shares)}
        | with_interval("right", share_interval(shares))
        for _, name, right, _ in found
        for depth, shares in right.items()
    )
    return Claim(
        id="pathology",
        statement="Deeper search always decides better.",
        prediction="the share of right decisions rises with each ply",
        rule=(
            "A decision is right if it keeps the solved outcome. Each position gives a "
            "least-squares slope across the depths that stop short of the game's end. Holds if the "
            "95% interval of the mean slope is above zero; fails if it is below zero, or within "
            f"±{NO_EFFECT} over all the depths. In pgame the leaves are independent; in "
            "incremental, neighbours share most of their value."
        ),
        parts=parts,
        left_out_counts=left_out_counts,
        table=table,
        charts=[_chart(table)],
    )


def _solved_children(run: Run) -> pd.DataFrame:
    """For each tree, count the root's moves that were solved, and their distinct outcomes."""
    solved = requiring(run, run.searches, run.traits.solvers, [*LIMITS, *ACCELERATORS])
    solved = solved[(solved["stop"] == "proven") & solved["position"].str.fullmatch("[0-9]+")]
    solved = solved.assign(sign=solved["value"].clip(-1, 1)).groupby("tree_seed")
    return pd.DataFrame(
        {"moves": solved["position"].nunique(), "outcomes": solved["sign"].nunique()}
    )


def _telling(rows: pd.DataFrame, children: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Return the searches that could go wrong, as far as the rows tell."""
    known = children.reindex(rows["tree_seed"]).set_axis(rows.index)
    is_known = (rows["position"] == "") & (known["moves"] == rows["game_branching"].astype(float))
    if is_known.any():
        return rows[is_known & (known["outcomes"] > 1)], "trees whose moves differ"
    return rows[rows["true_outcome"] != "loss"], "positions that are not lost"


def _part(name: str, right: pd.DataFrame, which: str) -> Part:
    slope, _ = trend(right, right.columns.to_numpy(float), len(right))
    first, last = (
        f"{right[depth].mean():.1%} at depth {depth}" for depth in right.columns[[0, -1]]
    )
    measurement = (
        f"right {first} and {last}, {spoken(slope, '+.2%')} a ply, over {len(right):,} {which}"
    )
    plies = right.columns.max() - right.columns.min()
    return Part(name, rises(slope, NO_EFFECT / plies), measurement, len(right))


def _chart(table: pd.DataFrame) -> Chart:
    return Chart(
        "pathology",
        "The share of decisions that keep the solved outcome, with its 95% interval.",
        points_of(table, "d", "right").assign(series=table["scope"]),
        x_title="depth (plies)",
        y_title="right decisions",
    )
