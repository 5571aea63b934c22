"""Minimax visits every node of the tree."""

from analysis.claims.forms.equals import with_prediction
from analysis.claims.outcomes import Outcome, identity
from analysis.claims.passes import by_shape, minimax_passes
from analysis.claims.requirements import hypothesis_of
from analysis.runs.loading import Run
from analysis.tables.summaries import left_out

AS_HYPOTHESIS = {
    "measure": "nodes",
    "equals": "(game.branching ** (depth + 1) - 1) / (game.branching - 1)",
}


def check(run: Run) -> Outcome | None:
    if not (passes := minimax_passes(run)):
        return None
    each, searches = with_prediction(passes.each, hypothesis_of(AS_HYPOTHESIS)), passes.searches
    table = by_shape(each, "nodes", "predicted", "is_equal")
    table["equal"] = (table.pop("is_equal") * table["searches"]).round().astype(int)
    stopped = searches[searches["stop"] == "guard"]
    if len(stopped):  # the nodes of several passes are no bound on the last one's
        stopped = stopped[~stopped["agent_deepening"].astype(bool)]
    stopped = stopped.reindex(columns=["game_branching", "agent_depth", "nodes"]).dropna()
    checks = [identity(passes.scope, each["is_equal"], "full_trees", each["count"])]
    return Outcome(
        checks, table, left_out(searches), passes.studies, plotted={"cut_short": stopped}
    )
