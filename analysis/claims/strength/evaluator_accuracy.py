"""An evaluator that agrees more often with the solved game wins more."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from analysis.claims.requirements import (
    ACCELERATORS,
    LIMITS,
    TECHNIQUES,
    requiring,
)
from analysis.claims.selections import (
    evaluator_factors,
    judged,
    limited_by,
    settings,
    without_proofs,
)
from analysis.claims.series import NO_EFFECT, series_of, strengths
from analysis.claims.verdicts import (
    INCONCLUSIVE,
    Claim,
    Part,
    rises,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import factors_of, labels, value_label
from analysis.runs.loading import Run
from analysis.stats.intervals import slope_weights
from analysis.tables.measures import Measured, gathered
from analysis.tables.summaries import interval_of, left_out, with_interval

#: The trend is given for each percentage point of accuracy.
_POINT = 0.01


def check(run: Run) -> Claim | None:
    (rows, unjudged), games = judged(run, run.searches, [*LIMITS, *ACCELERATORS]), run.pairs
    if rows.empty or games.empty:
        return None
    # In a lost position no move is wrong, and a win in one needs no evaluator.
    rows = without_proofs(rows[(rows["agent_depth"] == 1) & ~rows["true_outcome"].isin(["loss"])])
    accuracies = dict(_accuracies(run, rows))
    games = requiring(run, games, run.traits.depth_first, ["depth", *TECHNIQUES])
    games = games[limited_by(games, "agent", "depth") & limited_by(games, "opponent", "depth")]
    games = games[games["agent_depth"] == games["opponent_depth"]]
    found = []
    for name, pairs in settings(run, games, evaluator_factors(games)):
        pairs = pairs.assign(evaluator=_evaluators(pairs))
        if (known := accuracies.get(_game(pairs))) is None:
            continue
        if series := series_of(
            run, pairs[pairs["evaluator"].isin(known.index)], "score", "evaluator"
        ):
            cells = pd.DataFrame({"scope": name, **series.cells}).join(known, on="evaluator")
            cells = cells.join(strengths(series))
            found.append((_part(name, series, cells), cells.sort_values("accuracy")))
    if not found:
        return None
    table = pd.concat([cells for _, cells in found], ignore_index=True)
    return Claim(
        id="evaluator_accuracy",
        statement="At equal depth, a more accurate evaluator wins more.",
        prediction="the score rises with the evaluator's accuracy",
        rule=(
            "Accuracy is how often the move that the evaluator likes best keeps the solved "
            "outcome, in positions that are not lost. Each evaluator then meets one opponent at "
            "equal depth, and the scores are fitted against those accuracies, "
            "taken as exact. Holds if the 95% interval of the slope is above zero; fails if "
            f"it is below, or within ±{NO_EFFECT} over all the accuracies. Inconclusive if the "
            "intervals of the best and worst accuracy overlap."
        ),
        parts=[part for part, _ in found],
        table=table,
        charts=[_chart(number, cells) for number, (_, cells) in enumerate(found, 1)],
        left_out_counts=Counter(unjudged) + Counter(left_out(games)),
    )


def _game(rows: pd.DataFrame) -> frozenset[tuple[str, str]]:
    values = (
        (name, rows[name].iat[0]) for name in [*rows.filter(["run"]), *factors_of(rows, "game")]
    )
    return frozenset((name, value_label(value)) for name, value in values if pd.notna(value))


def _evaluators(rows: pd.DataFrame) -> list[str]:
    factors = sorted(evaluator_factors(rows))
    return labels(rows[factors], factors)


def _accuracies(run: Run, rows: pd.DataFrame) -> Iterator[tuple[object, pd.DataFrame]]:
    """For each game, yield each evaluator's accuracy and its number of positions."""
    for _, same in settings(run, rows, factors_of(rows, "agent")):
        named = same.assign(evaluator=_evaluators(same))
        if mistakes := gathered(named, "mistake", ["evaluator"], run.traits):
            accuracy = with_interval("accuracy", mistakes.raw.each.negated().shifted(1))
            columns = {"positions": mistakes.raw.samples, **accuracy}
            yield _game(same), pd.DataFrame(columns, mistakes.cells["evaluator"])


def _part(name: str, series: Measured, cells: pd.DataFrame) -> Part:
    worst, best = cells.loc[cells["accuracy"].idxmin()], cells.loc[cells["accuracy"].idxmax()]
    span = (
        f"{len(cells)} evaluators from {worst['accuracy']:.1%} to {best['accuracy']:.1%} accurate"
    )
    if interval_of(worst, "accuracy").at_worst.high >= interval_of(best, "accuracy").at_worst.low:
        return Part(name, INCONCLUSIVE, f"{span}, which cannot be told apart", len(series.rows))
    weights = slope_weights(cells["accuracy"] / _POINT)
    score, elo = series.raw.weighted_sum(weights), series.elo_change(weights)
    gain = f"Elo {spoken(elo, '+.1f')}" if elo else f"score {spoken(score, '+.4f')}"
    measurement = f"{gain} a point of accuracy, over {span} and {cells['pairs'].min():,} pairs each"
    points = (best["accuracy"] - worst["accuracy"]) / _POINT
    return Part(name, rises(score, NO_EFFECT / points), measurement, len(series.rows))


def _chart(number: int, cells: pd.DataFrame) -> Chart:
    cells = cells.iloc[::-1]  # the legend then runs as the points do
    return Chart(
        f"evaluator_accuracy.{number}",
        "Each evaluator's Elo against one opponent at equal depth, by its accuracy. Both have 95% "
        "intervals.",
        points_of(cells, "accuracy", "elo").assign(
            series=cells["evaluator"],
            panel=cells["scope"],
            x_low=cells["accuracy_low"],
            x_high=cells["accuracy_high"],
        ),
        x_title="accuracy: share of moves at depth 1 that keep the outcome",
        y_title="Elo",
        series_title="evaluator",
        references=(0,),
    )
