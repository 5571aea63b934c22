"""This module checks the claims that a score rises with one of the agent's limits."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.claims import ladders
from analysis.claims.requirements import DEPTH_FIRST, TECHNIQUES, requiring
from analysis.claims.selections import limited_by, settings
from analysis.claims.series import NO_EFFECT, Series, strength
from analysis.claims.verdicts import (
    INCONCLUSIVE,
    Claim,
    Part,
    all_of,
    overall,
    rises,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import title
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.stats.matches import elo_contrast, scored_pairs, trend
from analysis.tables.search_costs import efforts_in, total
from analysis.tables.summaries import left_out, with_interval

_NO_STEP = Interval(*[float("nan")] * 3)


class Dose(NamedTuple):
    """This is the limit that is varied."""

    limit: str
    steps: Callable[[Any], Any]  # its values on the scale on which the trend is fitted
    step_name: str

    @property
    def factor(self) -> str:
        return f"agent_{self.limit}"


class Trend(NamedTuple):
    game: str
    name: str
    series: Series
    score: Interval
    elo: Interval | None
    span: float  # from the lowest level to the highest, in steps
    can_act: bool  # did the limit end any search, at any level?

    @property
    def gain(self) -> str:
        elo = f", Elo {spoken(self.elo, '+.0f')}" if self.elo else ""
        return f"score {spoken(self.score, '+.3f')}{elo}"


def rising_score(
    run: Run,
    dose: Dose,
    claim_id: str,
    statement: str,
    findings: Callable[[Trend, pd.DataFrame], str],
) -> Claim | None:
    """Check such a claim. `findings` says what else one series and its rows of the table show."""
    if run.games.empty:
        return None
    games = run.games[limited_by(run.games, "agent", dose.limit)]
    games = requiring(run, games, [*DEPTH_FIRST, "mcts"], [dose.limit, *TECHNIQUES, "exploration"])
    if games.empty:
        return None
    effort = efforts_in(run)
    trends = list(_trends(run, games, effort, dose))
    steps = list(ladders.ladders(run, games, effort, dose.limit))
    if not (trends or steps):
        return None
    # Incremental trees are the setting that the theory is about, so they come first.
    trends.sort(key=lambda found: (found.game != "incremental", found.game))
    tables = [pd.DataFrame(_cells(effort, found, dose)) for found in trends]
    charts = _charts(claim_id, pd.concat(tables, ignore_index=True), dose) if trends else []
    charts += [ladders.ladder_chart(claim_id, steps, dose.limit)] if steps else []
    tests = len(trends) + len(steps)
    parts = [
        _part(game, [found for found in trends if found.game == game], dose, tests)
        for game in dict.fromkeys(found.game for found in trends)
    ]
    parts += [ladder.part(dose.limit, tests) for ladder in steps]
    is_ideal = bool(trends) and trends[0].game == "incremental"
    return Claim(
        id=claim_id,
        statement=statement,
        prediction=f"the score against a fixed opponent rises with each {dose.step_name}"
        if trends
        else f"the side with the higher {dose.limit} scores over a half",
        rule=(
            "Each opening gives a least-squares slope of its pair scores across the cells. Holds "
            "if the 95% interval of the mean slope is above zero in every series. Fails if in one "
            f"it is below zero, or within ±{NO_EFFECT} over its whole range. A series whose "
            "limit never ends a search is left out." + (ladders.RULE if steps else "")
        ),
        parts=parts if is_ideal else overall("every game", parts),
        table=pd.concat([*tables, *(ladder.table for ladder in steps)], ignore_index=True),
        charts=charts,
        left_out_counts=left_out(games),
        findings=[
            f"{found.name}: {found.gain} a {dose.step_name}. {findings(found, own)}".strip()
            for found, own in zip(trends, tables, strict=True)
        ],
    )


def _trends(run: Run, games: pd.DataFrame, effort: pd.DataFrame, dose: Dose) -> Iterator[Trend]:
    for name, pairs in settings(run, scored_pairs(games), [dose.factor]):
        if series := Series.of(pairs, dose.factor):
            levels = dose.steps(series.scores.columns.to_numpy(float))
            gains = trend(series.scores, levels, series.distinct)
            can_act = total(effort, pairs["trial"], "agent")["unproven"] > 0
            yield Trend(pairs["game"].iat[0], name, series, *gains, np.ptp(levels), can_act)


def _part(game: str, trends: list[Trend], dose: Dose, tests: int) -> Part:
    if not (trends := [found for found in trends if found.can_act]):
        reason = f"every search reached a proof before agent.{dose.limit} could end it"
        return Part(game, INCONCLUSIVE, reason, 0)
    weakest = min(trends, key=lambda found: found.score.low)
    pairs = len(weakest.series.scores)
    measurement = f"{weakest.gain} a {dose.step_name}, over {pairs:,} pairs a cell"
    if len(trends) > 1:
        name = weakest.name.removeprefix(f"{game}, ")
        measurement = f"weakest of {len(trends)} series ({name}): {measurement}"
    verdict = all_of(rises(found.score, NO_EFFECT / found.span, tests) for found in trends)
    if verdict == INCONCLUSIVE:
        measurement += "; more pairs may decide it"
    return Part(game, verdict, measurement, sum(found.series.scores.size for found in trends))


def _cells(effort: pd.DataFrame, found: Trend, dose: Dose) -> Iterator[dict[str, Any]]:
    scores = found.series.scores
    for index, (level, pairs) in enumerate(found.series.cells.items()):
        step = index and elo_contrast(
            scores.iloc[:, index - 1 : index + 1], [-1, 1], found.series.distinct
        )
        yield (
            {"game": found.game, "series": found.name.removeprefix(found.game).lstrip(", ")}
            | {dose.factor: level, **strength(pairs)}
            | with_interval("elo_gained", step or _NO_STEP)
            | {"depth_reached": total(effort, pairs["trial"], "agent")["depth"]}
            | with_interval("score_slope", found.score)
        )


def _charts(claim_id: str, table: pd.DataFrame, dose: Dose) -> list[Chart]:
    family = table["game"].str.split().str[0]
    table = table.assign(
        series=(table["game"] + ", " + table["series"]).str.removesuffix(", "),
        panel=family if family.nunique() > 1 else "",
    )
    style: dict[str, Any] = {"x_title": title(dose.factor), "log_x": dose.limit != "depth"}
    charts = [
        Chart(
            claim_id,
            "The score against a fixed opponent, with its 95% interval. The dotted line is an even "
            "match.",
            points_of(table, dose.factor, "score"),
            y_title="score",
            references=(0.5,),
            y_range=(-0.03, 1.03),
            **style,
        )
    ]
    if dose.limit != "depth":
        caption = "The mean depth completed, over the moves that no proof cut short."
        points = points_of(table, dose.factor, "depth_reached")
        charts.append(Chart(f"{claim_id}.depth", caption, points, y_title="depth (plies)", **style))
    return charts
