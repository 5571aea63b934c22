"""Warnings that a limit did not do what its user meant."""

from collections.abc import Iterator

import pandas as pd

from analysis.runs.factors import is_timed, value_label
from analysis.runs.loading import Run
from analysis.tables.search_counts import search_counts
from analysis.tables.summaries import completed
from analysis.wording import plural

#: A search that one of these limits ended has this `stop`.
_STOPS = {"depth": "depth", "nodes": "nodes", "time_ms": "time", "game_time_ms": "time"}
_STOPS |= {"playouts": "playouts"}
_NAMED = 6
#: A clock must tick this many times within a limit, to measure it.
TICKS_A_LIMIT = 10


def idle_limits(run: Run) -> Iterator[str]:
    """Name each value of a limit that ended no search in its study."""
    by_study = dict(iter(completed(search_counts(run)).groupby("study")))
    for name in filter(by_study.__contains__, run.studies):
        counts = by_study[name]
        names = counts.get("agent_name", pd.Series(None, counts.index))
        owner = counts["side"].where(names.isna(), "agents." + names.astype("str"))
        for limit, stop in (own for own in _STOPS.items() if f"agent_{own[0]}" in counts):
            # Random play ignores limits, outsiders keep their own, and MCTS stops at no depth.
            without_stops = run.traits.algorithms(searches=False)
            without_stops += run.traits.algorithms(needs_limit=True) if limit == "depth" else []
            without_stops += run.traits.whole_searches  # which may heed a limit, and return in time
            level = counts[f"agent_{limit}"].astype(float)
            level = level.mask(counts["agent_algorithm"].isin(without_stops))
            if limit == "playouts":
                level = level.where(
                    counts["agent_algorithm"].isin(run.traits.algorithms(needs_limit=True))
                )
            binds = (counts["stop"] == stop).groupby([owner, level]).any()
            idle = [f"{who}.{limit}={value_label(value)}" for who, value in binds.index[~binds]]
            if idle:
                listed = ", ".join([*idle[:_NAMED], "..."] if len(idle) > _NAMED else idle)
                yield f"Never reached in {name}: {listed}. Another limit or a proof came first."


def unreported_moves(run: Run) -> Iterator[str]:
    """Name each whole search that a limit stopped before it had any move to play."""
    if (counts := search_counts(run)).empty:
        return
    whole = counts[counts["agent_algorithm"].isin(run.traits.whole_searches)]
    stopped = whole[(whole["depth"] == 0) & whole["stop"].isin(["nodes", "time"])]
    for name, searches in stopped.groupby("agent_algorithm")["count"].sum().items():
        total = whole.loc[whole["agent_algorithm"] == name, "count"].sum()
        yield (
            f"No move: a limit stopped {name} before it had reported one in {searches:,.0f} of "
            f"{total:,.0f} searches, so the first legal move was played. Call game.report(move, "
            "value) as it goes."
        )


def clock_warnings(run: Run) -> Iterator[str]:
    if (counts := search_counts(run)).empty:
        return
    if searches := int(counts["waiting"].sum()):
        yield (
            f"Off the clock: in {plural(searches, 'search')} a plug-in waited, or worked in "
            f"another thread, for {counts['seconds_waited'].sum():,.2f} s in all. The CPU clock "
            "does not count that, so their times are too low, and timed ones were ended early. "
            "Set agent.clock=wall."
        )
    on_the_cpu = counts[counts["agent_clock"] == "cpu"]
    limits = on_the_cpu[["agent_time_ms", "agent_game_time_ms"]].astype(float).min()
    tick = max((machine.get("cpu_tick_ms", 0) for machine in run.manifest["machines"]), default=0)
    if limits.min() < TICKS_A_LIMIT * tick:
        yield (
            f"Coarse clock: a machine's CPU clock moves in ticks of {tick:g} ms, and cannot keep a "
            f"limit of {limits.min():g} ms. Set agent.clock=wall, or limit agent.nodes."
        )
    if is_timed(counts).any():
        yield from _mixed_versions(run)


def _mixed_versions(run: Run) -> Iterator[str]:
    for earlier in run.manifest["earlier"]:
        if 0 < earlier["trials"] < run.trials_done:
            speed = earlier.get("speed")
            change = (
                f", and the next ran a sample of them {speed:.2f} times as fast" if speed else ""
            )
            yield (
                f"Mixed versions: {plural(earlier['trials'], 'trial')} ran under earlier code"
                f"{change}. A time limit buys more or less in the rest, and timed rows are pooled. "
                "For a number to cite, run it again into a fresh folder."
            )
