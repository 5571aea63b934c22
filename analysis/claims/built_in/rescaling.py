"""Only the order of an evaluator's scores matters to minimax. With dice, their sizes do too."""

import pandas as pd

from analysis.claims.outcomes import Check, Outcome, identity, not_run, overall, studies_in
from analysis.claims.requirements import requiring
from analysis.claims.rules import HOLDS, INCONCLUSIVE
from analysis.claims.selections import without_copies
from analysis.facts import fact
from analysis.runs.compact import only
from analysis.runs.factors import factors_of
from analysis.runs.loading import Run
from analysis.tables.summaries import completed, left_out

ABOUT_DICE = True  # without this, `check` is given no search that has dice
_PLAIN, _RESCALED = "node_value", "cubed"
_WITHOUT, _WITH = "without dice", "with dice"


def check(run: Run) -> Outcome | None:
    rows = run.searches
    if rows.empty or not rows["agent_evaluator"].isin([_RESCALED]).any():
        return None
    rows = without_copies(run, requiring(run, rows, run.traits.depth_first, ["depth"]))
    if (pairs := _paired(only(done := completed(rows), done["stop"] == "depth"))).empty:
        return None
    table = pairs.groupby("outcomes")["changed"].agg(searches="size", changed="sum").reset_index()
    # With one outcome, or a depth of 1, nothing is averaged.
    certain, averaged = pairs[pairs["outcomes"] == 1], pairs[pairs["outcomes"] > 1]
    checks = [not_run(_WITHOUT, "a tree with no dice"), not_run(_WITH, "game.outcomes")]
    if len(certain):
        checks[0] = identity(_WITHOUT, ~certain["changed"], "same_moves")
    if len(averaged):
        changed = int(averaged["changed"].sum())
        found = fact("changed_moves", changed=changed, total=len(averaged))
        checks[1] = Check(_WITH, HOLDS if changed else INCONCLUSIVE, len(averaged), [found])
    table["share"] = table["changed"] / table["searches"]
    gist = [found for part in checks for found in part.facts]
    return Outcome(overall("kind of tree", checks), table, left_out(rows), studies_in(rows), gist)


def _paired(rows: pd.DataFrame) -> pd.DataFrame:
    """Put each search beside that of the same tree with the other evaluator."""
    factors = [name for name in factors_of(rows, "game", "agent") if name != "agent_evaluator"]
    same = [*factors, "position", "tree_seed"]
    plain, rescaled = (
        rows.loc[rows["agent_evaluator"] == name, [*same, "move"]].astype(object)
        for name in (_PLAIN, _RESCALED)
    )
    pairs = plain.merge(rescaled, on=same, suffixes=("", "_rescaled"))
    outcomes = pd.to_numeric(pairs.reindex(columns=["game_outcomes"])["game_outcomes"]).fillna(1)
    outcomes = outcomes.where(pd.to_numeric(pairs["agent_depth"]) > 1, 1).astype(int)
    return pd.DataFrame({"outcomes": outcomes, "changed": pairs["move"] != pairs["move_rescaled"]})
