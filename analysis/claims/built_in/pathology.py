"""Deeper search need not decide better: on Pearl's game it decides worse."""

import dataclasses

import pandas as pd

from analysis.claims.forms.moves_with import Trend
from analysis.claims.outcomes import Check, Outcome, not_run, studies_in
from analysis.claims.requirements import TECHNIQUES, hypothesis_of
from analysis.claims.selections import (
    judged,
    limited_by,
    named_groups,
    on_shared_boards,
    without_proofs,
)
from analysis.claims.series import series_of
from analysis.facts import fact
from analysis.runs.compact import only
from analysis.runs.factors import factors_of
from analysis.runs.loading import Run
from analysis.tables.measures import Measured
from analysis.tables.summaries import with_interval

AS_HYPOTHESIS = {"measure": "mistake", "falls_with": "agent.depth"}
#: There may be a million searches, so only these columns are copied with the factors.
_COLUMNS = (
    *("study", "trial", "trial_seed", "tree_seed", "start_key", "repeat", "position"),
    *("stop", "move", "mistake"),
)


def check(run: Run) -> Outcome | None:
    if run.searches.empty:
        return None
    searches = run.searches[list(dict.fromkeys([*factors_of(run.searches), *_COLUMNS]))]
    trees = only(searches, searches["game"].isin(run.traits.trees(has_random_scores=False)))
    rows, left_out_counts = judged(run, trees, ["depth", *TECHNIQUES])
    if rows.empty:
        return None
    # A search that reaches the end of the game is right by definition.
    rows = without_proofs(only(rows, limited_by(rows, "agent", "depth")))
    found = []
    for name, same in named_groups(run, rows, ["agent_depth"]):
        shared = on_shared_boards(same, ["agent_depth"])
        if mistakes := series_of(run, shared, "mistake", "agent_depth"):
            are_related = same["game"].iat[0] in run.traits.trees(has_related_leaves=True)
            found.append((are_related, name, mistakes))
    if not found:
        return None
    # Independent leaves, as in Pearl's game, put "always" to the test. So they come first.
    found.sort(key=lambda series: series[0])
    checks = [_check(name, mistakes) for _, name, mistakes in found]
    if all(are_related for are_related, *_ in found):
        checks.insert(0, not_run("pgame", "judged searches of game=pgame at two depths"))
    table = pd.concat(
        pd.DataFrame(
            {"scope": name, "d": mistakes.cells["agent_depth"], "positions": mistakes.raw.samples}
            | with_interval("mistake_rate", mistakes.raw.each)
        )
        for _, name, mistakes in found
    ).reset_index(drop=True)
    return Outcome(checks, table, left_out_counts, studies_in(rows))


def _check(name: str, mistakes: Measured) -> Check:
    depths = mistakes.cells["agent_depth"]
    check = Trend.along(name, mistakes, depths).check(hypothesis_of(AS_HYPOTHESIS), 1)
    ends = {"rates": list(mistakes.raw.means[[0, -1]]), "depths": list(depths.iloc[[0, -1]])}
    found = fact("mistakes_by_depth", **ends, **check.numbers)
    return dataclasses.replace(check, facts=[found])
