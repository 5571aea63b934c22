"""The searches that the cost claims are about."""

import pandas as pd

from analysis.factors import factors_of, has_budget, only
from analysis.loading import Run
from analysis.run_format import COUNTERS

#: Games in which every node above the last ply has `game_branching` children.
REGULAR_TREES = ("uniform", "incremental", "pgame")
#: From b^(d+1) = 1,000 on, S(d) is within 0.1% of its leading term.
ASYMPTOTIC_SIZE = 1000
_NEVER_ASKED = (
    "nodes",
    "time_ms",
    "game_time_ms",
    "table_mb",
    "aspiration",
    "quiescence",
    "settle",
    "extra_depth",
    "overtime",
    "exploration",
)
_MAY_HOLD_COPIES = ("study", "guard_nodes", "judge", "positions", "opening_plies")


def depth_limited(run: Run, algorithm: str, *, deepening: bool) -> pd.DataFrame:
    """This algorithm's searches with no budget, table or extension, completed or cut short."""
    rows = run.searches
    if rows.empty:
        return rows
    chosen = (
        (rows["agent_algorithm"] == algorithm)
        & (rows["agent_deepening"] == deepening)
        & ~has_budget(rows)
        & (rows["agent_table_mb"] == 0)
        & (rows["agent_quiescence"] == 0)
        & (rows["stop"] != "error")
        & ~((rows["depth"] == 0) & (rows["stop"] != "guard"))  # the game was over already
    )
    # No claim asks about a technique that all these searches leave off.
    idle = [f"agent_{it}" for it in _NEVER_ASKED if rows[f"agent_{it}"].nunique(dropna=False) == 1]
    return without_copies(only(rows.drop(columns=[*idle, *COUNTERS]), chosen.astype(bool)))


def without_copies(rows: pd.DataFrame) -> pd.DataFrame:
    """Two studies may hold the same trial, which is one sample."""
    if all(rows[name].nunique(dropna=False) < 2 for name in _MAY_HOLD_COPIES):
        return rows
    start = "position" if "repeat" in rows else "opening"
    same = rows[[*factors_of(rows, "game", "agent", "opponent"), start, "trial_seed"]]
    if "stop" in rows:  # of two copies, keep the one that got past its guard
        same = same.loc[(rows["stop"] == "guard").sort_values(kind="stable").index]
    return only(rows, ~same.duplicated().reindex(rows.index))


def on_games(rows: pd.DataFrame, *games: str) -> pd.DataFrame:
    return rows if rows.empty else only(rows, rows["game"].isin(games))


def count_cut_short(rows: pd.DataFrame) -> int:
    return int((rows["stop"] == "guard").sum())


def is_asymptotic(b: int, d: int) -> bool:
    return bool(int(b) ** int(d + 1) >= ASYMPTOTIC_SIZE)
