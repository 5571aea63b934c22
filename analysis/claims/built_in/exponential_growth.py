"""Nodes grow exponentially with depth, and the base is the branching factor."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.claims import theory
from analysis.claims.forms.grows import grows_by
from analysis.claims.outcomes import Check, Outcome, not_run
from analysis.claims.passes import SHAPE, Passes, minimax_passes, telling
from analysis.claims.real_trees import RealTree
from analysis.claims.rules import FAILS, INCONCLUSIVE, all_of, between
from analysis.claims.selections import by_board, in_one_pass, minimax_counts
from analysis.facts import Fact, fact
from analysis.row_types import Row
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.tables.measures import gathered
from analysis.tables.slopes import Growth, fit_growth, worst_misfit
from analysis.tables.summaries import completed, left_out, with_interval

TOLERANCE = 0.01
AS_HYPOTHESIS: Row = {
    "measure": "nodes",
    "grows_with": "agent.depth",
    "base": "game.branching",
    "tolerance": TOLERANCE,
}
#: On a real game the nodes may stray so far from an exponential, while they grow so many times.
MISFIT, LEAST_GROWTH = 0.25, 10
DEPTHS_FOR_A_FIT = 3


def check(run: Run) -> Outcome | None:
    passes, searches = minimax_passes(run), minimax_counts(run)
    fits = list(_fits_on_trees(run, passes)) if passes else []
    checks = [not_run("uniform trees", "minimax at two depths on game=uniform")]
    if passes and fits:
        checks = [_on_trees(passes.scope, pd.DataFrame(fits))]
    legal_moves = {}
    for scope, same in by_board(run, searches):
        if (tree := RealTree.of(run, same)) and (growth := tree.growth):
            checks.append(board := _on_a_board(scope, tree, growth))
            base = growth.shown_base if board.verdict == FAILS else growth.base
            fits.append(_fit(scope, tree.legal_moves, base, growth, board.verdict))
            legal_moves[scope] = tree.legal_moves
    if not fits:
        return None
    return Outcome(
        checks,
        pd.DataFrame(fits).drop(columns="is_deep", errors="ignore"),
        left_out(searches),
        passes.studies if passes else (),
        gist=checks[0].facts if checks[0].has_run else (),
        plotted={"games": pd.DataFrame(_real_games(run, searches, legal_moves))},
    )


def _fit(scope: str, b: float, base: Interval, growth: Growth, verdict: str) -> dict[str, object]:
    return {
        "scope": scope,
        "b": float(b),
        **with_interval("base", base),
        "depths": growth.span,
        "searches": growth.samples,
        "verdict": verdict,
    }


def _fits_on_trees(run: Run, passes: Passes) -> Iterator[dict[str, object]]:
    for _, each in passes.each.groupby("game_branching"):
        b = int(each["game_branching"].iloc[0])
        # A pass has one count whatever the tree's values, so each different count is one sample.
        rows = each.assign(start_key=each.index, tree_seed=0, stop="depth")
        nodes = gathered(rows, "nodes", SHAPE, run.traits, is_exact=True)
        if not (nodes and (growth := fit_growth(nodes, nodes.cells["depth"].astype(float)))):
            continue
        growth = growth._replace(
            samples=int(each["count"][each["depth"].isin(growth.levels)].sum())
        )
        # Until the lower terms have died out, even exact counts would fail.
        sizes = [theory.tree_size(b, int(depth)) for depth in growth.levels]
        is_deep = abs(growth.base_of(sizes) / b - 1) <= 0.8 * TOLERANCE
        verdict = grows_by(growth, b, TOLERANCE) if is_deep else INCONCLUSIVE
        yield {**_fit(passes.scope, b, growth.base, growth, verdict), "is_deep": is_deep}


def _on_trees(scope: str, fits: pd.DataFrame) -> Check:
    shown = telling(fits, fits["base"] / fits["b"] - 1)
    facts = [fact("bases", bases=list(shown["base"]), b=list(shown["b"]))]
    if shallow := list(fits["b"][~fits["is_deep"]]):
        facts.append(fact("too_shallow", shallow=shallow))
    tested = fits[fits["is_deep"]]
    return Check(scope, all_of(tested["verdict"]), int(tested["searches"].sum()), facts)


def _on_a_board(scope: str, tree: RealTree, growth: Growth) -> Check:
    depths, means = growth.levels, tree.nodes.raw.means[growth.levels.index]
    if len(depths) < DEPTHS_FOR_A_FIT or means[-1] / means[0] < LEAST_GROWTH:
        verdict = INCONCLUSIVE
        shape = fact("shape_untested", depths=DEPTHS_FOR_A_FIT, rise=LEAST_GROWTH)
    else:
        misfit = worst_misfit(tree.nodes, depths)
        verdict = between(misfit, -math.inf, MISFIT, len(depths), np.expm1)
        shape = fact("misfit", misfit=math.expm1(misfit.estimate))
    legal_moves = fact("legal_moves", legal_moves=tree.legal_moves, positions=growth.samples)
    facts = [growth.fact, shape, legal_moves, *_reason_for_gap(tree, growth)]
    return Check(scope, verdict, growth.samples, facts)


def _reason_for_gap(tree: RealTree, growth: Growth) -> list[Fact]:
    gap, counts = 1 - growth.base.estimate / tree.legal_moves, tree.counts.loc[growth.levels.index]
    # All that a search one ply shallower visits is expanded now, unless its game is over.
    shares = 1 - counts["expanded"] / counts["nodes"].shift()
    finished = shares[counts["depth"].diff() == 1].mean()
    is_the_reason = gap >= TOLERANCE and finished > 0
    return [fact("finished_games", gap=gap, finished=finished)] if is_the_reason else []


def _real_games(
    run: Run, minimax: pd.DataFrame, legal_moves: dict[str, float]
) -> Iterator[dict[str, object]]:
    """Yield each real game's mean nodes at each depth, with and without pruning."""
    if not legal_moves:
        return
    for prunes, rows in [(False, minimax), (True, in_one_pass(run, run.traits.plain_pruning))]:
        for game, searches in by_board(run, completed(rows)):
            if game in legal_moves:
                for depth, nodes in _mean_nodes(searches).items():
                    size = legal_moves[game] ** depth
                    yield {"prunes": prunes, "game": game, "size": size, "nodes": nodes}


def _mean_nodes(searches: pd.DataFrame) -> dict[int, float]:
    """Take the depths that some search reached, since past the game's end b^d means nothing."""
    by_depth = searches.astype({"nodes": float}).groupby("agent_depth")
    means = by_depth["nodes"].mean()
    reached = means[by_depth["depth"].max() >= means.index]
    return dict(zip(reached.index, reached, strict=True))
