"""Minimax visits every node of the tree."""

from analysis.claims.as_hypotheses import hypothesis_of
from analysis.claims.cost.passes import by_shape, minimax_passes
from analysis.claims.forms.equals import with_prediction
from analysis.claims.outcomes import Outcome, identity
from analysis.runs.loading import Run


def check(run: Run) -> Outcome | None:
    if not (passes := minimax_passes(run)):
        return None
    each, searches = with_prediction(passes.each, hypothesis_of("tree_size")), passes.searches
    table = by_shape(each, "nodes", "predicted", "is_equal")
    table["equal"] = (table.pop("is_equal") * table["searches"]).round().astype(int)
    plotted = {}
    if len(searches):
        stopped = searches[
            (searches["stop"] == "guard") & ~searches["agent_deepening"].astype(bool)
        ]
        plotted["cut_short"] = stopped[["game_branching", "agent_depth", "nodes"]].dropna()
    return Outcome(
        "tree_size",
        [identity(passes.scope, each["is_equal"], "full_trees", each["count"].to_numpy())],
        table,
        passes.left_out,
        passes.studies,
        plotted=plotted,
    )
