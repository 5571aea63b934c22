"""Warnings that a limit did not do what its user meant."""

from collections.abc import Iterator

import pandas as pd

from analysis.runs.factors import is_timed, value_label
from analysis.runs.loading import Run
from analysis.tables.search_counts import search_counts
from analysis.tables.summaries import completed
from analysis.wording import listed, plural

#: A search that one of these limits ended has this `stop`.
_STOPS = {"depth": "depth", "nodes": "nodes", "time_ms": "time", "game_time_ms": "time"}
_STOPS |= {"playouts": "playouts"}
#: On average, a limit is not kept if so small or so large a share of it is used.
_KEPT = {"nodes": (0.5, 1.5), "depth": (0.75, 1.25)}
_NAMED = 6
#: A clock must tick this many times within a limit, to measure it.
TICKS_A_LIMIT = 10


def _owners(counts: pd.DataFrame) -> pd.Series:
    """Return the section of the config in which each search's limits were set."""
    names = counts.get("agent_name", pd.Series(None, counts.index))
    return counts["side"].where(names.isna(), "agents." + names.astype("str"))


def idle_limits(run: Run) -> Iterator[str]:
    """Name each value of a limit that ended no search in its study."""
    by_study = dict(iter(completed(search_counts(run)).groupby("study")))
    # Random play ignores limits, and outsiders keep their own. A whole search may heed a limit,
    # and return in time.
    without_stops = [*run.traits.algorithms(searches=False), *run.traits.whole_searches]
    for name in filter(by_study.__contains__, run.studies):
        counts = by_study[name]
        counts = counts[~counts["agent_algorithm"].isin(without_stops)]
        is_mcts = counts["agent_algorithm"].isin(run.traits.algorithms(needs_limit=True))
        heeding = {"depth": counts[~is_mcts], "playouts": counts[is_mcts]}
        for limit in (limit for limit in _STOPS if f"agent_{limit}" in counts):
            searches = heeding.get(limit, counts)
            level = searches[f"agent_{limit}"].astype(float)
            binds = (searches["stop"] == _STOPS[limit]).groupby([_owners(searches), level]).any()
            idle = [f"{who}.{limit}={value_label(value)}" for who, value in binds.index[~binds]]
            if idle:
                named = ", ".join([*idle[:_NAMED], "..."] if len(idle) > _NAMED else idle)
                yield f"Never reached in {name}: {named}. Another limit or a proof came first."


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


def player_limits(run: Run) -> Iterator[str]:
    """Tell of each class or engine that did not keep the limits that it was given."""
    if (counts := completed(search_counts(run))).empty:
        return
    counts = counts[counts["agent_algorithm"].isin(run.traits.players)]
    counts = counts.assign(who=_owners(counts))
    for study, searches in counts.groupby("study", sort=False):
        is_engine = searches["agent_algorithm"].isin(run.traits.algorithms(is_engine=True))
        if unkept := [text for limit in _KEPT for text in _unkept(searches[is_engine], limit)]:
            yield (
                f"Limits not kept in {study}: {listed(unkept, most=_NAMED)}. Those rows do not "
                "show what such a limit buys."
            )
        yield from _late_moves(str(study), searches)


def _unkept(counts: pd.DataFrame, limit: str) -> Iterator[str]:
    """Leave out the searches that a mate or another limit ended."""
    counts = counts[counts["stop"].isin([limit, "player"])]
    used = counts["nodes"] if limit == "nodes" else counts["depth"] * counts["count"]
    terms = pd.DataFrame({"used": used, "searches": counts["count"] * used.notna()})
    keys = [counts["who"], counts.get("agent_player"), counts[f"agent_{limit}"].astype(float)]
    least, most = _KEPT[limit]
    for who, player, level, total, searches in terms.groupby(keys).sum().reset_index().to_numpy():
        limited = f"{player} at {who}.{limit}={value_label(level)}"
        if not searches:
            yield f"{limited} never said what it used"
        elif not least <= (mean := total / searches) / level <= most:
            yield f"{limited} reported {mean:,.{int(limit == 'depth')}f} on average"


def _late_moves(study: str, counts: pd.DataFrame) -> Iterator[str]:
    sums = counts.groupby("who")[["overran", "count"]].sum()
    late = sums[sums["overran"] > 0].sort_values("overran", ascending=False, kind="stable")
    if shares := [
        f"{who} in {over:,.0f} of {moves:,.0f}" for who, over, moves in late.itertuples()
    ]:
        side = "opponent" if list(late.index) == ["opponent"] else "agent"
        yield (
            f"Late moves in {study}: {listed(shares, most=_NAMED)}. They came within the margin, "
            f"and were allowed; with {side}.margin_ms=0, a late move forfeits its game."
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
