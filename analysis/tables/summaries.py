"""Summarise a study as a table with one row for each cell."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.runs.factors import factors_of, group_numbers, is_among, only
from analysis.runs.format import FRAMES, trial_kind_of
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval, t_quantile
from analysis.stats.matches import (
    distinct_by,
    elo_interval,
    game_records,
    match_score,
    normalised_elo,
    sample_counts_by,
    score_interval,
    scored_pairs,
    sequential_test,
    share_interval,
)
from analysis.stats.samples import start_numbers
from analysis.stats.sprt import Sprt
from analysis.traits import Traits

_UNFINISHED = ["guard", "error"]
_FOR_COVERAGE = ["trial", "pair", "stop", "ending"]


def completed(searches: pd.DataFrame) -> pd.DataFrame:
    """Return the searches that neither failed nor were cut short by the guard."""
    return only(searches, ~searches["stop"].isin(_UNFINISHED))


def with_interval(name: str, interval: Interval) -> dict[str, float]:
    return {name: interval.estimate, f"{name}_low": interval.low, f"{name}_high": interval.high}


def interval_of(row: Any, name: str) -> Interval:
    """Read back an interval that `with_interval` wrote into a row."""
    return Interval(row[name], row[f"{name}_low"], row[f"{name}_high"])


def score_and_elo(pairs: pd.DataFrame) -> dict[str, float]:
    return _with_elo(match_score(pairs))


def scores_and_elos(
    pairs: pd.DataFrame, match: Any, counts: list[tuple[float, ...]]
) -> pd.DataFrame:
    """Return `score_and_elo` of many matches, from each pair's `match` and each one's `counts`."""
    means = pairs["score"].groupby(match).mean().reindex(range(len(counts))).tolist()
    interval = functools.cache(score_interval)  # short matches have few possible results
    scores = (
        interval(own)._replace(estimate=mean) for own, mean in zip(counts, means, strict=True)
    )
    return pd.DataFrame(map(_with_elo, scores))


def _with_elo(score: Interval) -> dict[str, float]:
    return with_interval("score", score) | with_interval("elo", elo_interval(score))


def study_table(run: Run, study: str) -> pd.DataFrame:
    rows, plan = run.rows_of(run.studies[study]), run.studies[study]
    judged = None
    if plan.trial_kind == "match" and len(rows) and rows["judge"].any():
        moves = run.of_studies([study]).columns("moves", "trial", "side", "mistake")
        judged = moves.loc[moves["side"] == "agent", ["trial", "mistake"]].dropna()
    return cell_table(rows, run.manifest["counters"], run.traits, judged, plan.sprt)


def cell_table(
    rows: pd.DataFrame,
    counters: Sequence[str],
    traits: Traits,
    judged: pd.DataFrame | None = None,
    test: Sprt | None = None,
) -> pd.DataFrame:
    """Return a row for each cell of these searches or games. `judged` has the agent's moves."""
    if rows.empty:
        return pd.DataFrame()
    kind = trial_kind_of(rows)
    if kind == "search":
        rows = with_given_positions(rows)
    cell = group_numbers(rows, factors_of(rows))
    firsts = cell.drop_duplicates().sort_values().index
    factors = rows.loc[firsts, factors_of(rows)].reset_index(drop=True)
    for name in factors.select_dtypes("category"):  # pandas 2 would make text of a gap too
        factors[name] = factors[name].astype("str").where(factors[name].notna())
    if kind == "search":
        return factors.join(_search_cells(rows, cell, counters))
    table = pd.DataFrame(_match_cells(rows, cell, traits, judged, test))
    counts = list(table.filter(like="forfeit"))
    return factors.join(table.fillna(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, int)))


def with_given_positions(searches: pd.DataFrame) -> pd.DataFrame:
    """Number each board as `start`, and keep `position` only where it was given, as a factor."""
    given = searches["positions"].isna() & searches["opening_plies"].isna()
    return searches.assign(
        start=start_numbers(searches), position=searches["position"].where(given)
    )


def _tested(games: pd.DataFrame, settings: Sprt | None, traits: Traits) -> dict[str, Any]:
    if not settings:
        return {}
    test = sequential_test(games, settings, traits)
    return {"sprt": test.decision, "llr": test.ratios[-1] if test.ratios else 0.0}


def _search_cells(rows: pd.DataFrame, cell: pd.Series, counters: Sequence[str]) -> pd.DataFrame:
    done = ~rows["stop"].isin(_UNFINISHED)
    # Each board of each cell is one sample, however often it was searched.
    starts = rows["start"].max() + 1
    sample = cell * starts + rows["start"]
    has_repeats = sample.duplicated().any()

    def by_cell(column: str) -> Any:
        values = rows[column].astype(float).where(done)
        if not has_repeats:  # which saves seconds on a million rows
            return values.groupby(cell)
        means = values.groupby(sample).mean()
        return means.groupby(means.index // starts)

    def mean_of(column: str, least: int) -> dict[str, Any]:
        samples = by_cell(column)
        mean, margin = samples.mean(), t_quantile(samples.count() - 1) * samples.sem()
        return with_interval(column, Interval(mean, (mean - margin).clip(least), mean + margin))

    table = pd.DataFrame(
        {
            "searches": cell.value_counts().sort_index(),
            "boards": by_cell("nodes").count(),
            "cut_short": (rows["stop"] == "guard").groupby(cell).sum(),
            "failed": (rows["stop"] == "error").groupby(cell).sum(),
            **mean_of("nodes", least=1),
            "leaves": by_cell("leaves").mean(),
            **mean_of("depth", least=0),
            **{name: by_cell(name).mean() for name in ("seconds", *counters)},
        }
    )
    judged = rows.loc[rows["judge"], ["mistake"]].assign(sample=sample[rows["judge"]]).groupby(cell)
    mistakes = {number: _mistakes(moves.dropna()) for number, moves in judged}
    table = table.join(pd.DataFrame.from_dict(mistakes, orient="index"))
    if "solved" not in rows or not (in_suite := rows["solved"].notna()).any():
        return table
    solved = rows.loc[in_suite, "solved"].astype(float).groupby(sample[in_suite]).mean()
    shares = {
        number: with_interval("solved", share_interval(own))
        for number, own in solved.groupby(solved.index // starts)
    }
    return table.join(pd.DataFrame.from_dict(shares, orient="index"))


def _mistakes(moves: pd.DataFrame) -> dict[str, Any]:
    """Summarise mistakes. The moves of one sample are not independent, so each gives one rate."""
    rates = moves["mistake"].astype(float).groupby(moves["sample"]).mean()
    return {
        "judged": len(moves),
        "mistakes": int(moves["mistake"].sum()),
        **with_interval("mistake_rate", share_interval(rates)),
    }


def _match_cells(
    games: pd.DataFrame,
    cell: pd.Series,
    traits: Traits,
    judged: pd.DataFrame | None,
    test: Sprt | None,
) -> list[dict[str, Any]]:
    """A league has thousands of cells, so each number is counted for all of them at once."""
    game_cell, cells = cell.to_numpy(), int(cell.max()) + 1
    pairs = scored_pairs(games.assign(cell=game_cell), traits)
    pair_cell = pairs["cell"].to_numpy()

    def games_by_cell(chosen: pd.Series) -> Any:
        return np.bincount(game_cell[chosen.to_numpy(bool)], minlength=cells)

    def trials_by_cell(chosen: pd.Series) -> Any:
        return distinct_by(games.loc[chosen, "trial"], game_cell[chosen.to_numpy(bool)], cells)

    scores = games["score"].where(is_among(games["trial"], pairs["trial"]))
    counts = sample_counts_by(pairs, pair_cell, cells)
    normalised = functools.cache(normalised_elo)
    table = pd.DataFrame(
        {
            "pairs": np.bincount(pair_cell, minlength=cells),
            "wins": games_by_cell(scores == 1),
            "draws": games_by_cell(scores == 0.5),
            "losses": games_by_cell(scores == 0),
            **scores_and_elos(pairs, pair_cell, counts),
            **pd.DataFrame(with_interval("nelo", normalised(own)) for own in counts),
            "openings": distinct_by(start_numbers(pairs), pair_cell, cells),
            "distinct_pairs": distinct_by(game_records(pairs), pair_cell, cells),
            "samples": distinct_by(pairs["sample"], pair_cell, cells),
            "cut_short": trials_by_cell(games["ending"] == "guard"),
            "failed": trials_by_cell(games["ending"] == "error"),
        }
    )
    if "adjudicate_plies" in games or "adjudicate_lead" in games:
        table["adjudicated"] = games_by_cell(games["ending"] == "adjudicated")
    rows: list[dict[str, Any]] = table.to_dict("records")
    if (is_forfeit := games["ending"] == "forfeit").any():
        forfeits = games_by_cell(is_forfeit)
        by_agent = games_by_cell(is_forfeit & (games["fault_side"] == "agent"))
        for number in np.flatnonzero(forfeits):
            rows[number]["forfeits"] = int(by_agent[number])
            rows[number]["forfeit_wins"] = int(forfeits[number] - by_agent[number])
    if judged is not None:
        moves = judged.merge(pairs[["trial", "sample", "cell"]], on="trial")
        places = moves.groupby("cell").indices
        for number in np.flatnonzero(games_by_cell(games["judge"])):
            rows[number] |= _mistakes(moves.iloc[places.get(number, [])])
    for number, match in games.groupby(game_cell) if test else ():
        rows[number] |= _tested(match, test, traits)
    return rows


def left_out(rows: pd.DataFrame) -> dict[str, int]:
    """Count the trials among these searches or games that were `cut_short`, and that `failed`."""
    ending = rows["ending" if trial_kind_of(rows) == "match" else "stop"]
    return {
        "cut_short": rows.loc[ending == "guard", "trial"].nunique(),
        "failed": rows.loc[ending == "error", "trial"].nunique(),
    }


def coverage(run: Run) -> pd.DataFrame:
    """For each study, count the trials planned, stored, cut short by the guard, and failed."""
    table = []
    for name, study in run.studies.items():
        rows = run[FRAMES[study.trial_kind].main]
        rows = rows.loc[rows["study"] == name, rows.columns.intersection(_FOR_COVERAGE)]
        table.append(
            {
                "study": name,
                "kind": study.kind,
                "planned": run.trials_needed(study),
                "done": rows["trial"].nunique(),
                **left_out(rows),
            }
        )
    return pd.DataFrame(table)


def failures(run: Run) -> pd.DataFrame:
    """Return each error, and how many trials of each study it ended."""
    frames = (
        rows[["study", "trial", "error"]].dropna().astype("str")
        for rows in (run.searches, run.games)
    )
    return (
        pd.concat(frames).groupby(["study", "error"])["trial"].nunique().reset_index(name="trials")
    )
