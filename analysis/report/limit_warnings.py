"""Warnings that a limit did not do what its user meant."""

from collections.abc import Iterator

import pandas as pd

from analysis.runs.factors import is_among, is_timed, value_label
from analysis.runs.loading import Run
from analysis.traits import Traits
from analysis.wording import SIDES, plural

#: A search that one of these limits ended has this `stop`.
_STOPS = {"depth": "depth", "nodes": "nodes", "time_ms": "time", "game_time_ms": "time"}
_NAMED = 6
#: A clock must tick this many times within a limit, to measure it.
TICKS_A_LIMIT = 10


def idle_limits(run: Run) -> Iterator[str]:
    """Name each value of a limit that ended no search in its study."""
    for name, study in run.studies.items():
        if (rows := run.rows_of(study)).empty:
            continue
        if study.trial_kind == "search":
            stops = {"agent": _search_stops(rows)}
        else:
            moves = run.of_studies([name]).columns("moves", "trial", "side", "stop")
            stops = {side: _game_stops(rows, moves, side) for side in SIDES}
        for limit in _STOPS:
            uses = pd.concat(
                _uses(rows, own, side, limit, run.traits) for side, own in stops.items()
            )
            binds = uses.groupby(["owner", "level"], observed=True)["binds"].any()
            idle = [f"{owner}.{limit}={value_label(level)}" for owner, level in binds.index[~binds]]
            if idle:
                listed = ", ".join([*idle[:_NAMED], "..."] if len(idle) > _NAMED else idle)
                yield (
                    f"Never reached in {name}: {listed}. Another limit, or a proof, ended each of "
                    "those searches first."
                )


def _search_stops(searches: pd.DataFrame) -> pd.DataFrame:
    """Say of each search whether it `is_complete`, and whether it had each limit's `stop`."""
    stops = {stop: searches["stop"] == stop for stop in _STOPS.values()}
    return pd.DataFrame({"is_complete": ~searches["stop"].isin(["guard", "error"]), **stops})


def _game_stops(games: pd.DataFrame, moves: pd.DataFrame, side: str) -> pd.DataFrame:
    """Say the same of each game, where it is true of any move that this side made in its pair."""
    is_own = moves["side"] == side
    return pd.DataFrame(
        {
            name: is_among(games["trial"], moves["trial"][is_own & chosen])
            for name, chosen in _search_stops(moves).items()
        }
    )


def _uses(
    rows: pd.DataFrame, stops: pd.DataFrame, side: str, limit: str, traits: Traits
) -> pd.DataFrame:
    """For one side's limit, list whose it is, its level, and whether it ended a search."""
    # Random play ignores all limits, outsiders keep their own, and MCTS never stops at a depth.
    without_stops = traits.algorithms(searches=False)
    without_stops += traits.algorithms(needs_limit=True) if limit == "depth" else []
    chosen = rows[f"{side}_{limit}"].notna() & ~rows[f"{side}_algorithm"].isin(without_stops)
    chosen &= stops["is_complete"]
    rows = rows.loc[chosen, rows.columns.intersection([f"{side}_{limit}", f"{side}_name"])]
    owner = pd.Series(side, rows.index)
    if f"{side}_name" in rows:
        names = rows[f"{side}_name"].astype(object)
        owner = owner.where(names.isna(), "agents." + names.astype("str"))
    binds = stops.loc[chosen, _STOPS[limit]]
    uses = {"owner": owner, "level": rows[f"{side}_{limit}"], "binds": binds}
    return pd.DataFrame(uses).astype({"level": float}).drop_duplicates()


def clock_warnings(run: Run) -> Iterator[str]:
    in_games = run.columns("moves", "seconds_waited")["seconds_waited"]
    waited = pd.concat([run.searches["seconds_waited"], in_games]).dropna()
    if searches := int((waited > 0).sum()):
        yield (
            f"Off the clock: in {plural(searches, 'search')} a plug-in waited, or worked in "
            f"another thread, for {waited.sum():,.2f} s in all. The CPU clock does not count that, "
            "so their times are too low, and timed ones were ended early. Set agent.clock=wall."
        )
    limits = pd.Series(list(_shortest_cpu_limits(run)), dtype=float)
    tick = max((machine.get("cpu_tick_ms", 0) for machine in run.manifest["machines"]), default=0)
    if limits.min() < TICKS_A_LIMIT * tick:
        yield (
            f"Coarse clock: a machine's CPU clock moves in ticks of {tick:g} ms, and cannot keep a "
            f"limit of {limits.min():g} ms. Set agent.clock=wall, or limit agent.nodes."
        )
    if _has_timed_rows(run):
        yield from _mixed_versions(run)


def _sides(run: Run) -> Iterator[tuple[pd.DataFrame, str]]:
    sides = [(run.searches, "agent"), (run.games, "agent"), (run.games, "opponent")]
    return ((rows, side) for rows, side in sides if len(rows))


def _shortest_cpu_limits(run: Run) -> Iterator[float]:
    for rows, side in _sides(run):
        for limit in ("time_ms", "game_time_ms"):
            yield rows.loc[rows[f"{side}_clock"] == "cpu", f"{side}_{limit}"].min()


def _has_timed_rows(run: Run) -> bool:
    return any(is_timed(rows, side).any() for rows, side in _sides(run))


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
