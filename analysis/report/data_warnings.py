"""These warnings say what a reader must know before trusting a run's numbers."""

from collections.abc import Iterator

import pandas as pd

from analysis.runs.factors import is_timed
from analysis.runs.loading import Run, incompleteness

_NAMED = 3


def data_warnings(run: Run, coverage: pd.DataFrame, tables: dict[str, pd.DataFrame]) -> list[str]:
    return [
        *_missing(run, coverage),
        *_unjudged(run),
        *_short_of_openings(tables),
        *_interpreted(run),
    ]


def _missing(run: Run, coverage: pd.DataFrame) -> Iterator[str]:
    done, cut_short, failed = coverage[["done", "cut_short", "failed"]].sum()
    yield from incompleteness(run)
    if failed:
        errors = _texts(run.searches["error"], run.games["error"])
        yield f"Failed: {failed:,} of {done:,} trials, such as: {errors.iat[0]}"
    if cut_short:
        yield (
            f"Cut short by guard.nodes: {cut_short:,} of {done:,} trials. They are counted, and "
            "kept out of every mean, fit and score."
        )


def _unjudged(run: Run) -> Iterator[str]:
    for main in (run.searches, run.games):
        if main.empty or (judged := main.loc[main["judge"], "trial"]).empty:
            continue
        rows = main
        if main is run.games:
            rows = run.columns("moves", "trial", "mistake", "stop", "depth")
        # A search that failed or found the game over made no move.
        asked = rows.loc[
            rows["trial"].isin(judged) & (rows["stop"] != "error"), ["mistake", "stop", "depth"]
        ]
        asked = asked[(asked["depth"] > 0) | ~asked["stop"].isin(["proven", "exhausted"])]
        if unsolved := asked["mistake"].isna().sum():
            yield (
                f"Not judged: {unsolved:,} of {len(asked):,} moves, which guard.nodes stopped. "
                "Mistake rates are of the others."
            )


def _short_of_openings(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    for name, table in tables.items():
        if "openings" not in table:
            continue
        # With no opening asked for, random ties may still make most games distinct.
        is_varied = (table["opening_plies"] == 0).fillna(False) & (
            2 * table["distinct_pairs"] > table["pairs"]
        )
        if len(short := table[(table["openings"] < table["pairs"]) & ~is_varied]):
            fewest = short.loc[short["openings"].idxmin()]
            yield (
                f"Openings ran out in {name}: {fewest['openings']:,} for {fewest['pairs']:,} "
                "pairs. A pair that replays another does not narrow an interval."
            )


def _interpreted(run: Run) -> Iterator[str]:
    in_games = run.columns("moves", "why_interpreted")["why_interpreted"]
    reasons = _texts(run.searches["why_interpreted"], in_games)
    for reason, searches in reasons.value_counts().head(_NAMED).items():
        yield f"Interpreted, in {searches:,} searches: {reason}"
    if reasons.empty or in_games.empty:
        return
    timed = run.games[is_timed(run.games) & is_timed(run.games, "opponent")]
    timed = timed[
        (timed["agent_algorithm"] != "random") & (timed["opponent_algorithm"] != "random")
    ]
    kinds = run.columns("moves", "trial", "compiled").groupby("trial")["compiled"].nunique()
    for study in timed.loc[timed["trial"].isin(kinds.index[kinds > 1]), "study"].unique():
        yield (
            f"Unfair: {study} has timed games between a compiled and an interpreted agent. "
            "Compare them by agent.nodes or agent.depth."
        )


def _texts(*columns: pd.Series) -> pd.Series:
    return pd.concat([column.dropna().astype("str") for column in columns])
