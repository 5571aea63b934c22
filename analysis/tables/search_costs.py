"""Tables of what a match's searches cost, and of how well searches kept to their time."""

import pandas as pd

from analysis.runs.factors import is_among, only
from analysis.runs.loading import Run

#: `efforts` reads these columns of `moves`.
EFFORT_COLUMNS = ("trial", "side", "nodes", "seconds", "depth", "stop")


def efforts_in(run: Run, trials: pd.Series | None = None) -> pd.DataFrame:
    """Return the `efforts` of the run's matches, or of these trials alone."""
    moves = run.columns("moves", *EFFORT_COLUMNS)
    return efforts(moves if trials is None else only(moves, is_among(moves["trial"], trials)))


def efforts(moves: pd.DataFrame) -> pd.DataFrame:
    """For each trial and side, sum the costs of its moves.

    Near the end a search stops at a proof, and its depth says nothing about its limit. So `plies`
    sums the depths of the `unproven` moves alone.
    """
    unproven = (moves["stop"] != "proven") & moves["depth"].notna()  # a class gives no depth
    counts = pd.DataFrame(
        {
            "moves": 1,
            "nodes": moves["nodes"].astype(float),  # an engine may not say, which leaves a gap
            "seconds": moves["seconds"],
            "unproven": unproven,
            "plies": moves["depth"].astype(float) * unproven,
        }
    )
    return counts.groupby([moves["trial"], moves["side"]], observed=True).sum(min_count=1)


def total(effort: pd.DataFrame, trials: pd.Series, side: str) -> pd.Series:
    """Return one side's sums over these trials, with its mean `depth`."""
    sums = effort.reindex(pd.MultiIndex.from_product([trials.unique(), [side]])).sum(min_count=1)
    sums["depth"] = sums["plies"] / sums["unproven"] if sums["unproven"] else float("nan")
    return sums


def overshoot(run: Run) -> pd.DataFrame:
    """Tabulate how far the searches that ran out of time passed their limit, by decade of limit."""
    stopped = []
    names = ["trial", "stop", "seconds", "seconds_allowed"]
    has_timed_moves = (run.columns("moves", "stop")["stop"] == "time").any()
    moves = run.columns("moves", *names) if has_timed_moves else pd.DataFrame()
    for main, rows in [(run.searches, run.searches), (run.games, moves)]:
        if len(rows):
            rows = rows.loc[rows["stop"] == "time", names]
            stretched = (main.filter(["agent_overtime", "opponent_overtime"]) > 1).any(axis=1)
            stopped.append(rows[~is_among(rows["trial"], main.loc[stretched, "trial"])])
    if not any(map(len, stopped)):
        return pd.DataFrame()
    times = [own[["seconds", "seconds_allowed"]] for own in stopped if len(own)]
    rows = pd.concat(times, ignore_index=True)
    edges = [0, *(10.0**power for power in range(-2, 10))]
    decade = pd.cut(
        rows["seconds_allowed"] * 1e3,
        [edge * (1 - 1e-9) for edge in edges],
        right=False,
        labels=False,
    )
    late = ((rows["seconds"] - rows["seconds_allowed"]) * 1e6).groupby(decade)
    return pd.DataFrame(
        {
            "limit_ms": f"{edges[int(index)]:g} to under {edges[int(index) + 1]:g}",
            "searches": len(micros),
            "median_µs": round(micros.median(), 1),
            "99th_percentile_µs": round(micros.quantile(0.99), 1),
            "worst_µs": round(micros.max(), 1),
        }
        for index, micros in late
    )
