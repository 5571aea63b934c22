"""For the same cost a game, a limit on time plays better than a limit on depth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.claims.outcomes import Check, Outcome, not_run, studies_in
from analysis.claims.requirements import LIMITS, TECHNIQUES, requiring
from analysis.claims.rules import INCONCLUSIVE, NO_EFFECT, above
from analysis.claims.selections import alike_but_for, limited_by
from analysis.claims.series import each_series, efforts_by_cell, score_at, strengths
from analysis.facts import fact
from analysis.runs.compact import only
from analysis.runs.loading import Run
from analysis.stats.elo import elo
from analysis.tables.measures import Measured
from analysis.tables.summaries import left_out


class _Contest(NamedTuple):
    name: str
    limit: str  # the agent's
    against: str  # the opponent's limit
    cost: str


_CONTESTS = (
    _Contest("time against depth", "time_ms", "depth", "seconds"),
    _Contest("nodes against depth", "nodes", "depth", "nodes"),
    _Contest("a game clock against flat time", "game_time_ms", "time_ms", "seconds"),
)


def check(run: Run) -> Outcome | None:
    if run.pairs.empty:
        return None
    games = requiring(run, run.pairs, run.traits.limited, [*LIMITS, *TECHNIQUES, "exploration"])
    chosen, found = [], list[tuple[Check, pd.DataFrame]]()
    for contest in _CONTESTS:
        has_limit = limited_by(games, "agent", contest.limit)
        chosen.append(only(games, has_limit & limited_by(games, "opponent", contest.against)))
        found += _contests(run, chosen[-1], contest)
    if not found:
        return None
    table = pd.concat([cells for _, cells in found], ignore_index=True)
    checks = [part for part, _ in found]
    if set(table["contest"]) == {_CONTESTS[-1].name}:
        checks.insert(0, not_run(_CONTESTS[0].name, "time or node limits against a fixed depth"))
    return Outcome(checks, table, left_out(pd.concat(chosen)), studies_in(*chosen))


def _contests(
    run: Run, games: pd.DataFrame, contest: _Contest
) -> Iterator[tuple[Check, pd.DataFrame]]:
    games = only(games, alike_but_for(games, *LIMITS, "deepening", "schedule"))
    factor = f"agent_{contest.limit}"
    for name, series in each_series(run, games, "score", factor):
        agent, opponent = efforts_by_cell(run, series).values()
        ratios = (agent[contest.cost] / opponent[contest.cost]).replace([0, np.inf], np.nan)
        columns = {
            "contest": contest.name,
            "scope": name,
            "limit": series.cells[factor].astype(float),
            "cost_ratio": ratios,
            "depth": agent["depth"],
            "opponents_depth": opponent["depth"],
            **strengths(series),
        }
        yield _check(f"{contest.name}, {name}", series, ratios), pd.DataFrame(columns)


def _check(scope: str, series: Measured, ratios: pd.Series) -> Check:
    score = score_at(series, list(np.log(ratios)), 0.0)
    if not score:
        found = fact("never_equal_cost", ratios=list(ratios.dropna()) or [0])
        return Check(scope, INCONCLUSIVE, len(series.rows), [found])
    found = fact("at_equal_cost", score=score, elo=score.map(elo))
    return Check(scope, above(score, 0.5, NO_EFFECT), len(series.rows), [found])
