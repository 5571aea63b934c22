"""Check the claims that a score rises with one of the agent's limits.

The opponent is fixed; or else, in a ladder, each limit plays another, as depth d plays d − 1.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.claims.forms.moves_with import Trend, on_average
from analysis.claims.outcomes import Check, Outcome, overall, studies_in
from analysis.claims.requirements import LIMITS, TECHNIQUES, hypothesis_of, requiring
from analysis.claims.rules import HOLDS, INCONCLUSIVE, NO_EFFECT, all_of, rises
from analysis.claims.selections import alike_but_for, limited_by, named_groups, opponent_of
from analysis.claims.series import efforts_by_cell, series_of, strengths
from analysis.facts import Fact, fact
from analysis.hypotheses.reading import Hypothesis
from analysis.row_types import Row
from analysis.runs.compact import only
from analysis.runs.factors import factors_of, overrides_of
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.tables.measures import Measured, gathered
from analysis.tables.summaries import left_out, with_interval

#: Beside a second limit, a series tests the claim only if its searches get this much deeper.
LEAST_DEEPER = 0.5
_NO_STEP = Interval(math.nan, math.nan, math.nan)


class LimitSeries(NamedTuple):
    """Matches that differ only in the limit."""

    game: str
    trend: Trend
    depths: pd.Series  # that the agent reached, by cell
    why_idle: Fact | None  # if the limit cannot act


def rising_score(run: Run, keys: Row, notes: Callable[[LimitSeries], list[Fact]]) -> Outcome | None:
    """Check the claim with these `keys`. `notes` finds what else one series shows."""
    hypothesis = hypothesis_of(keys)
    factor = str(hypothesis.axis)
    if run.pairs.empty:
        return None
    games = only(run.pairs, run.pairs[factor].notna())
    games = requiring(run, games, run.traits.limited, [*LIMITS, *TECHNIQUES, "exploration"])
    if games[factor].nunique() < 2:  # which spares a lone match the reading of its moves
        return None
    every, ladders = _series(run, games, factor), list(_ladders(run, games, factor))
    if not (every or ladders):
        return None
    # The theory is about trees whose leaves resemble their neighbours, so those come first.
    ideal = run.traits.trees(has_related_leaves=True)
    every.sort(key=lambda series: (series.game not in ideal, series.game))
    tests = len(every) + len(ladders)
    checks = [
        _of_game(run, [series for series in every if series.game == game], hypothesis, tests)
        for game in dict.fromkeys(series.game for series in every)
    ]
    checks += [_of_ladder(run, name, steps, factor, tests) for name, steps in ladders]
    on_trees = [series for series in every if series.game in ideal]
    deciding = [series for series in on_trees or every if not series.why_idle]
    fixed = [_table(series) for series in every]
    moving = [_cells(name, steps) for name, steps in ladders]
    measured = [*(series.trend.measured for series in every), *(steps for _, steps in ladders)]
    acting = [series for series in every if not series.why_idle]
    return Outcome(
        checks if on_trees else overall("game", checks),
        _stacked(fixed + moving),
        left_out(games),
        studies_in(*(scores.trials for scores in measured)),
        gist=_gist(deciding, hypothesis, tests) if deciding and (on_trees or not ladders) else [],
        notes=[note for series in acting for note in (*series.trend.levelling, *notes(series))],
        plotted={"fixed": _stacked(fixed), "ladders": _stacked(moving)},
    )


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _series(run: Run, games: pd.DataFrame, factor: str) -> list[LimitSeries]:
    found: dict[tuple[str, bytes, bytes], LimitSeries] = {}
    for name, pairs in named_groups(run, games, [factor]):
        if not (scores := series_of(run, pairs, "score", factor)):
            continue
        efforts, why_idle = efforts_by_cell(run, scores)["agent"], None
        is_alone = limited_by(pairs, "agent", factor.removeprefix("agent_")).all()
        if not efforts["unproven"].any():
            why_idle = fact("proofs_first", axis=factor)
        elif not (is_alone or efforts["depth"].iat[-1] - efforts["depth"].iat[0] >= LEAST_DEEPER):
            why_idle = fact("another_limit", axis=factor)
        trend = Trend.along(name, scores, scores.cells[factor])
        # An axis that does nothing plays the same games again, which are no further test.
        played = (scores.trials[column].to_numpy(float).tobytes() for column in (factor, "score"))
        series = LimitSeries(game := pairs["game"].iat[0], trend, efforts["depth"], why_idle)
        found.setdefault((game, next(played), next(played)), series)
    return list(found.values())


def _of_game(run: Run, every: list[LimitSeries], hypothesis: Hypothesis, tests: int) -> Check:
    game = every[0].game
    if not (trends := [series.trend for series in every if not series.why_idle]):
        return Check(game, INCONCLUSIVE, 0, list(filter(None, [every[0].why_idle])))
    verdicts = [trend.check(hypothesis, tests).verdict for trend in trends]
    weakest = min(trends, key=lambda trend: trend.gain.at_worst.low)
    facts = [
        *weakest.check(hypothesis, tests).facts,
        fact("opponent", opponent=opponent_of(run, weakest.measured.rows)),
    ]
    if len(every) > 1:
        name = weakest.name.removeprefix(f"{game}, ")
        counts = {"clear": verdicts.count(HOLDS), "acting": len(trends)}
        facts.insert(0, fact("least_clear", weakest=name, **counts))
    if idle := len(every) - len(trends):
        facts.append(fact("idle_series", idle=idle))
    if (verdict := all_of(verdicts)) == INCONCLUSIVE:
        facts += _on_average(trends, hypothesis)
    return Check(game, verdict, sum(len(trend.measured.rows) for trend in trends), facts)


def _on_average(trends: list[Trend], hypothesis: Hypothesis) -> list[Fact]:
    """An average can be clear while its series are not, which a reader needs to be told."""
    if len(trends) < 2:
        return []
    factor = str(hypothesis.axis)
    pairs = (trend.measured.trials.assign(series=number) for number, trend in enumerate(trends))
    traits = trends[0].measured.traits
    pooled = gathered(pd.concat(pairs, ignore_index=True), "score", ["series", factor], traits)
    assert pooled
    each = [Trend.along("", pooled, cells[factor]) for _, cells in pooled.cells.groupby("series")]
    if (average := on_average(each)).check(hypothesis, 1).verdict != HOLDS:
        return []
    return [fact("rises_on_average", average=average.gain, step=average.step)]


def _gist(deciding: list[LimitSeries], hypothesis: Hypothesis, tests: int) -> list[Fact]:
    """Give what the limit buys, and in how many of the deciding series that is clear."""
    trends = [series.trend for series in deciding]
    if any(trend.gain.has_voids for trend in trends):
        return []
    if len(trends) == 1:
        return [fact("elo_gain", elo=elo, step=trends[0].step)] if (elo := trends[0].elo) else []
    is_clear = pd.Series([trend.check(hypothesis, tests).verdict == HOLDS for trend in trends])
    gist = [fact("clear_in", clear=int(is_clear.sum()), acting=len(trends))]
    # A series in which one side won every game has no Elo.
    elos = [elo.estimate for trend in itertools.compress(trends, is_clear) if (elo := trend.elo)]
    if elos and len(elos) == is_clear.sum():
        gist = [fact("clear_by", elos=elos, step=trends[0].step, **gist[0].numbers)]
    return gist + _never_clear(trends, is_clear) if is_clear.any() else gist


def _never_clear(trends: list[Trend], is_clear: pd.Series) -> list[Fact]:
    """Find the value of another axis at which the gain is clear in none of the most series."""
    cells = pd.concat([trend.measured.rows.head(1) for trend in trends], ignore_index=True)
    sizes = {
        overrides_of({name: value}, [name]): len(same)
        for name in factors_of(cells.drop(columns=list(trends[0].measured.cells)))
        for value, same in is_clear.groupby(cells[name], observed=True)
        if len(same) > 1 and not same.any()
    }
    return [fact("unclear_at", cell=max(sizes, key=sizes.__getitem__))] if sizes else []


def _cells(name: str, scores: Measured) -> pd.DataFrame:
    game = scores.rows["game"].iat[0]
    names = {"game": game, "series": name.removeprefix(game).lstrip(", ")}
    return pd.DataFrame({**names, **scores.cells, **strengths(scores)})


def _table(series: LimitSeries) -> pd.DataFrame:
    scores = series.trend.measured
    steps = (scores.elo_change(scores.between(cell - 1, cell)) for cell in scores.cells.index[1:])
    gains = pd.DataFrame(with_interval("elo_gained", step or _NO_STEP) for step in (None, *steps))
    slope = with_interval("score_slope", series.trend.gain)
    return _cells(series.trend.name, scores).assign(**gains, depth_reached=series.depths, **slope)


def _ladders(run: Run, games: pd.DataFrame, ours: str) -> Iterator[tuple[str, Measured]]:
    limit = ours.removeprefix("agent_")
    if games[theirs := f"opponent_{limit}"].nunique() < 2:
        return
    is_alone = limited_by(games, "agent", limit) & limited_by(games, "opponent", limit)
    games = only(games, is_alone & alike_but_for(games, limit))
    for name, pairs in named_groups(run, games, [ours, theirs]):
        if not (steps := gathered(pairs, "score", [ours, theirs], run.traits)):
            continue
        cells = steps.cells
        is_moving = cells[ours].is_unique and cells[theirs].nunique() > 1
        if is_moving and (cells[ours] != cells[theirs]).all():
            yield name, steps


def _of_ladder(run: Run, name: str, steps: Measured, factor: str, tests: int) -> Check:
    scope = f"{name}, against a moving opponent"
    if not any(side["unproven"].any() for side in efforts_by_cell(run, steps).values()):
        return Check(scope, INCONCLUSIVE, 0, [fact("proofs_first", axis=factor)])
    ours, theirs = steps.cells.to_numpy(float).T
    signs = np.sign(ours - theirs)
    lead = steps.raw.weighted_sum(signs / len(signs)).shifted(-signs.mean() / 2)
    found = fact("ladder", axis=factor, score=lead.shifted(0.5).clipped(0, 1), steps=len(signs))
    return Check(scope, rises(lead, NO_EFFECT, tests), len(steps.rows), [found])
