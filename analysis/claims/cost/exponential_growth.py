"""Nodes grow exponentially with depth, and the base is the branching factor."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.claims.selections import (
    ASYMPTOTIC_SIZE,
    REGULAR_TREES,
    by_board,
    is_asymptotic,
    minimax_counts,
    on_games,
)
from analysis.claims.verdicts import (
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
from analysis.stats.intervals import Interval, growth_factor, mean_interval
from analysis.tables.summaries import completed, interval_of, left_out, with_interval
from analysis.wording import plural

TOLERANCE = 0.01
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
    if not on_games(rows, *REGULAR_TREES).empty:
        fits = _fit_trees(on_games(done, *REGULAR_TREES))
        parts.append(_trees_part(fits))
    for scope, searches in by_board(done[done["agent_depth"].notna()]):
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
        statement="Each further ply multiplies minimax's nodes by the branching factor.",
        prediction="nodes ∝ b^d",
        rule=(
            "The base is fitted to log nodes against depth, where the tree has about "
            f"{ASYMPTOTIC_SIZE:,} nodes or more and the lower terms have died out. Holds if every "
            f"base is within {TOLERANCE:.0%} of b; fails if the 95% interval of one is wholly "
            "outside that. On a real game each position has its own fit, and b is the mean number "
            "of legal moves in the positions that its searches expanded; a line that ends "
            "early adds no nodes, and lowers the base but not b."
        ),
        parts=parts,
        table=table,
        charts=[_chart(table)] if fits else [],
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
        f"the fitted base furthest from b, of {len(fits)}, is {base} at b = {worst['b']:g}",
        sum(fit["searches"] for fit in fits),
    )


def _fit_board(scope: str, rows: pd.DataFrame) -> tuple[dict[str, Any], Part] | None:
    rows = rows.drop_duplicates(["sample", "agent_depth"]).astype({"nodes": float, "leaves": float})
    nodes = rows.pivot(index="sample", columns="agent_depth", values="nodes")
    nodes = nodes.loc[:, nodes.mean() >= ASYMPTOTIC_SIZE].dropna()
    if nodes.empty or nodes.shape[1] < 2:
        return None
    leaves = rows.pivot(index="sample", columns="agent_depth", values="leaves")
    expanded = nodes - leaves.loc[nodes.index, nodes.columns]
    bases = np.array([growth_factor(nodes.columns, counts).estimate for counts in nodes.to_numpy()])
    # Every node but the root is one legal move. The fit spans the steps after its first depth.
    legal_moves = ((nodes - 1) / expanded).iloc[:, 1:].mean(axis=1).to_numpy()
    # All that a search one ply shallower visits is expanded now, unless its game is over.
    finished = (
        (1 - expanded / nodes.shift(axis=1)).loc[:, nodes.columns.diff() == 1].mean(axis=None)
    )
    ratio = mean_interval(bases / legal_moves)
    verdict = within(ratio, TOLERANCE)
    fit = _fit(scope, legal_moves.mean(), mean_interval(bases), nodes.columns, nodes.size)
    measurement = (
        f"base {bases.mean():.2f} against {legal_moves.mean():.2f} legal moves, "
        f"a ratio of {spoken(ratio, '.3f')} over {plural(len(nodes), 'position')}"
    )
    if pd.notna(finished):
        measurement += f"; {finished:.1%} of the nodes above the last ply are finished games"
    part = needing_samples(Part(scope, verdict, measurement, len(nodes)))
    return fit | {"verdict": part.verdict}, part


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
