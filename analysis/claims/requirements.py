"""A claim names the families of algorithms, and the settings, that it is about.

Every other setting must be at its default, or be one that the algorithm or the game ignores. So
a new one changes no verdict until a claim asks.
"""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from analysis.runs.compact import only
from analysis.runs.factors import first_of_each, group_numbers, plain_rows
from analysis.runs.loading import Run
from analysis.runs.manifest import factor_defaults

LIMITS = ("depth", "nodes", "time_ms", "game_time_ms")
#: These change what a depth costs, and never its value.
ACCELERATORS = ("deepening", "ordering", "table_mb", "aspiration")
#: These choose where to search on, and where to stop.
SELECTIVITY = ("quiescence", "settle", "extra_depth")
#: These share out a node or time limit.
PACING = ("overtime", "schedule")
#: A claim that compares like with like may allow them all, since it holds each fixed in a series.
TECHNIQUES = (*ACCELERATORS, *SELECTIVITY, *PACING)
#: Every search has some value of these, and none is a technique.
_ALWAYS_FREE = ("algorithm", "evaluator", "utility", "ties", "clock")


def meets(
    run: Run,
    rows: pd.DataFrame,
    algorithms: Collection[str],
    free: Iterable[str],
    side: str = "agent",
) -> pd.Series:
    """Say in which rows this side has one of the algorithms, and sets nothing but the `free`."""
    chosen = rows[f"{side}_algorithm"].isin(algorithms)
    fixed = fixed_factors(run, free, side)
    for factor in rows.columns.intersection(list(fixed)):
        is_usual = rows[factor].isna()
        if fixed[factor] is not None:
            is_usual |= rows[factor] == fixed[factor]
        if not is_usual.all():
            chosen &= is_usual | _is_ignored(run, rows, factor, side)
    return chosen.astype(bool)


def _is_ignored(run: Run, rows: pd.DataFrame, factor: str, side: str) -> Any:
    kind = group_numbers(rows, who := ["game", f"{side}_algorithm"]).to_numpy()
    cells = plain_rows(first_of_each(rows[who], kind))
    return np.array([factor in run.traits.ignored(cell, side) for cell in cells])[kind]


def fixed_factors(run: Run, free: Iterable[str], side: str = "agent") -> dict[str, Any]:
    """Return the default of each of this side's settings that is not free to differ from it."""
    allowed = {f"{side}_{name}" for name in (*_ALWAYS_FREE, *free)}
    return {
        factor: default
        for factor, default in factor_defaults(run.manifest).items()
        if factor.startswith(f"{side}_") and factor not in allowed
    }


def requiring(
    run: Run, rows: pd.DataFrame, algorithms: Collection[str], free: Iterable[str]
) -> pd.DataFrame:
    """Return the searches or games whose agent `meets` these requirements."""
    return rows if rows.empty else only(rows, meets(run, rows, algorithms, free))


def value_preserving_settings(run: Run) -> list[str]:
    """List the agent's settings that the run declares to change no value."""
    return [
        factor.removeprefix("agent_")
        for factor, setting in run.manifest["settings"].items()
        if factor.startswith("agent_") and not setting["changes_value"]
    ]
