"""A time limit may be so short that starting and stopping, and not search, take most of it."""

from collections.abc import Iterator

import pandas as pd

from analysis.runs.factors import factors_of, group_numbers, is_among
from analysis.runs.loading import Run
from analysis.wording import SIDES, listed

#: A limit is not filled if it buys less than this share of the node rate of a longer one.
_LEAST_SHARE_OF_RATE = 0.25
#: Nor is it if its searches mostly take over so many times as long, or finish no depth.
_MOST_OVERRUN = 1.5
#: To tell either, so many searches must have run out of time, or else all of them.
_FEWEST_SEARCHES = 10
_COLUMNS = ("trial", "side", "stop", "depth", "nodes", "seconds", "seconds_allowed")


def unfilled_limits(run: Run) -> Iterator[str]:
    for name, study in run.studies.items():
        rows, keys = run.rows_of(study), []
        for side in (side for side in SIDES if f"{side}_time_ms" in rows):
            timed = rows[f"{side}_time_ms"].notna() & ~rows[f"{side}_algorithm"].isin(
                run.traits.players
            )
            if not timed.any():
                continue
            searches = rows.assign(side=side)
            if study.trial_kind == "match":
                searches = run.of_studies([name]).columns("moves", *_COLUMNS)
            limits = _unfilled(rows[timed].drop_duplicates("trial"), searches, side)
            keys += [f"{side}.time_ms={limit:g}" for limit in limits]
        if keys:
            yield (
                f"Too short in {name}: {listed(keys, most=6)}. Search does not fill such a limit "
                "on this machine, so those rows largely measure what it costs to start and stop "
                "one. Raise the limit, or limit nodes."
            )


def _unfilled(trials: pd.DataFrame, searches: pd.DataFrame, side: str) -> list[float]:
    limit = f"{side}_time_ms"
    own = searches[(searches["side"] == side) & is_among(searches["trial"], trials["trial"])]
    is_stopped = own["stop"] == "time"
    others = [
        name for name in factors_of(trials, "game", side) if name not in (limit, f"{side}_name")
    ]
    cells = pd.DataFrame({"agent": group_numbers(trials, others), "limit": trials[limit]})
    cells = cells.set_axis(trials["trial"].astype("str"))
    measures = pd.DataFrame(
        {
            "nodes": own["nodes"].astype(float),
            "allowed": own["seconds_allowed"],
            "has_no_depth": own["depth"] == 0,
            "is_late": own["seconds"] > _MOST_OVERRUN * own["seconds_allowed"],
            "searches": 1,
        }
    ).astype(float)
    measures = measures.where(is_stopped, 0, axis=0).assign(in_time=~is_stopped)
    by_trial = measures.groupby(own["trial"], observed=True).sum()
    sums = (
        cells.join(by_trial.set_axis(by_trial.index.astype("str")), how="inner")
        .groupby(["agent", "limit"])
        .sum()
    )
    sums = sums[(sums["searches"] >= _FEWEST_SEARCHES) | (sums["in_time"] == 0)]
    rate = sums["nodes"] / sums["allowed"]
    # A shorter limit is no yardstick: its overrun, or the few cheap nodes at the top, inflate it.
    best_from_here_up = rate.iloc[::-1].groupby("agent").cummax().iloc[::-1]
    is_unfilled = rate < _LEAST_SHARE_OF_RATE * best_from_here_up
    is_unfilled |= sums[["has_no_depth", "is_late"]].max(axis=1) > sums["searches"] / 2
    return sorted(set(sums.index[is_unfilled.astype(bool)].get_level_values("limit")))
