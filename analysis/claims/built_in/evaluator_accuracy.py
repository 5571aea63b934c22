"""An evaluator that agrees more often with the solved game wins more."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.outcomes import Check, Outcome, studies_in
from analysis.claims.requirements import ACCELERATORS, LIMITS, TECHNIQUES, requiring
from analysis.claims.rules import INCONCLUSIVE, NO_EFFECT, rises
from analysis.claims.selections import (
    evaluator_factors,
    game_factors,
    judged,
    limited_by,
    named_groups,
    without_proofs,
)
from analysis.claims.series import series_of, strengths
from analysis.facts import fact
from analysis.runs.factors import factors_of, labels, value_label
from analysis.runs.loading import Run
from analysis.stats.intervals import slope_weights
from analysis.tables.measures import Measured, gathered
from analysis.tables.summaries import interval_of, left_out, with_interval

#: The trend is given for each percentage point of accuracy.
_POINT = 0.01


def check(run: Run) -> Outcome | None:
    (rows, unjudged), games = judged(run, run.searches, [*LIMITS, *ACCELERATORS]), run.pairs
    if rows.empty or games.empty:
        return None
    rows = without_proofs(rows[rows["agent_depth"] == 1])  # a win in one needs no evaluator
    accuracies = dict(_accuracies(run, rows))
    games = requiring(run, games, run.traits.depth_first, ["depth", *TECHNIQUES])
    games = games[limited_by(games, "agent", "depth") & limited_by(games, "opponent", "depth")]
    games = games[games["agent_depth"] == games["opponent_depth"]]
    found = []
    for name, pairs in named_groups(run, games, evaluator_factors(games)):
        pairs = pairs.assign(evaluator=_evaluators(pairs))
        if (known := accuracies.get(_game(pairs))) is None:
            continue
        pairs = pairs[pairs["evaluator"].isin(known.index)]
        if series := series_of(run, pairs, "score", "evaluator"):
            cells = pd.DataFrame({"scope": name, **series.cells}).join(known, on="evaluator")
            cells = cells.join(strengths(series))
            found.append((_check(name, series, cells), cells.sort_values("accuracy")))
    if not found:
        return None
    table = pd.concat([cells for _, cells in found], ignore_index=True)
    unjudged.update(left_out(games))
    return Outcome([part for part, _ in found], table, unjudged, studies_in(rows, games))


def _game(rows: pd.DataFrame) -> frozenset[tuple[str, str]]:
    values = ((name, rows[name].iloc[0]) for name in game_factors(rows))
    return frozenset((name, value_label(value)) for name, value in values if pd.notna(value))


def _evaluators(rows: pd.DataFrame) -> list[str]:
    factors = sorted(evaluator_factors(rows))
    return labels(rows[factors], factors)


def _accuracies(run: Run, rows: pd.DataFrame) -> Iterator[tuple[object, pd.DataFrame]]:
    """For each game, yield each evaluator's accuracy and its number of positions."""
    for _, same in named_groups(run, rows, factors_of(rows, "agent")):
        named = same.assign(evaluator=_evaluators(same))
        if mistakes := gathered(named, "mistake", ["evaluator"], run.traits):
            accuracy = with_interval("accuracy", mistakes.raw.each.negated().shifted(1))
            columns = {"positions": mistakes.raw.samples, **accuracy}
            yield _game(same), pd.DataFrame(columns, mistakes.cells["evaluator"])


def _check(name: str, series: Measured, cells: pd.DataFrame) -> Check:
    worst, best = cells.iloc[cells["accuracy"].argmin()], cells.iloc[cells["accuracy"].argmax()]
    span = fact("accuracies", evaluators=len(cells), accuracies=list(cells["accuracy"]))
    if interval_of(worst, "accuracy").at_worst.high >= interval_of(best, "accuracy").at_worst.low:
        return Check(name, INCONCLUSIVE, len(series.rows), [span, fact("alike_accuracies")])
    weights = slope_weights(cells["accuracy"] / _POINT)
    score, elo = series.raw.weighted_sum(weights), series.elo_change(weights)
    gain = fact("elo_a_point", elo=elo) if elo else fact("score_a_point", score=score)
    points = (best["accuracy"] - worst["accuracy"]) / _POINT
    return Check(name, rises(score, NO_EFFECT / points), len(series.rows), [gain, span])
