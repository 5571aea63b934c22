"""A node rate and a time limit say how deep a search gets."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.claims import theory
from analysis.claims.requirements import requiring
from analysis.claims.selections import minimax_counts, on_games
from analysis.claims.verdicts import (
    FAILS,
    HOLDS,
    Claim,
    Part,
    not_run,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import groups
from analysis.runs.loading import Run
from analysis.stats.samples import mean_of
from analysis.tables.summaries import completed, interval_of, left_out, with_interval

#: A search that calibrates a rate is at least this large, so that its set-up does not count.
MIN_CALIBRATION_NODES = 100_000
#: Each depth takes microseconds to start, which the theory leaves out. From here on that is little.
LONG_MS = 1.0
TEXTBOOK_RATE = 1e9
_SAME_WORK = ["game_branching", "game_order", "agent_evaluator", "agent_ordering", "agent_clock"]


def check(run: Run) -> Claim | None:
    calibrating = on_games(minimax_counts(run, deepening=False), "uniform")
    if calibrating.empty:
        return None
    # A finished game and the evaluator's guess are different work, so no tree may end.
    fixed = completed(calibrating[calibrating["game_height"].isna()])
    fixed = fixed[(fixed["nodes"] >= MIN_CALIBRATION_NODES) & (fixed["seconds"] > 0)]
    rates = (
        (fixed["nodes"] / fixed["seconds"])
        .groupby([fixed[factor] for factor in _SAME_WORK], observed=True)
        .median()
    )
    free = ("time_ms", "deepening", "ordering")
    timed = requiring(
        run, on_games(run.searches, "uniform"), run.traits.algorithms(is_textbook=True), free
    )
    left_out_counts = left_out(
        pd.concat([rows[["trial", "stop"]] for rows in (calibrating, timed)])
    )
    timed = timed[
        (timed["stop"] == "time")
        & timed["game_height"].isna()
        & timed["agent_deepening"].astype(bool)
        & (timed["game_branching"] > 1)
    ]
    table = pd.DataFrame(_cells(run, timed, rates.to_dict()))
    if table.empty or (minimax := table[table["algorithm"].isin(run.traits.full_width)]).empty:
        return None
    is_long = table["time_ms"] >= LONG_MS
    parts = [
        _prediction_part(scope, cells)
        for scope, cells in [
            (f"minimax, {LONG_MS:g} ms or more", minimax[is_long[minimax.index]]),
            (f"minimax, under {LONG_MS:g} ms", minimax[~is_long[minimax.index]]),
        ]
        if len(cells)
    ]
    if not is_long[minimax.index].any():
        parts.insert(0, not_run(f"minimax, {LONG_MS:g} ms or more", "a longer agent.time_ms"))
    pruned = table[is_long & table["algorithm"].isin(run.traits.plain_pruning)]
    return Claim(
        id="depth_from_time",
        statement="A search's node rate and its time limit say how deep it gets.",
        prediction="d < log(rate × T) / log b",
        rule=(
            "Each b has its rate from separate fixed-depth searches. The predicted depth is the "
            "greatest d for which S(1) + … + S(d) ≤ rate × T. Holds if in every cell the median "
            "depth completed is within one ply of that, and fails otherwise. "
            f"Limits under {LONG_MS:g} ms are judged apart, since the theory has no term for the "
            "microseconds that each depth takes to start."
        ),
        parts=parts,
        table=table,
        charts=[_chart(table)],
        left_out_counts=left_out_counts,
        findings=[
            f"Minimax ran at {minimax['rate'].min() / 1e6:,.0f} to "
            f"{minimax['rate'].max() / 1e6:,.0f} million nodes a second, beside the textbook's "
            f"{TEXTBOOK_RATE / 1e6:,.0f} million.",
            *(_gain_by_pruning(cells) for _, cells in pruned.groupby("b")),
        ],
    )


def _cells(run: Run, timed: pd.DataFrame, rates: dict[Any, float]) -> Iterator[dict[str, Any]]:
    for cell, rows in groups(timed, [*_SAME_WORK, "agent_algorithm", "agent_time_ms"]):
        *work, algorithm, time_ms = cell.values()
        if rate := rates.get(tuple(work)):
            b, seconds = int(cell["game_branching"]), time_ms / 1e3
            yield {
                "algorithm": algorithm,
                "b": b,
                "time_ms": time_ms,
                "searches": len(rows),
                "rate": rate,
                **with_interval("depth", mean_of(rows, rows["depth"])),
                "median_depth": float(rows["depth"].median()),
                "predicted": theory.deepest_within(b, rate * seconds)
                if algorithm in run.traits.full_width
                else math.nan,
                "bound": math.log(rate * seconds, b),
                "textbook_bound": math.log(TEXTBOOK_RATE * seconds, b),
            }


def _prediction_part(scope: str, cells: pd.DataFrame) -> Part:
    gaps = cells["median_depth"] - cells["predicted"]
    right = gaps.abs() <= 1
    measurement = (
        f"of {len(cells)} cells, {right.sum()} are within a ply, {(gaps == 0).sum()} exact, and "
        f"{(cells['median_depth'] < cells['bound']).sum()} below the bound"
    )
    if not right.all():
        worst = cells.loc[gaps[~right].abs().idxmax()]
        measurement += (
            f"; at worst, depth {worst['median_depth']:g} for {worst['predicted']:g} predicted, at "
            f"b = {worst['b']} and {worst['time_ms']:g} ms"
        )
    searches = int(cells["searches"].sum())
    measurement += f", from {searches:,} searches"
    return Part(scope, HOLDS if right.all() else FAILS, measurement, searches)


def _gain_by_pruning(cells: pd.DataFrame) -> str:
    longest = cells.loc[cells["time_ms"].idxmax()]
    depth = interval_of(longest, "depth")
    return (
        f"In {longest['time_ms']:g} ms at b = {longest['b']}, alpha-beta completes depth "
        f"{spoken(depth, '.1f')}: {depth.estimate - longest['bound']:+.1f} on minimax's bound."
    )


def _chart(table: pd.DataFrame) -> Chart:
    table = table.assign(series=table["algorithm"], panel=[f"b = {b}" for b in table["b"]])
    textbook = table.drop_duplicates(["b", "time_ms"])
    textbook = textbook[["panel"]].assign(
        x=textbook["time_ms"], predicted=textbook["textbook_bound"], series="bound at 10⁹ nodes/s"
    )
    return Chart(
        "depth_from_time",
        "The mean depth completed, with its 95% interval. Minimax's dashed line is the depth "
        "predicted from its measured rate.",
        pd.concat([points_of(table, "time_ms", "depth"), textbook]),
        theory="theory: the deepest d whose passes fit in rate × T nodes",
        x_title="time limit T (ms)",
        y_title="depth (plies)",
        series_title="algorithm",
        log_x=True,
        y_range=(-1, table[["depth", "textbook_bound"]].max(axis=None) + 2),
    )
