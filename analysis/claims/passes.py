"""Every pass that minimax completes is a search to a fixed depth, whatever limit came after it.

This gathers its passes on the regular trees, from single searches and from the moves of games.
"""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from analysis.claims.outcomes import studies_in
from analysis.claims.requirements import LIMITS, PACING, meets
from analysis.claims.selections import for_counting, trees_named, without_copies
from analysis.runs.compact import only
from analysis.runs.factors import first_of_each, group_numbers, ran_out
from analysis.runs.loading import Run
from analysis.tables.move_sums import moves_in_groups, moves_of, sums_by
from analysis.tables.summaries import completed
from analysis.wording import SIDES

#: These choose which passes are made, or the order of their moves, and change no pass's nodes.
_FREE = (*LIMITS, *PACING, "deepening", "ordering", "settle", "extra_depth")
SHAPE = ["game_branching", "depth"]
_KEYS = [*SHAPE, "nodes", "last_pass_nodes", "deepens", "is_last"]


class Passes(NamedTuple):
    """Minimax's passes on the regular trees."""

    #: A row for each different result, with its `count`. `nodes` sums all the passes so far.
    counts: pd.DataFrame
    searches: pd.DataFrame  # the single searches, completed or not
    scope: str
    studies: set[str]

    @property
    def each(self) -> pd.DataFrame:
        """Return the `nodes` of each pass by itself."""
        each = self.counts.assign(nodes=self.counts["last_pass_nodes"])
        return each.groupby([*SHAPE, "nodes"])["count"].sum().reset_index()


def minimax_passes(run: Run) -> Passes | None:
    """Return None if the run has no search or game by minimax on such a tree."""
    searches, sides = run.searches, {}
    if len(searches):
        searches = for_counting(run, _is_minimax_on_a_tree(run, searches, "agent"), _FREE)
    for side in SIDES if len(run.pairs) else ():
        if (chosen := _is_minimax_on_a_tree(run, run.pairs, side)).any():
            sides[side] = without_copies(run, only(run.pairs, chosen))
    if not (used := [rows for rows in (searches, *sides.values()) if len(rows)]):
        return None
    found = [
        *(_of_searches(run, completed(searches)) if len(searches) else ()),
        *(_of_moves(run, pairs, side) for side, pairs in sides.items()),
    ]
    counts = pd.concat([part[[*_KEYS, "count"]].dropna().astype("int64") for part in found])
    counts = counts[counts["depth"] > 0].groupby(_KEYS)["count"].sum().reset_index()
    games = pd.concat([rows[["game"]].drop_duplicates().astype("str") for rows in used])
    return Passes(counts, searches, trees_named(games), studies_in(*used))


def _is_minimax_on_a_tree(run: Run, rows: pd.DataFrame, side: str) -> pd.Series:
    if not (on_trees := run.traits.on_regular_trees(rows)).any():
        return on_trees
    is_branching = (rows["game_branching"] > 1).fillna(False).astype(bool)
    return on_trees & is_branching & meets(run, rows, run.traits.full_width, _FREE, side)


def _of_searches(run: Run, searches: pd.DataFrame) -> Iterator[pd.DataFrame]:
    deepens = searches["agent_deepening"].astype(bool)
    once = searches.loc[~deepens & ~ran_out(searches), [*SHAPE, "nodes"]]
    yield once.assign(last_pass_nodes=once["nodes"], deepens=False, is_last=True, count=1)
    ends = searches.loc[deepens, ["trial", *SHAPE]].rename(columns={"depth": "last_depth"})
    for passes in run.pieces("iterations", pd.Index(ends["trial"]), "depth", "nodes", "completed"):
        passes = passes[passes["completed"].astype(bool)].sort_values("depth").merge(ends)
        yield passes.assign(
            last_pass_nodes=passes["nodes"],
            nodes=passes.groupby("trial", observed=True)["nodes"].cumsum(),
            deepens=True,
            is_last=passes["depth"] == passes["last_depth"],
            count=1,
        )


def _of_moves(run: Run, pairs: pd.DataFrame, side: str) -> pd.DataFrame:
    kinds = pairs[["game_branching"]].assign(deepens=pairs[f"{side}_deepening"])
    kind = group_numbers(kinds, kinds.columns).to_numpy()
    keys = ["side", "depth", "completed_nodes", "last_pass_nodes"]
    moves = moves_in_groups(moves_of(run), pairs["trial"], kind, *keys)
    counts = sums_by(moves, keys, lambda _: {})
    counts = counts[counts["side"] == side].astype({"group": int})
    counts = counts.join(first_of_each(kinds, kind).reset_index(drop=True), on="group")
    return counts.assign(nodes=counts["completed_nodes"], is_last=True)


def by_shape(counts: pd.DataFrame, *names: str) -> pd.DataFrame:
    """Return a row for each b and d, with its `searches` and the means of these columns."""
    shape = [counts["game_branching"].rename("b"), counts["depth"].rename("d")]
    searches = counts["count"].groupby(shape).sum().rename("searches")
    sums = counts[list(names)].astype(float).mul(counts["count"], axis=0).groupby(shape).sum()
    return pd.concat([searches, sums.div(searches, axis=0)], axis=1).reset_index()


def telling(cells: pd.DataFrame, errors: pd.Series) -> pd.DataFrame:
    """Choose the trees for a headline: all of a few; or the narrowest, the widest and the worst."""
    if len(cells) <= 4:
        return cells
    return cells.iloc[sorted({0, int(errors.abs().argmax()), len(cells) - 1})]
