"""A node rate and a time limit say how deep a search gets."""

import math
from collections.abc import Iterator

import pandas as pd

from analysis.claims import theory
from analysis.claims.outcomes import Check, Outcome, not_run, studies_in
from analysis.claims.requirements import requiring
from analysis.claims.rules import FAILS, HOLDS
from analysis.claims.selections import minimax_counts, on_regular_trees
from analysis.facts import Fact, fact
from analysis.runs.compact import only
from analysis.runs.factors import factors_of, groups, overrides_of
from analysis.runs.loading import Run
from analysis.stats.samples import mean_of
from analysis.tables.summaries import completed, interval_of, left_out, with_interval

ABOUT_BUDGETS = True
#: A search that calibrates a rate is at least this large, so that its set-up does not count.
MIN_CALIBRATION_NODES = 100_000
#: Each depth takes microseconds to start, which the theory leaves out. From here on that is little.
LONG_MS = 1.0
TEXTBOOK_RATE = 1e9
#: In one game, a node is the same work wherever these are the same.
_SAME_WORK = ["agent_evaluator", "agent_ordering", "agent_clock"]


def check(run: Run) -> Outcome | None:
    if (calibrating := _on_endless_trees(run, minimax_counts(run))).empty:
        return None
    fixed = completed(calibrating)
    fixed = fixed[(fixed["nodes"] >= MIN_CALIBRATION_NODES) & (fixed["seconds"] > 0)]
    textbook, free = run.traits.algorithms(is_textbook=True), ("time_ms", "deepening", "ordering")
    timed = requiring(run, _on_endless_trees(run, run.searches), textbook, free)
    asked = pd.concat([rows[["trial", "stop"]] for rows in (calibrating, timed)])
    deepens = timed["agent_deepening"].astype(bool)
    timed = timed[(timed["stop"] == "time") & deepens & (timed["game_branching"] > 1)]
    table = pd.DataFrame(_cells(run, timed, fixed))
    if table.empty or (minimax := table[table["algorithm"].isin(run.traits.full_width)]).empty:
        return None
    is_long, scope = minimax["time_ms"] >= LONG_MS, f"minimax, {LONG_MS:g} ms or more"
    checks = [not_run(scope, "a longer agent.time_ms")]
    if is_long.any():
        checks = [_prediction_check(scope, minimax[is_long])]
    if not is_long.all():
        checks.append(_prediction_check(f"minimax, under {LONG_MS:g} ms", minimax[~is_long]))
    pruned = table[
        (table["time_ms"] >= LONG_MS) & table["algorithm"].isin(run.traits.plain_pruning)
    ]
    notes = [fact("node_rates", millions=list(minimax["rate"] / 1e6), textbook=TEXTBOOK_RATE / 1e6)]
    notes += [_gain_by_pruning(cells) for _, cells in pruned.groupby("b")]
    return Outcome(checks, table, left_out(asked), studies_in(fixed, timed), notes=notes)


def _on_endless_trees(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """A finished game and the evaluator's guess are different work, so no tree may end."""
    trees = on_regular_trees(run, rows)
    return only(trees, trees["game_height"].isna()) if "game_height" in trees else trees


def _cells(run: Run, timed: pd.DataFrame, fixed: pd.DataFrame) -> Iterator[dict[str, object]]:
    work = [*factors_of(timed, "game"), *_SAME_WORK]
    rates = {
        overrides_of(cell, work): (rows["nodes"] / rows["seconds"]).median()
        for cell, rows in groups(fixed, work)
    }
    for cell, rows in groups(timed, [*work, "agent_algorithm", "agent_time_ms"]):
        if rate := rates.get(overrides_of(cell, work)):
            b, algorithm, time_ms = rows[
                ["game_branching", "agent_algorithm", "agent_time_ms"]
            ].iloc[0]
            seconds = time_ms / 1e3
            predicted = theory.deepest_within(b, rate * seconds)
            yield {
                "algorithm": algorithm,
                "b": b,
                "time_ms": time_ms,
                "searches": len(rows),
                "rate": rate,
                **with_interval("depth", mean_of(rows, rows["depth"])),
                "median_depth": float(rows["depth"].median()),
                "predicted": predicted if algorithm in run.traits.full_width else math.nan,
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
        facts.append(fact("worst_depth", **cells.iloc[gaps.abs().argmax()]))
    return Check(scope, HOLDS if right.all() else FAILS, searches, facts)


def _gain_by_pruning(cells: pd.DataFrame) -> Fact:
    longest = cells.iloc[cells["time_ms"].argmax()]
    depth, where = interval_of(longest, "depth"), longest[["time_ms", "b"]]
    return fact("gain_by_pruning", depth=depth, gain=depth.estimate - longest["bound"], **where)
