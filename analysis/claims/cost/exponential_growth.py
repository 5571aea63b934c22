"""Nodes grow exponentially with depth, and the base is the branching factor."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.claims.cost.real_trees import DEPTHS_FOR_A_FIT, counts_by_depth, legal_moves
from analysis.claims.selections import (
    ASYMPTOTIC_SIZE,
    by_board,
    depth_limited,
    is_asymptotic,
    minimax_counts,
    on_games,
)
from analysis.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    Claim,
    Part,
    all_of,
    needing_samples,
    not_run,
    over,
    spoken,
    within,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import groups
from analysis.runs.loading import Run
from analysis.stats.intervals import (
    Interval,
    exponential,
    growth_factor,
    mean_interval,
    negated,
    simultaneous,
    slope_weights,
)
from analysis.tables.summaries import completed, interval_of, left_out, with_interval
from analysis.wording import plural

TOLERANCE = 0.01
#: On a real game the nodes may stray so far from an exponential, while they grow so many times.
MISFIT, LEAST_GROWTH = 0.25, 10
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
        fits = _fit_trees(on_games(done, *run.traits.regular_trees))
        parts.append(_trees_part(fits))
    for scope, searches in by_board(run, done):
        if fitted := _fit_board(scope, searches):
            fits.append(fitted[0])
            parts.append(fitted[1])
    if not parts:
        return None
    if parts[0].scope != _TREES:
        parts.insert(0, not_run(_TREES, "minimax at two depths on game=uniform"))
    table = pd.DataFrame(fits)
    return Claim(
        id="exponential_growth",
        statement="Minimax's nodes grow exponentially with depth.",
        prediction="nodes ∝ b^d, where b is the branching factor",
        rule=(
            "The base is fitted to log nodes against depth, where the tree has about "
            f"{ASYMPTOTIC_SIZE:,} nodes or more and the lower terms have died out. Holds if every "
            f"base is within {TOLERANCE:.0%} of b; fails if the 95% interval of one is wholly "
            "outside that. A real game has no one b, so there the question is whether growth is "
            f"exponential. It holds if, over {DEPTHS_FOR_A_FIT} depths or more and a "
            f"{LEAST_GROWTH}-fold rise, the nodes at every depth are within {MISFIT:.0%} of each "
            "position's own fit, on average. It fails if the 95% interval at one depth is beyond "
            "that. The legal moves are the mean in the positions that were expanded."
        ),
        parts=parts,
        table=table,
        charts=[_chart(table), *_games_chart(run, done, table)] if fits else [],
        left_out_counts=left_out(rows),
    )


def _fit(scope: str, b: float, base: Interval, depths: Any, searches: int) -> dict[str, Any]:
    return {
        "scope": scope,
        "b": float(b),
        **with_interval("base", base),
        "depths": f"{min(depths)}–{max(depths)}",
        "searches": searches,
    }


def _fit_trees(rows: pd.DataFrame) -> list[dict[str, Any]]:
    fits = []
    for cell, part in groups(rows, ["game_branching"]):
        b = cell["game_branching"]
        deep = part[[is_asymptotic(b, d) for d in part["depth"]]]
        means = deep.groupby("depth")["nodes"].mean()  # repeats of an exact count add nothing
        if len(means) >= 2:
            base = growth_factor(means.index, means)
            fit = _fit(_TREES, b, base, means.index, len(deep))
            fits.append(fit | {"verdict": within(over(base, b), TOLERANCE)})
    return fits


def _trees_part(fits: list[dict[str, Any]]) -> Part:
    if not fits:
        return Part(_TREES, INCONCLUSIVE, "no tree is deep enough at two depths", 0)
    worst = max(fits, key=lambda fit: abs(fit["base"] / fit["b"] - 1))
    base = spoken(interval_of(worst, "base"), ".4f")
    return Part(
        _TREES,
        all_of(fit["verdict"] for fit in fits),
        f"the fitted base is {base} at b = {worst['b']:g}"
        + (f", the furthest from b of {len(fits)}" if len(fits) > 1 else ""),
        sum(fit["searches"] for fit in fits),
    )


def _fit_board(scope: str, rows: pd.DataFrame) -> tuple[dict[str, Any], Part] | None:
    if (nodes := counts_by_depth(rows)).empty:
        return None
    depths, logs = nodes.columns.to_numpy(float), np.log(nodes.to_numpy())
    slopes = logs @ slope_weights(depths)
    base = _over_positions(np.exp(slopes))
    # How far each depth's count lies from its own position's exponential, as a logarithm.
    misfits = logs - logs.mean(axis=1, keepdims=True) - np.outer(slopes, depths - depths.mean())
    worst = max(map(_over_positions, misfits.T), key=lambda misfit: abs(misfit.estimate))
    worst = exponential(worst if worst.estimate > 0 else negated(worst))
    b, verdict = legal_moves(rows), INCONCLUSIVE
    measurement = (
        f"nodes grow ×{spoken(base, '.2f')} a ply over depths {depths[0]:g} to {depths[-1]:g}, "
        f"in {plural(len(nodes), 'position')}"
    )
    if len(depths) < DEPTHS_FOR_A_FIT or np.exp(logs[:, -1] - logs[:, 0]).mean() < LEAST_GROWTH:
        measurement += (
            f"; it takes {DEPTHS_FOR_A_FIT} depths and a {LEAST_GROWTH}-fold rise to test the shape"
        )
    else:
        measurement += f", and stray from that by {worst.estimate - 1:.0%} at most"
        if simultaneous(worst, len(depths)).low > 1 + MISFIT:
            first, *_, last = np.exp(np.diff(logs).mean(axis=0) / np.diff(depths))
            verdict = FAILS
            measurement += f", as the growth goes from ×{first:.1f} to ×{last:.1f}"
        elif worst.estimate <= 1 + MISFIT:
            verdict = HOLDS
    measurement += f". There are {b:.2f} legal moves{_reason_for_gap(rows, base.estimate, b)}"
    part = Part(scope, verdict, measurement, len(nodes))
    if len(nodes) > 1:
        part = needing_samples(part)
    return _fit(scope, b, base, nodes.columns, nodes.size) | {"verdict": part.verdict}, part


def _over_positions(values: Any) -> Interval:
    """One position's count is exact, and is no sample of anything."""
    return mean_interval(values) if len(values) > 1 else Interval(*[float(values[0])] * 3)


def _reason_for_gap(rows: pd.DataFrame, base: float, b: float) -> str:
    if base > (1 - TOLERANCE) * b:
        return ""
    nodes, leaves = (counts_by_depth(rows, measure) for measure in ("nodes", "leaves"))
    # All that a search one ply shallower visits is expanded now, unless its game is over.
    shares = 1 - (nodes - leaves) / nodes.shift(axis=1)
    finished = shares.loc[:, nodes.columns.diff() == 1].mean(axis=None)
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
