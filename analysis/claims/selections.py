"""These functions find the rows that a claim is about."""

from collections.abc import Iterable, Iterator

import pandas as pd

from analysis.claims.requirements import DEPTH_FIRST, LIMITS, fixed_factors, meets, requiring
from analysis.runs.factors import (
    axes_of,
    factors_of,
    game_labels,
    groups,
    labels,
    only,
    with_game_labels,
)
from analysis.runs.loading import Run

#: Games in which every node above the last ply has `game_branching` children.
REGULAR_TREES = ("uniform", "incremental", "pgame")
#: From b^(d+1) = 1,000 on, S(d) is within 0.1% of its leading term.
ASYMPTOTIC_SIZE = 1000
_MAY_HOLD_COPIES = ("study", "guard_nodes", "judge", "positions", "opening_plies")
#: The claims about exact counts may meet a million rows, so they copy these and the factors alone.
_FOR_COUNTING = (
    *("study", "trial", "trial_seed", "tree_seed", "repeat"),
    *("stop", "depth", "nodes", "leaves", "nodes_by_ply", "seconds"),
)


def depth_limited(
    run: Run, algorithm: str, *, deepening: bool, free: Iterable[str] = ()
) -> pd.DataFrame:
    """Return this algorithm's plain searches to a depth or to the end, completed or cut short."""
    rows = run.searches
    if rows.empty:
        return rows
    free = ("depth", "deepening", *free)
    chosen = (
        meets(run, rows, [algorithm], free)
        & (rows["agent_deepening"] == deepening)
        & (rows["stop"] != "error")
        & ~((rows["depth"] == 0) & (rows["stop"] != "guard"))  # the game was over already
    )
    kept = [name for name in factors_of(rows) if name not in fixed_factors(run, free)]
    return without_copies(only(rows[[*kept, *_FOR_COUNTING]], chosen.astype(bool)))


def minimax_counts(run: Run, *, deepening: bool) -> pd.DataFrame:
    """Return minimax's searches in any move order, since it visits every node in all of them."""
    return depth_limited(run, "minimax", deepening=deepening, free=["ordering"])


def without_copies(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep one copy of a trial that two studies share, since it is one sample."""
    if all(rows[name].nunique(dropna=False) < 2 for name in _MAY_HOLD_COPIES):
        return rows
    start = "position" if "repeat" in rows else "opening"
    same = rows[[*factors_of(rows, "game", "agent", "opponent"), start, "trial_seed"]]
    if "stop" in rows:  # of two copies, keep the one that got past its guard
        same = same.loc[(rows["stop"] == "guard").sort_values(kind="stable").index]
    return only(rows, ~same.duplicated().reindex(rows.index))


def on_games(rows: pd.DataFrame, *games: str) -> pd.DataFrame:
    return rows if rows.empty else only(rows, rows["game"].isin(games))


def by_board(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the rows of each game that is no synthetic tree, with its label."""
    boards = rows[~rows["game"].isin([*REGULAR_TREES, "tree"])]
    for cell, own in groups(boards.assign(scope=game_labels(boards)), ["scope"]):
        yield cell["scope"], own


def count_cut_short(rows: pd.DataFrame) -> int:
    """Count the trials that the guard stopped."""
    if "stop" in rows:
        return int((rows["stop"] == "guard").sum())
    return int(rows.loc[rows["ending"] == "guard", "trial"].nunique())


def is_asymptotic(b: int, d: int) -> bool:
    return bool(int(b) ** int(d + 1) >= ASYMPTOTIC_SIZE)


def limited_by(rows: pd.DataFrame, side: str, *limits: str) -> pd.Series:
    """Say which rows have exactly these limits."""
    is_set = rows[[f"{side}_{name}" for name in LIMITS]].notna()
    return (is_set == [name in limits for name in LIMITS]).all(axis=1)


def evaluator_factors(rows: pd.DataFrame) -> list[str]:
    return [name for name in rows if name.startswith(("agent_evaluator", "agent_params_"))]


def alike_but_for(games: pd.DataFrame, *keys: str) -> pd.Series:
    """Say which games are between agents that differ in nothing but these keys."""
    alike = pd.Series(True, games.index)
    absent = pd.Series(None, games.index, dtype=object)
    names = {factor.partition("_")[2] for factor in factors_of(games, "agent", "opponent")}
    for key in (name for name in names if not name.startswith((*keys, "name"))):
        ours, theirs = (games.get(f"{side}_{key}", absent) for side in ("agent", "opponent"))
        alike &= ours.astype(object).fillna("") == theirs.astype(object).fillna("")
    return alike


def settings(
    run: Run, rows: pd.DataFrame, varying: Iterable[str]
) -> list[tuple[str, pd.DataFrame]]:
    """Split the rows into named groups that differ only in these factors, in study order.

    Searches from any start are pooled, and gain a column `sample` that is equal for one position.
    """
    if rows.empty:
        return []
    rows = with_game_labels(without_copies(rows))
    factors = factors_of(rows)
    if "repeat" in rows:
        factors = factors_of(rows, "game", "agent")
        rows["sample"] = rows["tree_seed"].astype("string").fillna("") + " " + rows["position"]
    studies, free = list(run.studies), set(varying)
    found = sorted(
        groups(rows, [name for name in factors if name not in free]),
        key=lambda group: min(map(studies.index, group[1]["study"].unique())),
    )
    names = _names(pd.DataFrame([fixed for fixed, _ in found]))
    return [(name, part) for name, (_, part) in zip(names, found, strict=True)]


def _names(table: pd.DataFrame) -> list[str]:
    """Return each row's game, and what tells it from the others of that game."""
    names = pd.Series("", table.index)
    for _, same in table.groupby("game"):
        names[same.index] = labels(same, ["game", *axes_of(same, same.columns)])
    return list(names)


def by_sample(rows: pd.DataFrame, cells: str | list[str], measure: str) -> pd.DataFrame:
    """Tabulate the measure: a column for each cell, and a row for each position they all have."""
    keys = [cells] if isinstance(cells, str) else cells
    means = rows[measure].astype(float).groupby([rows[key] for key in ["sample", *keys]]).mean()
    return means.unstack(keys).dropna().sort_index(axis=1)


def judged(run: Run, free: Iterable[str]) -> pd.DataFrame:
    """Return the depth-first searches whose move was judged, and that set nothing but `free`."""
    rows = run.searches
    return requiring(run, rows[rows["mistake"].notna()], DEPTH_FIRST, free)
