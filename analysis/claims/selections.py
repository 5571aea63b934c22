"""Find the rows that a claim is about."""

import functools
import operator
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from analysis.claims.requirements import LIMITS, fixed_factors, meets, requiring
from analysis.row_types import Row
from analysis.runs.compact import only, varies
from analysis.runs.factors import (
    NO_BUDGETS,
    axes_of,
    factors_of,
    first_of_each,
    group_numbers,
    groups,
    has_budget,
    labels,
    plain_rows,
    ran_out,
    with_game_labels,
)
from analysis.runs.loading import Run
from analysis.runs.manifest import factor_defaults
from analysis.runs.twins import without_twins
from analysis.stats.samples import VOID_STOPS, start_numbers
from analysis.tables.summaries import completed, is_unjudged, left_out
from analysis.wording import listed, player_text

#: From b^(d+1) = 1,000 on, S(d) is within 0.1% of its leading term.
ASYMPTOTIC_SIZE = 1000
_MAY_HOLD_COPIES = ("study", "guard_nodes", "judge", "positions", "opening_plies")
#: These columns of pairs are only hashes of their moves, so a claim need not copy them.
_MOVE_KEYS = ["moves", "moves_2"]
#: The claims about exact counts may meet a million rows, so they copy these and the factors alone.
_FOR_COUNTING = (
    *("study", "trial", "trial_seed", "tree_seed", "start_key", "repeat"),
    *("stop", "depth", "nodes", "leaves", "nodes_by_ply", "seconds"),
)


def in_one_pass(run: Run, algorithms: list[str], free: Iterable[str] = ()) -> pd.DataFrame:
    """Return these algorithms' plain searches to a depth or to the end, completed or not."""
    if (rows := run.searches).empty:
        return rows
    free = ("depth", "deepening", *free)
    was_over = rows["depth"].isin([0]) & (rows["stop"] != "guard")
    chosen = meets(run, rows, algorithms, free) & ~rows["agent_deepening"].astype(bool) & ~was_over
    return for_counting(run, chosen, free)


def for_counting(run: Run, chosen: pd.Series, free: Iterable[str]) -> pd.DataFrame:
    """Return the chosen searches, each once, without the keys that are not free."""
    rows, fixed = run.searches, list(fixed_factors(run, free))
    kept = rows.columns.intersection([*factors_of(rows), *_FOR_COUNTING]).difference(fixed, False)
    rows = without_copies(run, only(rows[kept], chosen.astype(bool)))
    if any(varies(run.searches[name]) for name in run.searches.filter(fixed)):
        rows = only(rows, ~rows.duplicated([*factors_of(rows), "trial_seed"]))  # they were twins
    return rows


def without_idle_budgets(searches: pd.DataFrame) -> pd.DataFrame:
    """Unset the node and time limits of each cell in which every search still reached its depth."""
    if searches.empty:
        return searches
    if not (is_mixed := has_budget(searches) & searches["agent_depth"].notna()).any():
        return searches
    cell = group_numbers(searches, [name for name in factors_of(searches) if name != "position"])
    has_run_out = ran_out(searches).groupby(cell).transform("any")
    is_idle = is_mixed & ~has_run_out
    rows = searches.assign(**{name: searches[name].mask(is_idle) for name in NO_BUDGETS})
    # Two idle limits gave the same searches twice, and they are one sample.
    same = ["study", *factors_of(rows), "trial_seed"]
    return only(rows, ~rows.duplicated(same))


def without_dice(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the trials in which no dice are rolled."""
    if "has_dice" not in rows or rows["has_dice"].isna().all():
        return rows
    return only(rows, rows["has_dice"].isna())


def minimax_counts(run: Run) -> pd.DataFrame:
    """Return minimax's searches in one pass, in any move order, since it visits every node."""
    return in_one_pass(run, run.traits.full_width, free=["ordering"])


def without_copies(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """Keep one copy of a trial that two studies or two twins share, since it is one sample."""
    rows = without_twins(rows, run.traits)
    if not any(varies(rows[name]) for name in _MAY_HOLD_COPIES):
        return rows
    factors = [*game_factors(rows), *factors_of(rows, "agent", "opponent")]
    same = rows[[name for name in factors if varies(rows[name])] + ["trial_seed"]]
    same = same.assign(start=start_numbers(rows) if "pair" in rows else rows["position"])
    if "stop" in rows:  # of two copies, keep the one that got past its guard
        same = same.loc[rows["stop"].isin(["guard", "error"]).sort_values(kind="stable").index]
    return only(rows, ~same.duplicated().reindex(rows.index))


def on_regular_trees(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the rows of the synthetic trees that the theory's formulas fit."""
    return rows if rows.empty else only(rows, run.traits.on_regular_trees(rows))


def by_board(run: Run, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the name and searches of each game that is no synthetic tree."""
    if rows.empty:
        return
    trees = [*run.traits.regular_trees, *run.traits.games(is_written_out=True)]
    boards = with_game_labels(rows[~rows["game"].isin(trees)])
    yield from _named(list(groups(boards, game_factors(boards))))


def game_factors(rows: pd.DataFrame) -> list[str]:
    """List the columns that tell one game from another. Joined runs are never pooled."""
    return [*rows.filter(["run"]).columns, *factors_of(rows, "game")]


def trees_named(rows: pd.DataFrame) -> str:
    """Name the rows' games, as in `pgame and uniform trees`."""
    return f"{listed(sorted(map(str, rows['game'].unique())))} trees"


def limited_by(rows: pd.DataFrame, side: str, *limits: str) -> pd.Series:
    """Say which rows have exactly these limits."""
    agrees = (rows[f"{side}_{name}"].notna() == (name in limits) for name in LIMITS)
    return functools.reduce(operator.and_, agrees)


def evaluator_factors(rows: pd.DataFrame) -> list[str]:
    """List the columns that say which evaluator the agent has, with its parameters."""
    return [name for name in rows.columns if name.startswith(("agent_evaluator", "agent_params_"))]


def opponent_of(run: Run, games: pd.DataFrame) -> str:
    """Describe the first game's opponent, as in `alphabeta (depth=3)`."""
    (game,) = plain_rows(games[factors_of(games, "opponent")].head(1))
    if name := game.get("opponent_name"):
        return str(name)
    ignored = run.traits.ignored(game, "opponent")
    text = player_text(game, "opponent", factor_defaults(run.manifest), ignored)
    who, _, how = text.partition(", ")
    return f"{who} ({how})" if how else who


def alike_but_for(games: pd.DataFrame, *keys: str) -> pd.Series:
    """Say which games are between agents that differ in nothing but these keys."""
    cell = group_numbers(games, factors := factors_of(games, "agent", "opponent")).to_numpy()
    cells = plain_rows(first_of_each(games[factors], cell))
    names = {factor.partition("_")[2] for factor in factors}
    compared = [name for name in names if not name.startswith((*keys, "name"))]
    alike = [
        all(sides.get(f"agent_{key}") == sides.get(f"opponent_{key}") for key in compared)
        for sides in cells
    ]
    return pd.Series(np.array(alike, bool)[cell], games.index)


def named_groups(
    run: Run, rows: pd.DataFrame, varying: Collection[str]
) -> list[tuple[str, pd.DataFrame]]:
    """Split the rows into named groups that differ only in these factors, in study order.

    Searches from any start are pooled.
    """
    if rows.empty:
        return []
    rows = with_game_labels(without_copies(run, rows.drop(columns=_MOVE_KEYS, errors="ignore")))
    factors = factors_of(rows)
    if "repeat" in rows:
        factors = [*game_factors(rows), *factors_of(rows, "agent")]
    found = list(groups(rows, [name for name in factors if name not in varying]))
    studies = list(run.studies)
    found.sort(key=lambda group: min(map(studies.index, group[1]["study"].unique())))
    return _named(found)


def _named(found: Sequence[tuple[Row, pd.DataFrame]]) -> list[tuple[str, pd.DataFrame]]:
    """Name each group by its game, and by what tells it from the others of that game."""
    if not found:
        return []
    names: dict[int, str] = {}
    for _, same in pd.DataFrame([fixed for fixed, _ in found]).groupby("game", observed=True):
        names |= zip(same.index, labels(same, ["game", *axes_of(same, same.columns)]), strict=True)
    return [(names[number], rows) for number, (_, rows) in enumerate(found)]


def on_shared_boards(searches: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    """Keep the boards that were searched in every cell of these factors."""
    cell = group_numbers(searches, factors)
    met = cell.groupby(start_numbers(searches)).transform("nunique")
    return only(searches, met == cell.nunique())


def without_proofs(searches: pd.DataFrame) -> pd.DataFrame:
    """Keep the searches that went to their depth, and the void ones, which might have."""
    return only(searches, searches["stop"].isin(["depth", *VOID_STOPS]))


def judged(run: Run, rows: pd.DataFrame, free: Iterable[str]) -> tuple[pd.DataFrame, Counter[str]]:
    """Find the depth-first searches that were to be judged, and that set nothing but `free`.

    Also count those that must be left out, as void or as never judged.
    """
    if rows.empty:
        return rows, Counter()
    asked = requiring(run, only(rows, rows["judge"].astype(bool)), run.traits.depth_first, free)
    counts = Counter(left_out(asked))
    counts["cut_short"] += int(is_unjudged(completed(asked)).sum())
    return asked, counts
