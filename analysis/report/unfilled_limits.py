"""A time limit may be so short that starting and stopping, and not search, take most of it."""

from collections.abc import Iterator

import pandas as pd

from analysis.runs.factors import factors_of, group_numbers
from analysis.runs.loading import Run
from analysis.tables.search_counts import search_counts
from analysis.wording import listed, plural

#: A limit is not filled if it buys less than this share of the node rate of a longer one.
_LEAST_SHARE_OF_RATE = 0.25
#: To tell, so many searches must have run out of time, or else all of them.
_FEWEST_SEARCHES = 10


def unfilled_limits(run: Run) -> Iterator[str]:
    if (counts := search_counts(run)).empty:
        return
    timed = counts["agent_time_ms"].notna() & ~counts["agent_algorithm"].isin(run.traits.players)
    # Without deepening there is no answer until the one pass ends, however well it fills the time.
    is_one_pass = ~counts["agent_deepening"].astype(bool) & counts["agent_algorithm"].isin(
        run.traits.depth_first
    )
    for name in run.studies:
        in_study = timed & (counts["study"] == name)
        yield from _unfinished_passes(name, counts[in_study & is_one_pass])
        keys = [
            f"{side}.time_ms={limit:g}"
            for side, searches in counts[in_study & ~is_one_pass].groupby("side")
            for limit in _unfilled(searches)
        ]
        if keys:
            yield (
                f"Too short in {name}: {listed(keys, most=6)}. Search does not fill such a limit "
                "on this machine, so those rows largely measure what it costs to start and stop "
                "one. Raise the limit, or limit nodes."
            )


def _unfinished_passes(study: str, counts: pd.DataFrame) -> Iterator[str]:
    for side, searches in counts[counts["stop"] == "time"].groupby("side"):
        limits = listed(f"{limit:g}" for limit in sorted(searches["agent_time_ms"].unique()))
        count = plural(int(searches["count"].sum()), "search")
        yield (
            f"No answer in {study}: {count} did not finish one pass in {limits} ms. "
            f"Try {side}.deepening=true."
        )


def _unfilled(counts: pd.DataFrame) -> list[float]:
    others = set(factors_of(counts, "game", "agent")) - {"agent_time_ms", "agent_name"}
    agent = group_numbers(counts, sorted(others)).rename("agent")
    is_stopped = counts["stop"] == "time"
    terms = counts[["count", "nodes", "allowed", "late"]]
    terms = terms.assign(no_depth=counts["count"] * (counts["depth"] == 0))
    terms = terms.where(is_stopped, 0, axis=0).assign(in_time=~is_stopped)
    sums = terms.groupby([agent, counts["agent_time_ms"].astype(float).rename("limit")]).sum()
    sums = sums[(sums["count"] >= _FEWEST_SEARCHES) | (sums["in_time"] == 0)]
    rate = sums["nodes"] / sums["allowed"]
    # A shorter limit is no yardstick: its overrun, or the few cheap nodes at the top, inflate it.
    best_from_here_up = rate.iloc[::-1].groupby("agent").cummax().iloc[::-1]
    is_unfilled = rate < _LEAST_SHARE_OF_RATE * best_from_here_up
    # Nor is a limit filled if its searches mostly are late, or finish no depth.
    is_unfilled |= sums[["no_depth", "late"]].max(axis=1) > sums["count"] / 2
    return sorted(set(sums.index[is_unfilled.astype(bool)].get_level_values("limit")))
