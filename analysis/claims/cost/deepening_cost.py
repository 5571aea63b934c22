"""Iterative deepening costs the same order as one search to its last depth."""

from typing import Any

import pandas as pd

from analysis.claims import theory
from analysis.claims.selections import (
    minimax_counts,
    on_games,
)
from analysis.claims.verdicts import (
    HOLDS,
    INCONCLUSIVE,
    Claim,
    Part,
    all_of,
    identity,
    needing_samples,
    spoken,
    within,
)
from analysis.figures.charts import Chart
from analysis.runs.factors import groups
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval, simultaneous
from analysis.stats.samples import mean_of
from analysis.tables.summaries import completed, interval_of, left_out, with_interval

NODE_TOLERANCE, TIME_TOLERANCE = 0.01, 0.10
#: In a smaller last pass, the microseconds that each pass takes to start would count.
MIN_TIMED_NODES = 1_000_000


def check(run: Run) -> Claim | None:
    rows = on_games(minimax_counts(run, deepening=True), *run.traits.regular_trees)
    if rows.empty:
        return None
    done = completed(rows)
    key, trials = ["trial", "depth"], pd.Index(done["trial"])
    passes = run.pieces("iterations", trials, "depth", "nodes", "seconds")
    last_pass = [own.merge(done[key]) for own in passes]
    if last_pass:
        done = done.merge(pd.concat(last_pass), how="left", on=key, suffixes=("", "_last"))
    cells = [_cell(part) for _, part in groups(done, ["game_branching", "depth"])]
    table = pd.DataFrame(cells)
    deepest = list({cell["b"]: cell for cell in cells if cell["b"] > 1}.values())
    deep = [cell for cell in deepest if _is_near_its_limit(cell)]
    in_nodes = _nodes_part(done, deep)
    return Claim(
        id="deepening_cost",
        gist=_node_ratios(deep) if in_nodes.verdict == HOLDS else "",
        statement="Iterative deepening costs the same order as one search to its last depth.",
        prediction="nodes = S(1) + … + S(d), and nodes / S(d) → b/(b − 1)",
        rule=(
            "In nodes, holds if every search has exactly that total, visits ply k "
            "(d − k + 1) times, and at the greatest depth of each b, if that is deep enough, "
            "the ratio to its last pass is "
            f"within {NODE_TOLERANCE:.0%} of b/(b − 1). In time, the same ratio must be within "
            f"{TIME_TOLERANCE:.0%}, where the last pass has {MIN_TIMED_NODES:,} nodes or more; it "
            "fails if its 95% interval is wholly outside that."
        ),
        parts=[in_nodes, *_time_part(deepest)],
        table=table,
        charts=[_chart(table[table["b"] > 1])] if deepest else [],
        left_out_counts=left_out(rows),
        summary=_summary([cell for cell in deepest if _is_near_its_limit(cell)]),
    )


def _summary(deep: list[dict[str, Any]]) -> str:
    extras = dict.fromkeys(
        f"{cell['node_ratio'] - 1:.0%} more nodes at b = {cell['b']}"
        for cell in deep[:1] + deep[-1:]
    )
    if not extras:
        return ""
    return (
        "Iterative deepening costs a constant factor: searching every depth in turn took "
        f"{', and '.join(extras)}, than searching only the last."
    )


def _cell(rows: pd.DataFrame) -> dict[str, Any]:
    b, d = int(rows["game_branching"].iat[0]), int(rows["depth"].iat[0])
    timed = rows[rows["seconds_last"] > 0]
    return {
        "b": b,
        "d": d,
        "searches": len(rows),
        "nodes": rows["nodes"].mean(),
        "predicted": float(sum(theory.deepening_nodes_by_ply(b, d))),
        "limit": b / (b - 1) if b > 1 else float("inf"),
        "node_ratio": (rows["nodes"] / rows["nodes_last"]).astype(float).mean(),
        **with_interval("time_ratio", mean_of(timed, timed["seconds"] / timed["seconds_last"])),
    }


def _is_near_its_limit(cell: dict[str, Any]) -> bool:
    """Say whether the exact totals themselves come well within the tolerance at this depth."""
    ratio = cell["predicted"] / theory.tree_size(cell["b"], cell["d"])
    return bool(abs(ratio / cell["limit"] - 1) <= 0.8 * NODE_TOLERANCE)


def _nodes_part(rows: pd.DataFrame, deep: list[dict[str, Any]]) -> Part:
    def is_exact(b: int, d: int, nodes: int, by_ply: Any) -> bool:
        predicted = theory.deepening_nodes_by_ply(b, d)
        return nodes == sum(predicted) and list(by_ply) == predicted

    columns = (rows[name] for name in ("game_branching", "depth", "nodes", "nodes_by_ply"))
    exact = identity(
        "uniform trees, in nodes", map(is_exact, *columns), "totals equal the theory's"
    )
    limits = [
        within(Interval(*[cell["node_ratio"] / cell["limit"]] * 3), NODE_TOLERANCE) for cell in deep
    ]
    ratios = _node_ratios(deep) or "no tree is deep enough for the limit"
    verdict = all_of([exact.verdict, *limits])
    return Part(exact.scope, verdict, f"{exact.measurement}; {ratios}", exact.samples)


def _node_ratios(deep: list[dict[str, Any]]) -> str:
    """Give the cost beside one search, on the narrowest and the widest tree that is deep enough."""
    ends = dict.fromkeys(
        f"{cell['node_ratio']:.3f} times as much at b = {cell['b']}"
        for cell in deep[:1] + deep[-1:]
    )
    return f"it costs {' and '.join(ends)}" if deep else ""


def _time_part(deepest: list[dict[str, Any]]) -> list[Part]:
    scope = "uniform trees, in time"
    timed = [cell for cell in deepest if theory.tree_size(cell["b"], cell["d"]) >= MIN_TIMED_NODES]
    if not timed:
        return [Part(scope, INCONCLUSIVE, "no search is long enough to time", 0)] if deepest else []

    worst = max(timed, key=lambda cell: abs(cell["time_ratio"] / cell["limit"] - 1))
    verdict = all_of(
        within(
            simultaneous(interval_of(cell, "time_ratio").over(cell["limit"]), len(timed)),
            TIME_TOLERANCE,
        )
        for cell in timed
    )
    ratio = interval_of(worst, "time_ratio")
    measurement = (
        f"the ratio is {spoken(ratio, '.2f')} against {worst['limit']:.2f} at b = {worst['b']}"
        + (f", the furthest from its limit of {len(timed)}" if len(timed) > 1 else "")
    )
    searches = sum(cell["searches"] for cell in timed)
    return [needing_samples(Part(scope, verdict, measurement, searches))]


def _chart(table: pd.DataFrame) -> Chart:
    common = table.assign(x=table["d"], predicted=table["limit"], series=table["b"].astype(str))
    in_time = {"time_ratio": "y", "time_ratio_low": "low", "time_ratio_high": "high"}
    points = pd.concat(
        [
            common.assign(y=table["node_ratio"], panel="in nodes"),
            common.rename(columns=in_time).assign(panel="in time")[
                [theory.tree_size(b, d) >= MIN_TIMED_NODES for b, d in table[["b", "d"]].to_numpy()]
            ],
        ]
    )
    return Chart(
        "deepening_cost",
        "The cost of all passes over that of the last, and its limit b/(b − 1). Any bars are "
        "95% intervals.",
        points,
        theory="theory: b/(b − 1)",
        x_title="last depth d (plies)",
        y_title="all passes / last pass",
        series_title="branching b",
        ordered_series=True,
    )
