"""A node rate and a time limit say how deep a search gets."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.claims import theory
from analysis.claims.outcomes import Check, Outcome, not_run, studies_in
from analysis.claims.requirements import requiring
from analysis.claims.rules import (
    FAILS,
    HOLDS,
)
from analysis.claims.selections import minimax_counts, on_games
from analysis.facts import Fact, fact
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


def check(run: Run) -> Outcome | None:
    calibrating = on_games(minimax_counts(run), "uniform")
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
    checks = [
        _prediction_check(scope, cells)
        for scope, cells in [
            (f"minimax, {LONG_MS:g} ms or more", minimax[is_long[minimax.index]]),
            (f"minimax, under {LONG_MS:g} ms", minimax[~is_long[minimax.index]]),
        ]
        if len(cells)
    ]
    if not is_long[minimax.index].any():
        checks.insert(0, not_run(f"minimax, {LONG_MS:g} ms or more", "a longer agent.time_ms"))
    pruned = table[is_long & table["algorithm"].isin(run.traits.plain_pruning)]
    return Outcome(
        id="depth_from_time",
        checks=checks,
        table=table,
        left_out_counts=left_out_counts,
        studies=studies_in(fixed, timed),
        notes=[
            fact("node_rates", millions=list(minimax["rate"] / 1e6), textbook=TEXTBOOK_RATE / 1e6),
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


def _prediction_check(scope: str, cells: pd.DataFrame) -> Check:
    gaps = cells["median_depth"] - cells["predicted"]
    right = gaps.abs() <= 1
    searches = int(cells["searches"].sum())
    counts = {"within": int(right.sum()), "exact": int((gaps == 0).sum()), "cells": len(cells)}
    facts = [fact("depths_predicted", **counts)]
    if not right.all():
        facts.append(fact("worst_depth", **cells.loc[gaps.abs().idxmax()]))
    return Check(scope, HOLDS if right.all() else FAILS, searches, facts)


def _gain_by_pruning(cells: pd.DataFrame) -> Fact:
    longest = cells.loc[cells["time_ms"].idxmax()]
    depth, where = interval_of(longest, "depth"), longest[["time_ms", "b"]]
    return fact("gain_by_pruning", depth=depth, gain=depth.estimate - longest["bound"], **where)
