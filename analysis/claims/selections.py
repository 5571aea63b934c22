"""The searches that the cost claims are about."""

import pandas as pd

from analysis.factors import has_budget
from analysis.loading import Run

#: Games in which every node above the last ply has `game_branching` children.
REGULAR_TREES = ("uniform", "incremental", "pgame")
#: From b^(d+1) = 1,000 on, S(d) is within 0.1% of its leading term.
ASYMPTOTIC_SIZE = 1000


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
    return without_copies(rows[chosen.astype(bool)])


def without_copies(rows: pd.DataFrame) -> pd.DataFrame:
    """Two studies may hold the same trial, which is one sample."""
    settings = [name for name in rows if name.partition("_")[0] in ("game", "agent", "opponent")]
    start = "position" if "repeat" in rows else "opening"
    cut_short_last = (
        rows.sort_values("stop", key=lambda it: it == "guard") if "stop" in rows else rows
    )
    return cut_short_last.drop_duplicates([*settings, start, "trial_seed"]).sort_index()


def on_games(rows: pd.DataFrame, *games: str) -> pd.DataFrame:
    return rows if rows.empty else rows[rows["game"].isin(games)]


def count_cut_short(rows: pd.DataFrame) -> int:
    return int((rows["stop"] == "guard").sum())


def is_asymptotic(b: int, d: int) -> bool:
    return bool(int(b) ** int(d + 1) >= ASYMPTOTIC_SIZE)
