"""Alpha-beta returns minimax's value."""

import pandas as pd

from analysis.claims.outcomes import Outcome, identity
from analysis.claims.requirements import requiring, value_preserving_keys
from analysis.claims.selections import without_copies
from analysis.runs.compact import only
from analysis.runs.factors import factors_of, game_labels, groups
from analysis.runs.loading import Run
from analysis.tables.summaries import completed, left_out

ABOUT_DICE = True
#: These decide a value, so the two searches of a pair must share them.
_SHARED = ("evaluator", "utility", "quiescence")
_TO_THE_END = -1


def check(run: Run) -> Outcome | None:
    if run.searches.empty or not run.searches["agent_algorithm"].isin(run.traits.full_width).any():
        return None
    # The claim is that nothing else changes a value, so all that is said not to is put to the test.
    free = ["depth", *_SHARED, *value_preserving_keys(run)]
    rows = without_copies(run, requiring(run, run.searches, run.traits.depth_first, free))
    if "game_draws" in rows:  # in chess a table may miss a draw that depends on the path
        by_path = rows["game"].isin(run.traits.games(draws_by_path=True))
        may_miss = by_path & rows["game_draws"].isin([True]) & (rows["agent_table_mb"] > 0)
        rows = only(rows, ~may_miss.astype(bool))
    pairs = _paired(run, only(done := completed(rows), done["value"].notna()))
    if pairs.empty:
        return None
    pairs = pairs.assign(scope=game_labels(pairs), equal=pairs["value"] == pairs["value_minimax"])
    table = pd.DataFrame(
        {
            "game": cell["scope"],
            "searches": len(part),
            "equal": int(part["equal"].sum()),
            "share_of_nodes": _share_of_nodes(part),
        }
        for cell, part in groups(pairs, ["scope"])
    )
    checks = [identity("every game", pairs["equal"], "equal_values", games=len(table))]
    studies = {*pairs["study"].unique(), *pairs["study_minimax"].unique()}
    return Outcome(checks, table, left_out(rows), studies)


def _paired(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the alpha-beta searches that have a minimax twin, with the twin's value and nodes."""
    # One pass goes to the depth asked, or to the end. Deepening gives its last completed depth.
    asked = rows["agent_depth"].fillna(_TO_THE_END)
    rows = rows.assign(horizon=rows["depth"].where(rows["agent_deepening"].astype(bool), asked))
    same = [
        *factors_of(rows, "game"),
        *(f"agent_{name}" for name in _SHARED),
        *(name for name in rows.columns if name.startswith("agent_params_")),
        *("position", "tree_seed", "horizon"),
    ]
    rows = rows[[*same, "study", "value", "nodes", "agent_algorithm", "agent_deepening"]]
    minimax = rows[rows["agent_algorithm"].isin(run.traits.full_width)]
    minimax = minimax.sort_values("agent_deepening")  # a twin in one pass is preferred
    twins = minimax.drop_duplicates([*same, "value"]).drop(columns="agent_algorithm")
    pruned = rows[rows["agent_algorithm"].isin(run.traits.pruning)]
    return pruned.merge(twins, on=same, suffixes=("", "_minimax"))


def _share_of_nodes(pairs: pd.DataFrame) -> float:
    single = pairs[~(pairs["agent_deepening"] | pairs["agent_deepening_minimax"]).astype(bool)]
    return single["nodes"].sum() / single["nodes_minimax"].sum() if len(single) else float("nan")
