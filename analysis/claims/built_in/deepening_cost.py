"""Iterative deepening costs the same order as one search to its last depth."""

import dataclasses
import math
from collections.abc import Iterator

import pandas as pd

from analysis.claims import theory
from analysis.claims.forms.equals import with_prediction
from analysis.claims.outcomes import Check, Outcome, identity
from analysis.claims.passes import SHAPE, by_shape, minimax_passes, telling
from analysis.claims.requirements import hypothesis_of
from analysis.claims.rules import FAILS, HOLDS, INCONCLUSIVE, all_of, near
from analysis.facts import fact
from analysis.runs.compact import only
from analysis.runs.factors import groups, ran_out
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.stats.samples import is_void, mean_of
from analysis.tables.summaries import left_out, with_interval

NODE_TOLERANCE, TIME_TOLERANCE = 0.01, 0.10
#: In a smaller last pass, the microseconds that each pass takes to start would count.
MIN_TIMED_NODES = 1_000_000
AS_HYPOTHESIS = {
    "measure": "nodes",
    "equals": (
        "((game.branching ** (depth + 2) - game.branching ** 2) / (game.branching - 1) - depth)"
        " / (game.branching - 1)"
    ),
}
_UNTIMED = Interval(math.nan, math.nan, math.nan)


def check(run: Run) -> Outcome | None:
    if not (passes := minimax_passes(run)):
        return None
    counts, searches = passes.counts, passes.searches
    if len(searches):
        searches = only(searches, searches["agent_deepening"].astype(bool))
    if not (counts["deepens"].any() or len(searches)):
        return None
    counts = counts[(counts["deepens"] & counts["is_last"]).astype(bool)]
    counts = with_prediction(counts, hypothesis_of(AS_HYPOTHESIS))
    counts["node_ratio"] = counts["nodes"] / counts["last_pass_nodes"]
    table = by_shape(counts, "nodes", "predicted", "node_ratio")
    table["limit"] = table["b"] / (table["b"] - 1)
    deepest = table.drop_duplicates("b", keep="last")
    is_deep = _nears_its_limit(deepest)
    # The rest need a search's own row, and one that no limit ended in mid-pass.
    whole = only(searches, ~(ran_out(searches) | is_void(searches))) if len(searches) else searches
    times = dict(_time_ratios(run, whole)) if len(whole) else {}
    ratios = (times.get((b, d), _UNTIMED) for b, d in table[["b", "d"]].to_numpy())
    table = table.join(pd.DataFrame(with_interval("time_ratio", ratio) for ratio in ratios))
    in_nodes = _in_nodes(f"{passes.scope}, in nodes", counts, deepest[is_deep], whole)
    shown = telling(deepest, deepest["node_ratio"] / deepest["limit"] - 1)
    gist = [fact("deepening_ratios", ratios=list(shown["node_ratio"]), b=list(shown["b"]))]
    if shallow := list(deepest["b"][~is_deep]):
        gist.append(fact("too_shallow", shallow=shallow))
    checks = [in_nodes.adding(*gist) if len(shown) else in_nodes]
    checks += _in_time(f"{passes.scope}, in time", times)
    gist = gist if in_nodes.verdict == HOLDS else []
    return Outcome(checks, table, left_out(searches), passes.studies, gist)


def _nears_its_limit(cells: pd.DataFrame) -> pd.Series:
    """Say at which depths the exact totals themselves come well within the tolerance."""
    last_pass = [float(theory.tree_size(b, d)) for b, d in cells[["b", "d"]].to_numpy()]
    return (cells["predicted"] / last_pass / cells["limit"] - 1).abs() <= 0.8 * NODE_TOLERANCE


def _in_nodes(scope: str, counts: pd.DataFrame, deep: pd.DataFrame, whole: pd.DataFrame) -> Check:
    check = identity(scope, counts["is_equal"], "deepening_totals", counts["count"])
    verdicts = [check.verdict]
    for ratio, limit in deep[["node_ratio", "limit"]].to_numpy():
        verdicts.append(near(Interval(ratio, ratio, ratio), limit, NODE_TOLERANCE))
    rows = whole.reindex(columns=[*SHAPE, "nodes", "nodes_by_ply"]).itertuples(index=False)
    if misplaced := sum(
        nodes != sum(by_ply) or list(by_ply) != theory.deepening_nodes_by_ply(b, d)
        for b, d, nodes, by_ply in rows
        if d
    ):
        verdicts.append(FAILS)
        check = check.adding(fact("misplaced_nodes", searches=misplaced))
    return dataclasses.replace(check, verdict=all_of(verdicts))


def _time_ratios(run: Run, searches: pd.DataFrame) -> Iterator[tuple[tuple[int, int], Interval]]:
    """For each b and d, yield the time of all the passes over that of the last."""
    key = ["trial", "depth"]
    passes = run.pieces("iterations", pd.Index(searches["trial"]), "depth", "seconds")
    if last := [piece.merge(searches[key]) for piece in passes]:
        timed = searches.merge(pd.concat(last), on=key, suffixes=("", "_last"))
        for _, same in groups(timed[timed["seconds_last"] > 0], SHAPE):
            b, d = map(int, same[SHAPE].iloc[0])
            yield (b, d), mean_of(same, same["seconds"] / same["seconds_last"])


def _in_time(scope: str, times: dict[tuple[int, int], Interval]) -> list[Check]:
    timed = {
        b: ratio
        for (b, d), ratio in sorted(times.items())
        if theory.tree_size(b, d) >= MIN_TIMED_NODES
    }
    if not timed:
        return [Check(scope, INCONCLUSIVE, 0, [fact("too_short_to_time")])] if times else []
    limits = {b: b / (b - 1) for b in timed}
    verdict = all_of(near(timed[b], limits[b], TIME_TOLERANCE, len(timed)) for b in timed)
    worst = max(timed, key=lambda b: abs(timed[b].estimate / limits[b] - 1))
    found = fact("time_ratio", ratio=timed[worst], limit=limits[worst], b=worst)
    return [Check(scope, verdict, int(sum(ratio.samples for ratio in timed.values())), [found])]
