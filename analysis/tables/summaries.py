"""Summarise a study as a table with one row for each cell."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.runs.compact import only
from analysis.runs.factors import factors_of, first_of_each, group_numbers
from analysis.runs.format import trial_kind_of
from analysis.runs.loading import Run
from analysis.stats.cell_means import CellMeans
from analysis.stats.elo import elo
from analysis.stats.intervals import Interval
from analysis.stats.matches import distinct_by, each_game, ended_by, game_records, sequential_test
from analysis.stats.samples import VOID_STOPS, Samples, start_numbers
from analysis.stats.sprt import Sprt
from analysis.tables.move_sums import Pieces, by_trial, moves_of
from analysis.tables.search_costs import move_costs
from analysis.vocabulary import MOVE_COSTS

INTERVAL_ENDS = Interval._fields[1:-1]
_FOR_COVERAGE = ["study", "trial", "pair", "stop", "ending", "ending_2"]


def completed(searches: pd.DataFrame) -> pd.DataFrame:
    """Return the searches that neither failed nor were cut short by the guard."""
    return only(searches, ~searches["stop"].isin(VOID_STOPS))


def with_interval(name: str, interval: Interval) -> dict[str, Any]:
    """Return a table's columns. The ends that allow for void trials are there only if some were."""
    kept = INTERVAL_ENDS if interval.has_voids else INTERVAL_ENDS[:2]
    return {name: interval.estimate} | {f"{name}_{end}": getattr(interval, end) for end in kept}


def interval_of(row: Any, name: str, samples: float = math.inf) -> Interval:
    """Read back an interval that `with_interval` wrote into a row."""
    ends = (row.get(f"{name}_{end}", math.nan) for end in INTERVAL_ENDS)
    return Interval._make([row[name], *ends, samples])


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

        def terms(moves: pd.DataFrame) -> dict[str, Any]:
            return {"judged": moves["mistake"].notna(), "mistakes": moves["mistake"]}

        judged = by_trial(run.of_studies([study]), rows, ["mistake"], terms, "agent")
    return cell_table(
        rows, run.manifest["counters"], judged, plan.sprt, moves_of(run.of_studies([study]))
    )


def cell_table(
    rows: pd.DataFrame,
    counters: Sequence[str],
    judged: pd.DataFrame | None = None,
    test: Sprt | None = None,
    moves: Pieces | None = None,
) -> pd.DataFrame:
    """Return a row for each cell of these searches or pairs.

    `judged` counts, for each pair, the agent's moves that were `judged` and its `mistakes`. With
    their `moves`, matches get what a move costs.
    """
    if rows.empty:
        return pd.DataFrame()
    kind = trial_kind_of(rows)
    if kind == "search":
        rows = with_given_positions(rows)
    cell = group_numbers(rows, factors_of(rows))
    factors = first_of_each(rows[factors_of(rows)], cell).reset_index(drop=True)
    for name in factors.select_dtypes("category"):  # pandas 2 would make text of a gap too
        factors[name] = factors[name].astype("str").where(factors[name].notna())
    if kind == "search":
        return factors.join(_search_cells(rows, cell, counters))
    table = pd.DataFrame(_match_cells(rows, cell.to_numpy(), judged, test))
    if moves:
        table = table.join(move_costs(moves, rows, cell))
        table = table[
            list(dict.fromkeys([*table.loc[:, :"nelo"].columns[:-1], *MOVE_COSTS, *table]))
        ]
    counts = list(table.filter(like="forfeit"))
    return factors.join(table.fillna(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, int)))


def with_given_positions(searches: pd.DataFrame) -> pd.DataFrame:
    """Keep `position` only where it was given, as a factor. `start_key` then tells every board."""
    given = searches["positions"].isna() & searches["opening_plies"].isna()
    if searches["start_key"].isna().any():  # a row from the first release has only its moves
        searches = searches.assign(start_key=start_numbers(searches))
    return searches.assign(position=searches["position"].where(given))


def _search_cells(rows: pd.DataFrame, cell: pd.Series, counters: Sequence[str]) -> pd.DataFrame:
    samples = Samples(rows, cell)

    def with_ends(column: str, least: int) -> dict[str, Any]:
        means = samples.means(rows[column], are_costs=column == "nodes")
        low, high = (np.where(means.samples > 1, end, np.nan) for end in means.each[1:3])
        return with_interval(
            column, means.each._replace(low=low, high=high).clipped(least, math.inf)
        )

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
        judged = pd.DataFrame({"judged": rows["mistake"].notna(), "mistakes": rows["mistake"]})
        table = table.join(_mistakes(judged, cell, rates)[is_judged.astype(bool)])
    if "solved" in rows and rows["solved"].notna().any():
        solved = samples.means(rows["solved"], are_shares=True)
        table = table.join(pd.DataFrame(with_interval("solved", solved.each))[solved.samples > 0])
    return table


def is_unjudged(searches: pd.DataFrame) -> pd.Series:
    """Say in which searches the guard stopped the judge, though a move was found."""
    return searches["judge"].astype(bool) & searches["mistake"].isna() & searches["move"].notna()


def _mistakes(judged: pd.DataFrame, cell: Any, rates: CellMeans) -> pd.DataFrame:
    counts = judged[["judged", "mistakes"]].astype(float).groupby(cell).sum().astype(int)
    return counts.assign(**with_interval("mistake_rate", rates.each))


def _match_cells(
    pairs: pd.DataFrame, cell: Any, judged: pd.DataFrame | None, test: Sprt | None
) -> list[dict[str, Any]]:
    """A league has thousands of cells, so each number is counted for all of them at once."""
    cells, is_scored = int(cell.max()) + 1, pairs["score"].notna().to_numpy()

    def count(*chosen: pd.Series) -> Any:
        return np.sum([np.bincount(cell, own.to_numpy(float), cells) for own in chosen], 0, int)

    def games_scoring(score: float) -> Any:
        return count(*((own == score) & is_scored for own in each_game(pairs, "score")))

    boards = start_numbers(pairs).to_numpy()
    openings, records = (
        distinct_by(own[is_scored], cell[is_scored], cells)
        for own in (boards, game_records(pairs, boards))
    )
    del boards
    samples = Samples(pairs, cell, cells)
    means = samples.means(pairs["score"], are_shares=True)
    table = pd.DataFrame(
        {
            "pairs": count(pairs["score"].notna()),
            "wins": games_scoring(1),
            "draws": games_scoring(0.5),
            "losses": games_scoring(0),
            **score_and_elo(means.each),
            **with_interval("nelo", means.normalised_elo()),
            "openings": openings,
            "distinct_pairs": records,
            "samples": means.samples,
            "cut_short": count(ended_by(pairs, "guard") > 0),
            "failed": count(ended_by(pairs, "error") > 0),
        }
    )
    if "adjudicate_plies" in pairs or "adjudicate_lead" in pairs:
        table["adjudicated"] = count(ended_by(pairs, "adjudicated"))
    rows: list[dict[str, Any]] = table.to_dict("records")
    if (forfeits := count(ended_by(pairs, "forfeit"))).any():
        games = zip(each_game(pairs, "ending"), each_game(pairs, "fault_side"), strict=True)
        by_agent = count(*(end.isin(["forfeit"]) & side.isin(["agent"]) for end, side in games))
        for number in np.flatnonzero(forfeits):
            rows[number]["forfeits"] = int(by_agent[number])
            rows[number]["forfeit_wins"] = int(forfeits[number] - by_agent[number])
    if judged is not None:
        # The moves of one pair are not independent, so together they give one rate.
        judged = judged.where(pairs["score"].notna(), axis=0)
        rates = samples.means(judged["mistakes"] / judged["judged"], are_shares=True)
        mistakes = _mistakes(judged, cell, rates).to_dict("records")
        for number in np.flatnonzero(count(pairs["judge"])):
            rows[number] |= mistakes[number]
    for number, match in pairs.groupby(cell) if test else ():
        assert test
        found = sequential_test(match, test)
        rows[number] |= {"sprt": found.decision, "llr": found.ratios[-1] if found.ratios else 0.0}
    return rows


def left_out(rows: pd.DataFrame) -> dict[str, int]:
    """Count the trials among these searches or pairs that were `cut_short`, and that `failed`."""

    def count(ending: str) -> int:
        is_match = trial_kind_of(rows) == "match"
        chosen = ended_by(rows, ending) > 0 if is_match else rows["stop"] == ending
        return int(rows["trial"][chosen].nunique())

    return {"cut_short": count("guard"), "failed": count("error")}


def coverage(run: Run) -> pd.DataFrame:
    """For each study, count the trials planned, stored, cut short by the guard, and failed."""
    table = []
    for name, study in run.studies.items():
        rows = (run.searches if study.trial_kind == "search" else run.pairs).filter(_FOR_COVERAGE)
        rows = only(rows, rows["study"] == name)
        planned = {"study": name, "kind": study.kind, "planned": run.trials_needed(study)}
        table.append(planned | {"done": len(rows), **left_out(rows)})
    return pd.DataFrame(table)


def failures(run: Run) -> pd.DataFrame:
    """Return each error, and how many trials of each study it ended."""
    frames = (
        only(rows[["study", "error"]], rows["error"].notna()).astype("str")
        for rows in (run.searches, run.pairs)
    )
    return pd.concat(frames).groupby(["study", "error"]).size().reset_index(name="trials")
