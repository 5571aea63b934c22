"""Summarise a study as a table with one row for each cell."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.runs.factors import factors_of, group_numbers, is_among, only
from analysis.runs.format import FRAMES, trial_kind_of
from analysis.runs.loading import Run
from analysis.stats.cell_means import CellMeans
from analysis.stats.elo import elo, normalised_elo
from analysis.stats.intervals import Interval
from analysis.stats.matches import distinct_by, game_records, pairs_of, sequential_test
from analysis.stats.samples import VOID_STOPS, Samples, start_numbers
from analysis.stats.sprt import Sprt
from analysis.traits import Traits

INTERVAL_ENDS = Interval._fields[1:]
_FOR_COVERAGE = ["trial", "pair", "stop", "ending"]


def completed(searches: pd.DataFrame) -> pd.DataFrame:
    """Return the searches that neither failed nor were cut short by the guard."""
    return only(searches, ~searches["stop"].isin(VOID_STOPS))


def with_interval(name: str, interval: Interval) -> dict[str, Any]:
    """Return a table's columns. The ends that allow for void trials are there only if some were."""
    kept = INTERVAL_ENDS if interval.has_voids else INTERVAL_ENDS[:2]
    return {name: interval.estimate} | {f"{name}_{end}": getattr(interval, end) for end in kept}


def interval_of(row: Any, name: str) -> Interval:
    """Read back an interval that `with_interval` wrote into a row."""
    return Interval(row[name], *(row.get(f"{name}_{end}", math.nan) for end in INTERVAL_ENDS))


def interval_columns(table: pd.DataFrame, *names: str) -> list[str]:
    """List the columns that the table has of these intervals."""
    wanted = (f"{name}_{end}".rstrip("_") for name in names for end in ("", *INTERVAL_ENDS))
    return [column for column in wanted if column in table]


def score_and_elo(score: Interval) -> dict[str, Any]:
    return with_interval("score", score) | with_interval("elo", score.map(elo))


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
    """Keep `position` only where it was given, as a factor. `start_key` then tells every board."""
    given = searches["positions"].isna() & searches["opening_plies"].isna()
    if searches["start_key"].isna().any():  # a row from the first release has only its moves
        searches = searches.assign(start_key=start_numbers(searches))
    return searches.assign(position=searches["position"].where(given))


def _tested(games: pd.DataFrame, settings: Sprt | None, traits: Traits) -> dict[str, Any]:
    if not settings:
        return {}
    test = sequential_test(games, settings, traits)
    return {"sprt": test.decision, "llr": test.ratios[-1] if test.ratios else 0.0}


def _search_cells(rows: pd.DataFrame, cell: pd.Series, counters: Sequence[str]) -> pd.DataFrame:
    samples = Samples(rows, cell)

    def with_ends(column: str, least: int) -> dict[str, Any]:
        means = samples.means(rows[column])
        ends = (np.where(means.samples > 1, end, np.nan) for end in means.each[1:3])
        return with_interval(column, Interval(means.means, *ends).clipped(least, math.inf))

    table = pd.DataFrame(
        {
            "searches": cell.value_counts().sort_index(),
            "boards": samples.means(rows["nodes"]).samples,
            "cut_short": (rows["stop"] == "guard").groupby(cell).sum(),
            "failed": (rows["stop"] == "error").groupby(cell).sum(),
            **with_ends("nodes", least=1),
            "leaves": samples.means(rows["leaves"]).means,
            **with_ends("depth", least=0),
            **{name: samples.means(rows[name]).means for name in ("seconds", *counters)},
        }
    )
    if (is_judged := rows["judge"].groupby(cell).any()).any():
        rates = samples.means(rows["mistake"], are_shares=True, also_void=is_unjudged(rows))
        table = table.join(_mistakes(rows["mistake"], cell, rates)[is_judged.astype(bool)])
    if "solved" in rows and rows["solved"].notna().any():
        solved = samples.means(rows["solved"], are_shares=True)
        table = table.join(pd.DataFrame(with_interval("solved", solved.each))[solved.samples > 0])
    return table


def is_unjudged(searches: pd.DataFrame) -> pd.Series:
    """Say in which searches the guard stopped the judge, though a move was found."""
    return searches["judge"].astype(bool) & searches["mistake"].isna() & searches["move"].notna()


def _mistakes(is_mistake: pd.Series, cell: Any, rates: CellMeans) -> pd.DataFrame:
    counts = is_mistake.astype(float).groupby(cell).agg(judged="count", mistakes="sum")
    counts = counts.reindex(range(len(rates.means)), fill_value=0).astype(int)
    return counts.assign(**with_interval("mistake_rate", rates.each))


def _match_cells(
    games: pd.DataFrame,
    cell: pd.Series,
    traits: Traits,
    judged: pd.DataFrame | None,
    test: Sprt | None,
) -> list[dict[str, Any]]:
    """A league has thousands of cells, so each number is counted for all of them at once."""
    game_cell, cells = cell.to_numpy(), int(cell.max()) + 1
    played = pairs_of(games.assign(cell=game_cell), traits)
    samples, pairs = Samples(played, played["cell"], cells), played.dropna(subset="score")
    means, pair_cell = samples.means(played["score"], are_shares=True), pairs["cell"].to_numpy()

    def games_by_cell(chosen: pd.Series) -> Any:
        return np.bincount(game_cell[chosen.to_numpy(bool)], minlength=cells)

    def trials_by_cell(chosen: pd.Series) -> Any:
        return distinct_by(games.loc[chosen, "trial"], game_cell[chosen.to_numpy(bool)], cells)

    scores = games["score"].where(is_among(games["trial"], pairs["trial"]))
    table = pd.DataFrame(
        {
            "pairs": np.bincount(pair_cell, minlength=cells),
            "wins": games_by_cell(scores == 1),
            "draws": games_by_cell(scores == 0.5),
            "losses": games_by_cell(scores == 0),
            **score_and_elo(means.each),
            **with_interval("nelo", normalised_elo(means.each, means.variances, means.samples)),
            "openings": distinct_by(start_numbers(pairs), pair_cell, cells),
            "distinct_pairs": distinct_by(game_records(pairs), pair_cell, cells),
            "samples": means.samples,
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
        moves = judged.merge(pairs[["trial", "cell"]], on="trial")
        # The moves of one pair are not independent, so together they give one rate.
        by_pair = moves["mistake"].astype(float).groupby(moves["trial"].astype("str")).mean()
        rates = samples.means(by_pair.reindex(played["trial"].astype("str")), are_shares=True)
        mistakes = _mistakes(moves["mistake"], moves["cell"], rates).to_dict("records")
        for number in np.flatnonzero(games_by_cell(games["judge"])):
            rows[number] |= mistakes[number]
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
