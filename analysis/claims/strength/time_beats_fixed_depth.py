"""For the same cost a game, a limit on time plays better than a limit on depth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.claims.requirements import LIMITS, TECHNIQUES, requiring
from analysis.claims.selections import alike_but_for, limited_by, settings
from analysis.claims.series import NO_EFFECT, efforts_by_cell, score_at, series_of, strengths
from analysis.claims.verdicts import (
    INCONCLUSIVE,
    Claim,
    Part,
    above,
    not_run,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.compact import only
from analysis.runs.loading import Run
from analysis.stats.elo import elo
from analysis.tables.measures import Measured
from analysis.tables.summaries import left_out
from analysis.wording import plural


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


def check(run: Run) -> Claim | None:
    if run.pairs.empty:
        return None
    games = requiring(run, run.pairs, run.traits.limited, [*LIMITS, *TECHNIQUES, "exploration"])
    chosen = {
        contest: only(
            games,
            limited_by(games, "agent", contest.limit)
            & limited_by(games, "opponent", contest.against),
        )
        for contest in _CONTESTS
    }
    found = [result for contest, own in chosen.items() for result in _contests(run, own, contest)]
    if not found:
        return None
    table = pd.concat([cells for _, cells in found], ignore_index=True)
    parts = [part for part, _ in found]
    if set(table["contest"]) == {_CONTESTS[-1].name}:
        parts.insert(0, not_run(_CONTESTS[0].name, "time or node limits against a fixed depth"))
    return Claim(
        id="time_beats_fixed_depth",
        statement=(
            "A time limit beats a depth that is fixed for the whole game, since it searches deeper "
            "when there are fewer moves."
        ),
        prediction="score > ½ at equal cost a game",
        rule=(
            "The agent's limit is varied against one opponent, and each side's cost is measured "
            "over the same games. The score at equal cost is interpolated, in the logarithm of "
            "the cost, between the two matches either side of it. Holds if its 95% interval is "
            f"above a half; fails if it is below, or within ±{NO_EFFECT}. A node limit is judged "
            "in nodes. A game clock, which varies with the stage of the game, is judged against "
            "the same time for every move."
        ),
        parts=parts,
        table=table,
        charts=[_chart(table)],
        left_out_counts=left_out(pd.concat(chosen.values())),
    )


def _contests(
    run: Run, games: pd.DataFrame, contest: _Contest
) -> Iterator[tuple[Part, pd.DataFrame]]:
    games = only(games, alike_but_for(games, *LIMITS, "deepening", "schedule"))
    if games.empty:
        return
    factor = f"agent_{contest.limit}"
    for name, pairs in settings(run, games, [factor]):
        if series := series_of(run, pairs, "score", factor):
            cells = pd.DataFrame(
                {
                    "contest": contest.name,
                    "scope": name,
                    "limit": series.cells[factor].astype(float),
                }
                | {**_costs(run, series, contest.cost), **strengths(series)}
            )
            yield _part(f"{contest.name}, {name}", series, cells["cost_ratio"]), cells


def _costs(run: Run, series: Measured, cost: str) -> dict[str, pd.Series]:
    agent, opponent = efforts_by_cell(run, series).values()
    return {
        "cost_ratio": (agent[cost] / opponent[cost]).replace([0, np.inf], np.nan),
        "depth": agent["depth"],
        "opponents_depth": opponent["depth"],
    }


def _part(scope: str, series: Measured, ratios: pd.Series) -> Part:
    score = score_at(series, list(np.log(ratios)), 0.0)
    if not score:
        span = f"{ratios.min():.3g} to {ratios.max():.3g}" if ratios.notna().any() else "0"
        measurement = f"the agent costs {span} times its opponent, and never the same"
        return Part(scope, INCONCLUSIVE, measurement, len(series.rows))
    measurement = (
        f"at equal cost, score {spoken(score, '.3f')}, Elo {spoken(score.map(elo), '+.0f')}, "
        f"over {plural(int(series.raw.samples.min()), 'pair')} a cell"
    )
    return Part(scope, above(score, 0.5, NO_EFFECT), measurement, len(series.rows))


def _chart(table: pd.DataFrame) -> Chart:
    table = table.dropna(subset="cost_ratio")
    return Chart(
        "time_beats_fixed_depth",
        "The agent's score, with its 95% interval, by what it cost. The claim is that each line "
        "passes above the crossing of the dotted ones.",
        points_of(table, "cost_ratio", "score").assign(
            series=table["scope"], panel=table["contest"]
        ),
        x_title="measured cost a game, over the opponent's",
        y_title="score",
        log_x=True,
        references=(0.5,),
        x_reference=1,
    )
