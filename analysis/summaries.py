"""A study as a table with one row a cell, and how much of it was run."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from analysis.factors import factors_of, groups, is_timed, only
from analysis.intervals import Interval, mean_interval
from analysis.loading import Run
from analysis.match_statistics import elo_interval, match_score, padded_interval, scored_pairs
from analysis.run_format import COUNTERS, TABLES


def completed(searches: pd.DataFrame) -> pd.DataFrame:
    """The searches that neither failed nor were cut short by the guard."""
    return only(searches, ~searches["stop"].isin(["guard", "error"]))


def with_interval(name: str, interval: Interval) -> dict[str, float]:
    return {name: interval.estimate, f"{name}_low": interval.low, f"{name}_high": interval.high}


def study_table(run: Run, study: str) -> pd.DataFrame:
    kind = run.manifest["studies"][study]["kind"]
    rows = run[TABLES[kind].main]
    rows = only(rows, rows["study"] == study)
    if kind == "match":
        moves = run.moves.loc[run.moves["side"] == "agent", ["trial", "mistake"]].dropna()
        return _table(rows, factors_of(rows), lambda games: _match_cell(games, moves))
    # `position` is a factor only where it was given, not drawn or read from a file.
    given = rows["positions"].isna() & rows["opening_plies"].isna()
    rows = rows.assign(searched=rows["position"], position=rows["position"].where(given))
    return _table(rows, factors_of(rows), _search_cell)


def _table(
    rows: pd.DataFrame, factors: list[str], summarise: Callable[[pd.DataFrame], dict[str, Any]]
) -> pd.DataFrame:
    cells = [cell | summarise(part) for cell, part in groups(rows, factors)]
    table = pd.DataFrame(cells)
    types = {
        name: "str" if rows[name].dtype == "category" else rows[name].dtype for name in factors
    }
    return table.astype(types) if cells else table


def _search_cell(rows: pd.DataFrame) -> dict[str, Any]:
    done, cell = completed(rows), rows.iloc[0]
    sample = done
    by_chance = (
        cell["agent_algorithm"] in ("random", "mcts") or "shuffled" in cell["agent_ordering"]
    )
    if not (by_chance or cell["agent_ties"] == "random" or is_timed(rows).any()):
        sample = done.drop_duplicates(
            ["searched", "tree_seed"]
        )  # repeats of one search add nothing

    def mean_of(column: str, least: int) -> dict[str, float]:
        mean = float(done[column].astype(float).mean())
        spread = mean_interval(sample[column])
        margin = spread.high - spread.estimate if len(sample) > 1 else math.nan
        return with_interval(column, Interval(mean, max(mean - margin, least), mean + margin))

    return {
        "searches": len(rows),
        "cut_short": int((rows["stop"] == "guard").sum()),
        "failed": int((rows["stop"] == "error").sum()),
        **mean_of("nodes", least=1),
        "leaves": done["leaves"].astype(float).mean(),
        **mean_of("depth", least=0),
        "seconds": done["seconds"].mean(),
        **{name: done[name].astype(float).mean() for name in COUNTERS},
        **(
            _mistakes(done.dropna(subset="mistake"), len(sample) / max(len(done), 1))
            if cell["judge"]
            else {}
        ),
    }


def _mistakes(moves: pd.DataFrame, share_distinct: float) -> dict[str, Any]:
    """The moves of one trial are not independent, so each trial's own rate is one sample."""
    rates = moves["mistake"].astype(float).groupby(moves["trial"]).mean()
    return {
        "judged": len(moves),
        "mistakes": int(moves["mistake"].sum()),
        **with_interval(
            "mistake_rate", padded_interval(rates, [share_distinct] * len(rates), 0, 1)
        ),
    }


def _match_cell(games: pd.DataFrame, judged_moves: pd.DataFrame) -> dict[str, Any]:
    pairs = scored_pairs(games)
    scores = games.loc[games["trial"].isin(pairs["trial"]), "score"]
    score, own = match_score(pairs), judged_moves[judged_moves["trial"].isin(pairs["trial"])]
    return {
        "pairs": len(pairs),
        "wins": int((scores == 1).sum()),
        "draws": int((scores == 0.5).sum()),
        "losses": int((scores == 0).sum()),
        **with_interval("score", score),
        **with_interval("elo", elo_interval(score)),
        "openings": len(pairs[["opening", "tree_seed"]].drop_duplicates()),
        "distinct_pairs": pairs["record"].nunique(),
        "cut_short": games.loc[games["ending"] == "guard", "trial"].nunique(),
        "failed": games.loc[games["ending"] == "error", "trial"].nunique(),
        **(
            _mistakes(own, pairs["record"].nunique() / max(len(pairs), 1))
            if games["judge"].any()
            else {}
        ),
    }


def coverage(run: Run) -> pd.DataFrame:
    """For each study, the trials planned, stored, cut short by the guard, and failed."""
    table = []
    for name, study in run.manifest["studies"].items():
        rows = run[TABLES[study["kind"]].main]
        rows = rows.loc[rows["study"] == name, ["trial", "stop" if "stop" in rows else "ending"]]
        trials, ending = rows["trial"], rows.iloc[:, 1]
        table.append(
            {
                "study": name,
                "kind": study["kind"],
                "planned": study["trials"],
                "done": trials.nunique(),
                "cut_short": trials[ending == "guard"].nunique(),
                "failed": trials[ending == "error"].nunique(),
            }
        )
    return pd.DataFrame(table)


def failures(run: Run) -> pd.DataFrame:
    """Each error, and how many trials of each study it ended."""
    frames = (
        rows[["study", "trial", "error"]].dropna().astype("str")
        for rows in (run.searches, run.games)
    )
    return (
        pd.concat(frames).groupby(["study", "error"])["trial"].nunique().reset_index(name="trials")
    )
