"""A claim names the families of algorithms, and the agent's keys, that it is about.

Every other key must be at its default, or be one that the algorithm or the game ignores. So
a new one changes no verdict until a claim asks.
"""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.hypotheses.reading import Hypothesis, read_hypothesis
from analysis.row_types import Row, Scalar
from analysis.runs.compact import only
from analysis.runs.factors import first_of_each, group_numbers, plain_rows
from analysis.runs.loading import Run
from analysis.runs.manifest import factor_defaults

#: These end a search.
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


def _is_ignored(run: Run, rows: pd.DataFrame, factor: str, side: str) -> NDArray[np.bool_]:
    kind = group_numbers(rows, who := ["game", f"{side}_algorithm"]).to_numpy()
    cells = plain_rows(first_of_each(rows[who], kind))
    return np.array([factor in run.traits.ignored(cell, side) for cell in cells])[kind]


def fixed_factors(run: Run, free: Iterable[str], side: str = "agent") -> dict[str, Scalar]:
    """Return the default of each of this side's keys that is not free to differ from it."""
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


def value_preserving_keys(run: Run) -> list[str]:
    """List the agent's keys that the run declares to change no value."""
    return [
        factor.removeprefix("agent_")
        for factor, declared in run.manifest["settings"].items()
        if factor.startswith("agent_") and not declared["changes_value"]
    ]


def hypothesis_of(keys: Row) -> Hypothesis:
    """Read a built-in claim that is stated as a user's hypothesis is. It chooses its own rows."""
    return read_hypothesis("built_in", {**keys, "study": "any"})
