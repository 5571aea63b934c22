"""Deeper search need not decide better: on Pearl's game it decides worse."""

import pandas as pd

from analysis.claims.requirements import ACCELERATORS, LIMITS, TECHNIQUES, requiring
from analysis.claims.selections import (
    judged,
    limited_by,
    on_games,
    on_shared_boards,
    settings,
    without_proofs,
)
from analysis.claims.series import NO_EFFECT, series_of
from analysis.claims.verdicts import (
    Claim,
    Part,
    not_run,
    rises,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.compact import only
from analysis.runs.factors import factors_of
from analysis.runs.loading import Run
from analysis.stats.intervals import slope_weights
from analysis.tables.measures import Measured
from analysis.tables.summaries import with_interval

#: There may be a million searches, so only these columns are copied with the factors.
_COLUMNS = (
    *("study", "trial", "trial_seed", "tree_seed", "start_key", "repeat", "position"),
    *("stop", "move", "mistake", "true_outcome"),
)


def check(run: Run) -> Claim | None:
    if run.searches.empty:
        return None
    searches = run.searches[list(dict.fromkeys([*factors_of(run.searches), *_COLUMNS]))]
    trees = on_games(searches, "pgame", "incremental")
    rows, left_out_counts = judged(run, trees, ["depth", *TECHNIQUES])
    if rows.empty:
        return None
    # A search that reaches the end of the game is right by definition.
    rows = without_proofs(only(rows, limited_by(rows, "agent", "depth")))
    children, found = _solved_children(run), []
    for name, same in settings(run, rows, ["agent_depth"]):
        telling, which = _telling(same, children)
        telling = on_shared_boards(telling, ["agent_depth"])
        if mistakes := series_of(run, telling, "mistake", "agent_depth"):
            found.append((same["game"].iat[0] != "pgame", name, mistakes, which))
    if not found:
        return None
    # Pearl's game is the one that puts "always" to the test.
    found.sort(key=lambda series: series[0])
    parts = [_part(name, mistakes, which) for _, name, mistakes, which in found]
    if all(is_another_game for is_another_game, *_ in found):
        parts.insert(0, not_run("pgame", "judged searches of game=pgame at two depths"))
    table = pd.concat(
        pd.DataFrame(
            {"scope": name, "d": mistakes.cells["agent_depth"], "positions": mistakes.raw.samples}
            | with_interval("right", mistakes.raw.each.negated().shifted(1))
        )
        for _, name, mistakes, _ in found
    ).reset_index(drop=True)
    return Claim(
        id="pathology",
        statement="Deeper search always decides better.",
        prediction="the share of right decisions rises with each ply",
        rule=(
            "A decision is right if it keeps the solved outcome. The shares give a "
            "least-squares slope across the depths that stop short of the game's end. Holds if the "
            "95% interval of the slope is above zero; fails if it is below zero, or within "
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
    solved = solved[["tree_seed", "position", "stop", "value"]]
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
        return only(rows, is_known & (known["outcomes"] > 1)), "trees whose moves differ"
    return only(rows, ~rows["true_outcome"].isin(["loss"])), "positions that are not lost"


def _part(name: str, mistakes: Measured, which: str) -> Part:
    depths, positions = (
        mistakes.cells["agent_depth"].to_numpy(float),
        int(mistakes.raw.samples.min()),
    )
    slope = mistakes.raw.weighted_sum(-slope_weights(depths))
    first, last = (f"{1 - mistakes.raw.means[end]:.1%} at depth {depths[end]:g}" for end in (0, -1))
    measurement = (
        f"right {first} and {last}, {spoken(slope, '+.2%')} a ply, over {positions:,} {which}"
    )
    return Part(name, rises(slope, NO_EFFECT / (depths[-1] - depths[0])), measurement, positions)


def _chart(table: pd.DataFrame) -> Chart:
    return Chart(
        "pathology",
        "The share of decisions that keep the solved outcome, with its 95% interval.",
        points_of(table, "d", "right").assign(series=table["scope"]),
        x_title="depth (plies)",
        y_title="right decisions",
    )
