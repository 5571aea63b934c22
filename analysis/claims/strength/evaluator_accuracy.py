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
)
from analysis.claims.series import NO_EFFECT, Series, strength
from analysis.claims.verdicts import (
    INCONCLUSIVE,
    Claim,
    Part,
    rises,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import factors_of, groups, labels, value_label
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.stats.matches import scored_pairs, share_interval, trend
from analysis.tables.summaries import left_out, with_interval

#: The trend is given for each percentage point of accuracy.
_POINT = 0.01


def check(run: Run) -> Claim | None:
    (rows, unjudged), games = judged(run, run.searches, [*LIMITS, *ACCELERATORS]), run.games
    if rows.empty or games.empty:
        return None
    # In a lost position no move is wrong, and a win in one needs no evaluator.
    rows = rows[
        (rows["agent_depth"] == 1) & (rows["stop"] == "depth") & (rows["true_outcome"] != "loss")
    ]
    accuracies = dict(_accuracies(run, rows))
    games = requiring(run, games, run.traits.depth_first, ["depth", *TECHNIQUES])
    games = games[limited_by(games, "agent", "depth") & limited_by(games, "opponent", "depth")]
    games = games[games["agent_depth"] == games["opponent_depth"]]
    found = []
    for name, pairs in settings(run, scored_pairs(games, run.traits), evaluator_factors(games)):
        pairs = pairs.assign(evaluator=_evaluators(pairs))
        known = accuracies.get(_game(pairs), {})
        if series := Series.of(pairs[pairs["evaluator"].isin(known)], "evaluator"):
            cells = pd.DataFrame(
                {"scope": name, "evaluator": evaluator, "positions": known[evaluator][1]}
                | with_interval("accuracy", known[evaluator][0])
                | strength(cell)
                for evaluator, cell in series.cells.items()
            )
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
            "equal depth, and each opening gives a slope of its scores against those accuracies, "
            "taken as exact. Holds if the 95% interval of the mean slope is above zero; fails if "
            f"it is below, or within ±{NO_EFFECT} over all the accuracies. Inconclusive if the "
            "intervals of the best and worst accuracy overlap."
        ),
        parts=[part for part, _ in found],
        table=table,
        charts=[_chart(number, cells) for number, (_, cells) in enumerate(found, 1)],
        left_out_counts=Counter(unjudged) + Counter(left_out(games)),
    )


def _game(rows: pd.DataFrame) -> frozenset[tuple[str, str]]:
    values = ((name, rows[name].iat[0]) for name in factors_of(rows, "game"))
    return frozenset((name, value_label(value)) for name, value in values if pd.notna(value))


def _evaluators(rows: pd.DataFrame) -> list[str]:
    factors = sorted(evaluator_factors(rows))
    return labels(rows[factors], factors)


def _accuracies(
    run: Run, rows: pd.DataFrame
) -> Iterator[tuple[object, dict[str, tuple[Interval, int]]]]:
    """For each game, yield each evaluator's accuracy and its number of positions."""
    for _, same in settings(run, rows, factors_of(rows, "agent")):
        found = {}
        for _, searches in groups(same, evaluator_factors(same)):
            right = 1 - searches["mistake"].astype(float).groupby(searches["sample"]).mean()
            found[_evaluators(searches.head(1))[0]] = share_interval(right), len(right)
        yield _game(same), found


def _part(name: str, series: Series, cells: pd.DataFrame) -> Part:
    worst, best = cells.loc[cells["accuracy"].idxmin()], cells.loc[cells["accuracy"].idxmax()]
    span = (
        f"{len(cells)} evaluators from {worst['accuracy']:.1%} to {best['accuracy']:.1%} accurate"
    )
    if worst["accuracy_high"] >= best["accuracy_low"]:
        return Part(name, INCONCLUSIVE, f"{span}, which cannot be told apart", series.scores.size)
    score, elo = trend(series.scores, cells["accuracy"] / _POINT, series.distinct)
    gain = f"Elo {spoken(elo, '+.1f')}" if elo else f"score {spoken(score, '+.4f')}"
    measurement = f"{gain} a point of accuracy, over {span} and {len(series.scores):,} pairs each"
    points = (best["accuracy"] - worst["accuracy"]) / _POINT
    return Part(name, rises(score, NO_EFFECT / points), measurement, series.scores.size)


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
