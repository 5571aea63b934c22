"""A rule of thumb: no evaluator is worth more than the one ply that its time would buy."""

import itertools

import numpy as np
import pandas as pd

from analysis.claims.outcomes import Check, Outcome, overall, studies_in
from analysis.claims.requirements import TECHNIQUES, requiring
from analysis.claims.rules import INCONCLUSIVE, NO_EFFECT, below
from analysis.claims.selections import alike_but_for, limited_by
from analysis.claims.series import each_series, efforts_by_cell, score_at, strengths
from analysis.facts import Fact, fact
from analysis.runs.loading import Run
from analysis.tables.measures import Measured
from analysis.tables.summaries import left_out

_COST = "agent_params_cost"


def check(run: Run) -> Outcome | None:
    games = run.pairs
    if _COST not in games:
        return None
    games = requiring(run, games, run.traits.depth_first, ["time_ms", *TECHNIQUES])
    games = games[limited_by(games, "agent", "time_ms") & games[_COST].notna()]
    games = games[alike_but_for(games, "evaluator", "params")]
    if not (found := each_series(run, games, "score", _COST)):
        return None
    checks, tables = [], []
    for name, series in found:
        columns = {"scope": name, **series.cells, **_prices(run, series), **strengths(series)}
        tables.append(cells := pd.DataFrame(columns))
        checks.append(_check(name, series, cells, len(found)))
    table = pd.concat(tables, ignore_index=True)
    return Outcome(overall("opponent", checks), table, left_out(games), studies_in(games))


def _prices(run: Run, series: Measured) -> dict[str, pd.Series]:
    agent, opponent = efforts_by_cell(run, series).values()
    time_ratio = agent["seconds"] / opponent["seconds"].replace(0, np.nan)
    return {
        "times_slower": time_ratio * opponent["nodes"] / agent["nodes"].replace(0, np.nan),
        "time_ratio": time_ratio,
        "plies_lost": opponent["depth"] - agent["depth"],
    }


def _check(name: str, series: Measured, cells: pd.DataFrame, tests: int) -> Check:
    score = score_at(series, list(cells["plies_lost"]), 1.0)
    if not score:
        return Check(name, INCONCLUSIVE, len(series.rows), [fact("never_a_ply_behind")])
    facts = [fact("a_ply_behind", score=score), _flip(cells.dropna(subset="plies_lost"))]
    return Check(name, below(score, 0.5, NO_EFFECT, tests), len(series.rows), facts)


def _flip(cells: pd.DataFrame) -> Fact:
    """Find where the costly evaluator first stops winning."""
    points = cells[["plies_lost", "score"]].to_numpy()
    if points[0][1] <= 0.5:
        return fact("never_wins")
    for (close, won), (far, lost) in itertools.pairwise(points):
        if lost <= 0.5:
            return fact("winner_flips", plies=np.interp(0.5, [lost, won], [far, close]))
    return fact("still_wins", plies=points[-1][0])
