"""Summarise a study as a table with one row for each cell."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.row_types import Row
from analysis.runs.compact import only
from analysis.runs.factors import factors_of, first_of_each, group_numbers
from analysis.runs.format import trial_kind_of
from analysis.runs.loading import Run
from analysis.stats.arrays import Floats, Ints
from analysis.stats.cell_means import CellMeans
from analysis.stats.elo import elo
from analysis.stats.intervals import End, Interval
from analysis.stats.matches import each_game, ended_by, game_records, sequential_test
from analysis.stats.samples import VOID_STOPS, Samples, start_numbers
from analysis.stats.sprt import Sprt
from analysis.tables.move_sums import Pieces, by_trial, moves_of
from analysis.tables.search_costs import move_costs

INTERVAL_ENDS = Interval._fields[1:-1]


def completed(searches: pd.DataFrame) -> pd.DataFrame:
    """Return the searches that neither failed nor were cut short by the guard."""
    return only(searches, ~searches["stop"].isin(VOID_STOPS))


def with_interval(name: str, interval: Interval[End]) -> dict[str, End]:
    """Return a table's columns. The ends that allow for void trials are there only if some were."""
    kept = INTERVAL_ENDS if interval.has_voids else INTERVAL_ENDS[:2]
    return {name: interval.estimate} | {f"{name}_{end}": getattr(interval, end) for end in kept}


def interval_of(row: pd.Series | Row, name: str, samples: float = math.inf) -> Interval:
    """Read back an interval that `with_interval` wrote into a row."""
    ends = (row.get(f"{name}_{end}", math.nan) for end in INTERVAL_ENDS)
    return Interval._make([row[name], *ends, samples])


def interval_columns(table: pd.DataFrame, *names: str) -> list[str]:
    """List the columns that the table has of these intervals."""
    wanted = (f"{name}_{end}".rstrip("_") for name in names for end in ("", *INTERVAL_ENDS))
    return [column for column in wanted if column in table]


def score_and_elo(score: Interval[End]) -> dict[str, End]:
    """Return a table's columns for a score, and for the same in Elo."""
    return with_interval("score", score) | with_interval("elo", score.map(elo))


def study_table(run: Run, study: str) -> pd.DataFrame:
    """Return a row for each cell of a study."""
    plan, judged = run.studies[study], None
    rows = run.rows_of(plan)
    if plan.trial_kind == "match" and len(rows) and rows["judge"].any():
        judged = by_trial(run, rows, "mistake", ["agent"]).set_axis(["mistakes", "judged"], axis=1)
    return cell_table(rows, run.manifest["counters"], judged, plan.sprt, moves_of(run))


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
    return factors.join(_match_cells(rows, cell, judged, test, moves))


def with_given_positions(searches: pd.DataFrame) -> pd.DataFrame:
    """Keep `position` only where it was given, as a factor. `start_key` then tells every board."""
    given = searches["positions"].isna() & searches["opening_plies"].isna()
    if searches["start_key"].isna().any():  # a row from the first release has only its moves
        searches = searches.assign(start_key=start_numbers(searches))
    return searches.assign(position=searches["position"].where(given))


def _search_cells(rows: pd.DataFrame, cell: pd.Series, counters: Sequence[str]) -> pd.DataFrame:
    samples = Samples(rows, cell)

    def with_ends(column: str, least: int) -> dict[str, Floats]:
        means = samples.means(rows[column], are_costs=column == "nodes")
        low, high = (np.where(means.samples > 1, end, np.nan) for end in means.each[1:3])
        interval = means.each._replace(low=low, high=high)
        return with_interval(column, interval.clipped(least, math.inf))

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


def _mistakes(judged: pd.DataFrame, cell: pd.Series, rates: CellMeans) -> pd.DataFrame:
    counts = judged[["judged", "mistakes"]].astype(float).groupby(cell).sum().astype(int)
    return counts.assign(**with_interval("mistake_rate", rates.each))


def _match_cells(
    pairs: pd.DataFrame,
    cell: pd.Series,
    judged: pd.DataFrame | None,
    test: Sprt | None,
    moves: Pieces | None,
) -> pd.DataFrame:
    """A league has thousands of cells, so each number is counted for all of them at once."""
    is_scored = pairs["score"].notna()

    def count(*chosen: pd.Series) -> Ints:
        return np.bincount(cell, sum(each.to_numpy(float) for each in chosen)).astype(int)

    def games_scoring(score: float) -> Ints:
        return count(*((game == score) & is_scored for game in each_game(pairs, "score")))

    def distinct(values: pd.Series) -> Ints:
        cells, size = cell.to_numpy()[is_scored], int(cell.max()) + 1
        # An odd factor keeps hashes distinct, even where the product overflows.
        codes = values.to_numpy(np.int64)[is_scored] * (size | 1) + cells
        return np.bincount(cells[np.unique(codes, return_index=True)[1]], minlength=size)

    boards = start_numbers(pairs)
    openings, records = distinct(boards), distinct(game_records(pairs, boards))
    samples = Samples(pairs, cell)
    means = samples.means(pairs["score"], are_shares=True)
    table = pd.DataFrame(
        {
            "pairs": count(is_scored),
            "wins": games_scoring(1),
            "draws": games_scoring(0.5),
            "losses": games_scoring(0),
            **score_and_elo(means.each),
            **(dict(move_costs(moves, pairs, cell.to_numpy())) if moves else {}),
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
    if (forfeits := count(ended_by(pairs, "forfeit"))).any():
        games = zip(each_game(pairs, "ending"), each_game(pairs, "fault_side"), strict=True)
        by_agent = count(*(end.isin(["forfeit"]) & side.isin(["agent"]) for end, side in games))
        table = table.assign(forfeits=by_agent, forfeit_wins=forfeits - by_agent)
    if judged is not None:
        # The moves of one pair are not independent, so together they give one rate.
        judged = judged.where(is_scored, axis=0)
        rates = samples.means(judged["mistakes"] / judged["judged"], are_shares=True)
        table = table.join(_mistakes(judged, cell, rates)[count(pairs["judge"]) > 0])
    if test:
        tests = [sequential_test(match, test) for _, match in pairs.groupby(cell)]
        table["sprt"] = [found.decision for found in tests]
        table["llr"] = [found.ratios[-1] if found.ratios else 0.0 for found in tests]
    return table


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
        rows = run.rows_of(study)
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
