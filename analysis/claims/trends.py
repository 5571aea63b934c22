"""Check the claims that a score rises with one of the agent's limits."""

from collections.abc import Callable, Container
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.claims import ladders
from analysis.claims.requirements import LIMITS, TECHNIQUES, requiring
from analysis.claims.selections import limited_by, opponent_of, settings
from analysis.claims.series import NO_EFFECT, efforts_by_cell, series_of, strengths
from analysis.claims.verdicts import (
    HOLDS,
    INCONCLUSIVE,
    Claim,
    Part,
    all_of,
    overall,
    rises,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.compact import only
from analysis.runs.factors import short_label, title
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval, slope_weights
from analysis.stats.levelling import Levelling, levelling_off
from analysis.tables.measures import Measured, gathered
from analysis.tables.summaries import left_out, with_interval
from analysis.wording import plural

#: Beside a second limit, a series tests the claim only if its searches get this much deeper.
_LEAST_DEEPER = 0.5
_NO_STEP = Interval(*[float("nan")] * 3)


class VariedLimit(NamedTuple):
    """The limit that is varied."""

    limit: str
    steps: Callable[[Any], Any]  # its values on the scale on which the trend is fitted
    step_name: str
    noun: str

    @property
    def factor(self) -> str:
        return f"agent_{self.limit}"


class Trend(NamedTuple):
    """How the score moves along one series of matches."""

    game: str
    name: str
    series: Measured
    levels: pd.Series  # of the factor, by cell
    steps: Any  # each level's place on the scale on which the trend is fitted
    score: Interval
    elo: Interval | None
    depths: pd.Series | None = None  # that the agent reached, by cell

    @classmethod
    def of(cls, name: str, series: Measured, levels: pd.Series, steps: Any) -> "Trend":
        weights = series.weighing(levels.index, slope_weights(steps))
        game, slope = series.rows["game"].iat[0], series.raw.weighted_sum(weights)
        return cls(game, name, series, levels, steps, slope, series.elo_change(weights))

    def elo_change(self, weights: Any) -> Interval | None:
        """Return a sum of the levels' Elo."""
        return self.series.elo_change(self.series.weighing(self.levels.index, weights))

    @property
    def gain(self) -> str:
        elo = f", Elo {spoken(self.elo, '+.0f')}" if self.elo else ""
        return f"score {spoken(self.score, '+.3f')}{elo}"

    @property
    def flattens(self) -> Levelling | None:
        return levelling_off(self.steps, self.elo_change)

    def level_at(self, place: int) -> str:
        unit = " ms" if str(self.levels.name).endswith("_ms") else ""
        return short_label(self.levels.iat[place]) + unit

    def levelling(self, step_name: str) -> str:
        """Say where the gain in Elo levels off, if it clearly does."""
        if not (found := self.flattens):
            return ""
        return (
            f"it levels off from {self.level_at(found.place)}, with "
            f"{found.before.estimate:+.0f} Elo a {step_name} up to there and "
            f"{spoken(found.after, '+z.0f')} after"
        )


def rising_score(
    run: Run,
    varied: VariedLimit,
    claim_id: str,
    statement: str,
    findings: Callable[[Trend, pd.DataFrame], str],
) -> Claim | None:
    """Check such a claim. `findings` says what else one series and its rows of the table show."""
    if run.pairs.empty:
        return None
    games = only(run.pairs, run.pairs[varied.factor].notna())
    games = requiring(run, games, run.traits.limited, [*LIMITS, *TECHNIQUES, "exploration"])
    if games[varied.factor].nunique() < 2:  # which spares a lone match the reading of its moves
        return None
    alone = only(games, limited_by(games, "agent", varied.limit))
    steps = list(ladders.ladders(run, alone, varied.limit))
    trends, idle = _trends(run, games, varied)
    if not (trends or steps):
        return None
    # Incremental trees are the setting that the theory is about, so they come first.
    trends.sort(key=lambda found: (found.game != "incremental", found.game))
    tables = [_table(found) for found in trends]
    charts = _charts(claim_id, pd.concat(tables, ignore_index=True), varied) if trends else []
    charts += [ladders.ladder_chart(claim_id, steps, varied.limit)] if steps else []
    tests = len(trends) + len(steps)
    parts = [
        _part(run, [found for found in trends if found.game == game], idle, varied, tests)
        for game in dict.fromkeys(found.game for found in trends)
    ]
    parts += [ladder.part(varied.limit, tests) for ladder in steps]
    if not (trends and trends[0].game == "incremental"):
        parts = overall("every game", parts)
    acting = [found for found in trends if found.name not in idle]
    return Claim(
        id=claim_id,
        statement=statement,
        prediction=f"the score against a fixed opponent rises with the {varied.noun}"
        if trends
        else f"the side with the higher {varied.limit} scores over a half",
        rule=(
            "Each series gives a least-squares slope of the score across its cells. Holds "
            "if the 95% interval of the slope is above zero in every series. Fails if in one "
            f"it is below zero, or within ±{NO_EFFECT} over its whole range. A series whose "
            "limit never ends a search is left out, and so is one in which another limit lets the "
            f"mean depth rise by less than {_LEAST_DEEPER} plies." + (ladders.RULE if steps else "")
        ),
        parts=parts,
        table=pd.concat([*tables, *(ladder.table for ladder in steps)], ignore_index=True),
        charts=charts,
        left_out_counts=left_out(games),
        findings=[
            f"{found.name}: {_gain_text(found, varied)}. {findings(found, own)}".strip()
            for found, own in zip(trends, tables, strict=True)
            if found.name not in idle
        ],
        gist="" if steps else _gist(trends, idle, varied, tests),
        summary=_summary(statement, acting, varied),
        why_inconclusive=_on_average(run, acting, varied)
        if parts[0].verdict == INCONCLUSIVE
        else "",
    )


def _trends(
    run: Run, games: pd.DataFrame, varied: VariedLimit
) -> tuple[list[Trend], dict[str, str]]:
    """Return the trends, and by name the reason why the limit cannot act in some of them."""
    trends, idle = [], {}
    for name, pairs in settings(run, games, [varied.factor]):
        if not (series := series_of(run, pairs, "score", varied.factor)):
            continue
        levels = series.cells[varied.factor]
        efforts, steps = efforts_by_cell(run, series)["agent"], varied.steps(levels.to_numpy(float))
        trends.append(Trend.of(name, series, levels, steps)._replace(depths=efforts["depth"]))
        if not efforts["unproven"].any():
            idle[name] = f"every search reached a proof before agent.{varied.limit} could end it"
        elif not limited_by(pairs, "agent", varied.limit).all() and not (
            efforts["depth"].iat[-1] - efforts["depth"].iat[0] >= _LEAST_DEEPER
        ):
            idle[name] = f"another limit kept agent.{varied.limit} from deepening the search"
    return trends, idle


def _gain_text(found: Trend, varied: VariedLimit) -> str:
    levelling = found.levelling(varied.step_name)
    return f"{found.gain} a {varied.step_name}" + (f" on average; {levelling}" if levelling else "")


def _part(
    run: Run, series: list[Trend], idle: dict[str, str], varied: VariedLimit, tests: int
) -> Part:
    game = series[0].game
    if not (trends := [found for found in series if found.name not in idle]):
        return Part(game, INCONCLUSIVE, idle[series[0].name], 0)
    weakest = min(trends, key=lambda found: found.score.at_worst.low)
    opponent = opponent_of(run, weakest.series.rows)
    samples = int(weakest.series.raw.samples.min())
    more = " or more" if np.ptp(weakest.series.raw.samples) else ""
    measurement = f"against {opponent}, over {plural(samples, 'pair')}{more} a cell: "
    measurement += _gain_text(weakest, varied)
    verdicts = [rises(found.score, NO_EFFECT / np.ptp(found.steps), tests) for found in trends]
    if len(series) > 1:
        name = weakest.name.removeprefix(f"{game}, ")
        count = _in_how_many(verdicts.count(HOLDS), len(trends), len(series) - len(trends))
        measurement = f"{count}; the gain is least clear with {name}, {measurement}"
    if (verdict := all_of(verdicts)) == INCONCLUSIVE:
        if average := _on_average(run, trends, varied):
            measurement += f"; {average}"
        if not weakest.score.has_voids:
            measurement += "; more pairs may decide it"
    return Part(game, verdict, measurement, sum(len(found.series.rows) for found in trends))


def _in_how_many(clear: int, acting: int, idle: int) -> str:
    count = f"in {clear} of {plural(acting, 'setting')}"
    if clear == acting:
        count = {1: "in the one setting", 2: "in both settings"}.get(
            acting, f"in all {acting} settings"
        )
    others = f" where the limit mattered (in {idle} more, it did not)" if idle else ""
    return f"the score clearly rises {count}{others}"


def _gist(every: list[Trend], idle_names: Container[str], varied: VariedLimit, tests: int) -> str:
    """Say how much the limit buys, and in how many of the deciding settings that is clear."""
    every = [found for found in every if found.game == "incremental"] or every
    trends = [found for found in every if found.name not in idle_names]
    if not trends or any(found.score.has_voids for found in trends):
        return ""
    if not (idle := len(every) - len(trends)) and len(trends) == 1:
        (only_one,) = trends
        elo = f"{spoken(only_one.elo, '+z.0f')} Elo" if only_one.elo else only_one.gain
        levelling = only_one.levelling(varied.step_name)
        return f"each {varied.step_name} gives {elo}" + f"; {levelling}" * bool(levelling)
    clear = [rises(own.score, NO_EFFECT / np.ptp(own.steps), tests) == HOLDS for own in trends]
    gains = sorted(found.elo.estimate for found in trends if found.elo)
    ends = " to ".join(dict.fromkeys(f"{gain:+z.0f}" for gain in gains[:1] + gains[-1:]))
    link = ", by" if all(clear) else "; the estimates are"
    size = f"{link} {ends} Elo a {varied.step_name}" if len(gains) == len(trends) else ""
    return _in_how_many(sum(clear), len(trends), idle) + size


def _on_average(run: Run, trends: list[Trend], varied: VariedLimit) -> str:
    """An average can be clear while its series are not, which a reader needs to be told."""
    if len(trends) < 2:
        return ""
    pairs = pd.concat(
        [found.series.trials.assign(series=number) for number, found in enumerate(trends)],
        ignore_index=True,
    )
    pooled = gathered(pairs, "score", ["series", varied.factor], run.traits)
    assert pooled
    weights = np.concatenate([slope_weights(found.steps) for found in trends]) / len(trends)
    if (gain := pooled.raw.weighted_sum(weights)).at_worst.low <= 0:
        return ""
    return (
        f"on average over {len(trends)} settings the score does rise, by {spoken(gain, '+.3f')} a "
        f"{varied.step_name}, but the claim needs a clear rise in each"
    )


def _summary(statement: str, trends: list[Trend], varied: VariedLimit) -> str:
    if not (gains := sorted(found.elo.estimate for found in trends if found.elo)):
        return ""
    ends = " to ".join(dict.fromkeys(f"{gain:z.0f}" for gain in (gains[0], gains[-1])))
    flat = ""
    if len(trends) == 1 and (found := trends[0].flattens):
        flat = f", but little from {trends[0].level_at(found.place)} on"
    return f"{statement.removesuffix('.')}: {ends} Elo a {varied.step_name} on average{flat}."


def _table(found: Trend) -> pd.DataFrame:
    series = found.series
    steps = (series.elo_change(series.between(cell - 1, cell)) for cell in series.cells.index[1:])
    return pd.DataFrame(
        {"game": found.game, "series": found.name.removeprefix(found.game).lstrip(", ")}
        | {**series.cells, **strengths(series)}
        | {**pd.DataFrame(with_interval("elo_gained", step or _NO_STEP) for step in (None, *steps))}
        | {"depth_reached": found.depths}
        | with_interval("score_slope", found.score)
    )


def _charts(claim_id: str, table: pd.DataFrame, varied: VariedLimit) -> list[Chart]:
    family = table["game"].str.split().str[0]
    table = table.assign(
        series=(table["game"] + ", " + table["series"]).str.removesuffix(", "),
        panel=family if family.nunique() > 1 else "",
    )
    style: dict[str, Any] = {"x_title": title(varied.factor), "log_x": varied.limit != "depth"}
    charts = [
        Chart(
            claim_id,
            "The score against a fixed opponent, with its 95% interval. The dotted line is an even "
            "match.",
            points_of(table, varied.factor, "score"),
            y_title="score",
            references=(0.5,),
            y_range=(-0.03, 1.03),
            **style,
        )
    ]
    if varied.limit != "depth":
        caption = "The mean depth completed, over the moves that no proof cut short."
        points = points_of(table, varied.factor, "depth_reached")
        charts.append(Chart(f"{claim_id}.depth", caption, points, y_title="depth (plies)", **style))
    return charts
