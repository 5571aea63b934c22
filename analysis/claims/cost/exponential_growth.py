"""Nodes grow exponentially with depth, and the base is the branching factor."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.claims import theory
from analysis.claims.cost.real_trees import RealTree
from analysis.claims.selections import by_board, depth_limited, minimax_counts, on_games
from analysis.claims.series import series_of
from analysis.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    Claim,
    Part,
    all_of,
    needing_samples,
    not_run,
    spoken,
    within,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import groups
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval, simultaneous, slope_weights
from analysis.tables.measures import Measured
from analysis.tables.slopes import Growth, fit_growth
from analysis.tables.summaries import completed, interval_of, left_out, with_interval
from analysis.wording import listed, plural

TOLERANCE = 0.01
#: On a real game the nodes may stray so far from an exponential, while they grow so many times.
MISFIT, LEAST_GROWTH = 0.25, 10
DEPTHS_FOR_A_FIT = 3
_TREES = "uniform trees"


def check(run: Run) -> Claim | None:
    rows = minimax_counts(run, deepening=False)
    if (
        rows.empty
        or len(rows[["agent_depth", *rows.filter(["game_height"])]].drop_duplicates()) < 2
    ):
        return None
    done = completed(rows)
    parts, fits = [], []
    if not on_games(rows, *run.traits.regular_trees).empty:
        fits = _fit_trees(run, on_games(done, *run.traits.regular_trees))
        parts.append(_trees_part(fits, on_games(done, *run.traits.regular_trees)["game_branching"]))
    trees = list(fits)
    for scope, searches in by_board(run, rows):
        if (tree := RealTree.of(run, searches)) and tree.growth:
            fitted = _fit_board(scope, tree, tree.growth)
            fits.append(fitted[0])
            parts.append(fitted[1])
    if not parts:
        return None
    if parts[0].scope != _TREES:
        parts.insert(0, not_run(_TREES, "minimax at two depths on game=uniform"))
    table = pd.DataFrame(fits)
    gist = ""
    if parts[0].verdict == HOLDS and len(trees) > 1:
        error = max(1e-5, *(abs(fit["base"] / fit["b"] - 1) for fit in trees))
        gist = f"on {len(trees)} uniform trees, each ply multiplies them by b, within {error:.3%}"
    return Claim(
        id="exponential_growth",
        gist=gist,
        statement="Minimax's nodes grow exponentially with depth.",
        prediction="nodes ∝ b^d, where b is the branching factor",
        rule=(
            "The base is fitted to log nodes against depth, over the deeper half of the depths and "
            "at least four. A tree counts if its lower terms have died out by then. Holds if every "
            f"base is within {TOLERANCE:.0%} of b; fails if the 95% interval of one is wholly "
            "outside that. A real game has no one b, so there the question is whether growth is "
            f"exponential. It holds if, over {DEPTHS_FOR_A_FIT} depths or more and a "
            f"{LEAST_GROWTH}-fold rise, the nodes at every depth are within {MISFIT:.0%} of the "
            "best straight line. It fails if the 95% interval at one depth is beyond "
            "that. The legal moves are the mean in the positions that were expanded."
        ),
        parts=parts,
        table=table,
        charts=[_chart(table), *_games_chart(run, done, table)] if fits else [],
        left_out_counts=left_out(rows),
    )


def _fit(scope: str, b: float, growth: Growth, nodes: Measured) -> dict[str, Any]:
    return {
        "scope": scope,
        "b": float(b),
        **with_interval("base", growth.base),
        "depths": growth.span.replace(" to ", "–"),
        "searches": int(nodes.rows["cell"].isin(growth.levels.index).sum()),
    }


def _fit_trees(run: Run, rows: pd.DataFrame) -> list[dict[str, Any]]:
    fits = []
    for cell, own in groups(rows, ["game_branching"]):
        b, nodes = cell["game_branching"], series_of(run, own, "nodes", "depth")
        if not (nodes and (growth := fit_growth(nodes, nodes.cells["depth"].astype(float)))):
            continue
        sizes = [theory.tree_size(b, int(depth)) for depth in growth.levels]
        if abs(growth.base_of(sizes) / b - 1) <= 0.8 * TOLERANCE:  # or even exact counts would fail
            verdict = within(growth.base.over(b), TOLERANCE)
            fits.append(_fit(_TREES, b, growth, nodes) | {"verdict": verdict})
    return fits


def _trees_part(fits: list[dict[str, Any]], branchings: pd.Series) -> Part:
    if not fits:
        return Part(_TREES, INCONCLUSIVE, "no tree is deep enough at two depths", 0)
    worst = max(fits, key=lambda fit: abs(fit["base"] / fit["b"] - 1))
    shallow = [f"{b:g}" for b in sorted(set(branchings.dropna()) - {fit["b"] for fit in fits})]
    base = spoken(interval_of(worst, "base"), ".4f")
    return Part(
        _TREES,
        all_of(fit["verdict"] for fit in fits),
        f"each ply multiplies the nodes by {base} at b = {worst['b']:g}"
        + (", and by a factor closer still to b for the other trees" if len(fits) > 1 else "")
        + (f"; those with b = {listed(shallow)} were too shallow to test" if shallow else ""),
        sum(fit["searches"] for fit in fits),
    )


def _fit_board(scope: str, tree: RealTree, growth: Growth) -> tuple[dict[str, Any], Part]:
    depths, b, verdict = growth.levels.to_numpy(), tree.legal_moves, INCONCLUSIVE
    logs = np.log(tree.nodes.raw.means[growth.levels.index])
    measurement = (
        f"nodes grow ×{spoken(growth.base, '.2f')} a ply over depths {growth.span}, "
        f"in {plural(growth.samples, 'position')}"
    )
    if len(depths) < DEPTHS_FOR_A_FIT or np.exp(logs[-1] - logs[0]) < LEAST_GROWTH:
        measurement += (
            f"; it takes {DEPTHS_FOR_A_FIT} depths and a {LEAST_GROWTH}-fold rise to test the shape"
        )
    else:
        worst = _worst_misfit(tree.nodes, growth)
        measurement += f", and stray from that by {worst.estimate - 1:.0%} at most"
        if simultaneous(worst.at_worst, len(depths)).low > 1 + MISFIT:
            first, *_, last = np.exp(np.diff(logs) / np.diff(depths))
            verdict = FAILS
            measurement += f", as the growth goes from ×{first:.1f} to ×{last:.1f}"
        elif worst.estimate <= 1 + MISFIT and not worst.has_voids:
            verdict = HOLDS
    measurement += f". There are {b:.2f} legal moves{_reason_for_gap(tree, growth)}"
    part = Part(scope, verdict, measurement, growth.samples)
    if growth.samples > 1:
        part = needing_samples(part)
    return _fit(scope, b, growth, tree.nodes) | {"verdict": part.verdict}, part


def _worst_misfit(nodes: Measured, growth: Growth) -> Interval:
    """Return the factor by which the nodes at any depth lie furthest from an exponential."""
    depths, cells = growth.levels.to_numpy(), [nodes.evenly([cell]) for cell in growth.levels.index]
    on_the_line = 1 / len(depths) + np.outer(depths - depths.mean(), slope_weights(depths))
    misfits = (nodes.raw.sum_of_logs(cells, own) for own in np.eye(len(depths)) - on_the_line)
    worst = max(filter(None, misfits), key=lambda misfit: abs(misfit.estimate))
    return (worst if worst.estimate > 0 else worst.negated()).map(np.exp)


def _reason_for_gap(tree: RealTree, growth: Growth) -> str:
    base, b, counts = growth.base.estimate, tree.legal_moves, tree.counts.loc[growth.levels.index]
    if base > (1 - TOLERANCE) * b:
        return ""
    # All that a search one ply shallower visits is expanded now, unless its game is over.
    finished = (1 - counts["expanded"] / counts["nodes"].shift())[
        counts["depth"].diff() == 1
    ].mean()
    share = f"{finished:.1%} of" if pd.notna(finished) else "some of"
    return (
        f", and the base is {1 - base / b:.1%} lower, since {share} the nodes above the last ply "
        "are finished games, which have no moves"
    )


def _chart(table: pd.DataFrame) -> Chart:
    return Chart(
        "exponential_growth",
        "The fitted base, with its 95% interval. On the dashed line it equals b.",
        points_of(table, "b", "base").assign(series=table["scope"], predicted=table["b"]),
        x_title="branching factor b, or mean legal moves",
        y_title="fitted base",
        log_x=True,
        log_y=True,
        shared_theory=True,
        theory="theory: base = b",
    )


def _games_chart(run: Run, minimax: pd.DataFrame, fits: pd.DataFrame) -> list[Chart]:
    """Set each real game's nodes against b^d, for its own b, with and without pruning."""
    legal_moves_of = dict(fits.loc[fits["scope"] != _TREES, ["scope", "b"]].to_numpy())
    pruned = completed(depth_limited(run, run.traits.plain_pruning, deepening=False))
    points = [
        {"panel": panel, "series": game, "x": size, "y": nodes, "predicted": factor * size**power}
        for panel, rows, factor, power in [
            ("minimax", minimax, 1, 1),
            ("alpha-beta", pruned, 2, 0.5),
        ]
        for game, own in by_board(run, rows)
        if game in legal_moves_of
        for depth, nodes in _mean_nodes(own).items()
        for size in [legal_moves_of[game] ** depth]
    ]
    caption = (
        "Mean nodes in real games, against b^d for each game's mean legal moves. Minimax's dashed "
        "line is b^d, and alpha-beta's is 2 b^(d/2), which only a perfect order of moves reaches."
    )
    style: dict[str, Any] = {"log_x": True, "log_y": True, "shared_theory": True}
    style["theory"] = "theory: b^d; with pruning, at best 2b^(d/2)"
    chart = Chart(
        "exponential_growth.games",
        caption,
        pd.DataFrame(points),
        "legal moves to the power of the depth",
        "nodes",
        **style,
    )
    return [chart] if points else []


def _mean_nodes(searches: pd.DataFrame) -> pd.Series:
    """Take the depths that some search reached, since past the game's end b^d means nothing."""
    by_depth = searches.astype({"nodes": float}).groupby("agent_depth")
    means = by_depth["nodes"].mean()
    return means[by_depth["depth"].max() >= means.index]
