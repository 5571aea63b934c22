"""Nodes grow exponentially with depth, and the base is the branching factor."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.claims import theory
from analysis.claims.as_hypotheses import hypothesis_of
from analysis.claims.cost.passes import SHAPE, Passes, minimax_passes, telling
from analysis.claims.cost.real_trees import RealTree
from analysis.claims.forms.grows import check_growth, tolerance_of
from analysis.claims.outcomes import Check, Outcome, not_run
from analysis.claims.rules import (
    FAILS,
    INCONCLUSIVE,
    all_of,
    between,
)
from analysis.claims.selections import by_board, depth_limited, minimax_counts
from analysis.facts import Fact, fact
from analysis.runs.loading import Run
from analysis.tables.measures import gathered
from analysis.tables.slopes import Growth, fit_growth, worst_misfit
from analysis.tables.summaries import completed, left_out, with_interval

_HYPOTHESIS = hypothesis_of("exponential_growth")
TOLERANCE = tolerance_of(_HYPOTHESIS)
#: On a real game the nodes may stray so far from an exponential, while they grow so many times.
MISFIT, LEAST_GROWTH = 0.25, 10
DEPTHS_FOR_A_FIT = 3


def check(run: Run) -> Outcome | None:
    passes, searches = minimax_passes(run), minimax_counts(run)
    on_trees, fits, gist = _on_trees(run, passes) if passes else (None, [], [])
    checks, legal_moves = (
        [on_trees or not_run("uniform trees", "minimax at two depths on game=uniform")],
        {},
    )
    for scope, own in by_board(run, searches) if len(searches) else ():
        if (tree := RealTree.of(run, own)) and tree.growth:
            checks.append(board := _on_a_board(scope, tree, tree.growth))
            fits.append(_fit(board, tree.legal_moves, tree.growth, board.verdict == FAILS))
            legal_moves[scope] = tree.legal_moves
    if not (on_trees or legal_moves):
        return None
    return Outcome(
        "exponential_growth",
        checks,
        pd.DataFrame(fits),
        left_out(searches) if len(searches) else {},
        passes.studies if passes else (),
        gist=gist,
        plotted={"games": pd.DataFrame(_real_games(run, searches, legal_moves))}
        if legal_moves
        else {},
    )


def _fit(check: Check, b: float, growth: Growth, is_bent: bool = False) -> dict[str, Any]:
    return {
        "scope": check.scope,
        "b": float(b),
        **with_interval("base", growth.shown_base if is_bent else growth.base),
        "depths": growth.span,
        "searches": check.samples,
        "verdict": check.verdict,
    }


def _on_trees(run: Run, passes: Passes) -> tuple[Check | None, list[dict[str, Any]], list[Fact]]:
    """Return the check of the regular trees, the fit of each b, and the gist."""
    fits, tested = [], []
    for b, each in passes.each.groupby("game_branching"):
        # A pass has one count whatever the tree's values, so each different count is one sample.
        rows = each.assign(start_key=each.index, tree_seed=0, stop="depth")
        nodes = gathered(rows, "nodes", SHAPE, run.traits, is_exact=True)
        if not (nodes and (growth := fit_growth(nodes, nodes.cells["depth"].astype(float)))):
            continue
        searches = int(each["count"][each["depth"].isin(growth.levels)].sum())
        check = check_growth(
            passes.scope, _HYPOTHESIS, nodes.cells, growth._replace(samples=searches), 1
        )
        sizes = [theory.tree_size(b, int(depth)) for depth in growth.levels]
        if abs(growth.base_of(sizes) / b - 1) <= 0.8 * TOLERANCE:
            tested.append(check)
        else:  # the lower terms have not died out, so even exact counts would fail
            check = dataclasses.replace(check, verdict=INCONCLUSIVE)
        fits.append(_fit(check, b, growth))
    if not fits:
        return None, [], []
    table = pd.DataFrame(fits)
    shown = telling(table, table["base"] / table["b"] - 1)
    facts = [fact("bases", bases=list(shown["base"]), b=list(shown["b"]))]
    if shallow := list(table.loc[table["verdict"] == INCONCLUSIVE, "b"]):
        facts.append(fact("too_shallow", shallow=shallow))
    verdict = all_of(check.verdict for check in tested)
    check = Check(passes.scope, verdict, sum(check.samples for check in tested), facts)
    return check, fits, facts


def _on_a_board(scope: str, tree: RealTree, growth: Growth) -> Check:
    depths, means = growth.levels, tree.nodes.raw.means[growth.levels.index]
    if len(depths) < DEPTHS_FOR_A_FIT or means[-1] / means[0] < LEAST_GROWTH:
        verdict, shape = (
            INCONCLUSIVE,
            fact("shape_untested", depths=DEPTHS_FOR_A_FIT, rise=LEAST_GROWTH),
        )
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
    return (
        [fact("finished_games", gap=gap, finished=finished)]
        if gap >= TOLERANCE and finished > 0
        else []
    )


def _real_games(
    run: Run, minimax: pd.DataFrame, legal_moves: dict[str, float]
) -> Iterator[dict[str, Any]]:
    """Yield each real game's mean nodes at each depth, with and without pruning."""
    pruned = depth_limited(run, run.traits.plain_pruning, deepening=False)
    for prunes, rows in [(False, minimax), (True, pruned)]:
        for game, own in by_board(run, completed(rows)):
            for depth, nodes in _mean_nodes(own).items() if game in legal_moves else ():
                yield {
                    "prunes": prunes,
                    "game": game,
                    "size": legal_moves[game] ** depth,
                    "nodes": nodes,
                }


def _mean_nodes(searches: pd.DataFrame) -> pd.Series:
    """Take the depths that some search reached, since past the game's end b^d means nothing."""
    by_depth = searches.astype({"nodes": float}).groupby("agent_depth")
    means = by_depth["nodes"].mean()
    return means[by_depth["depth"].max() >= means.index]
