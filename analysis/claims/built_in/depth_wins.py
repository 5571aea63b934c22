"""Deeper search wins more."""

import numpy as np

from analysis.claims.outcomes import Outcome
from analysis.claims.rising_scores import LimitSeries, rising_score
from analysis.facts import Fact, fact
from analysis.runs.loading import Run

AS_HYPOTHESIS = {"measure": "score", "rises_with": "agent.depth"}


def check(run: Run) -> Outcome | None:
    return rising_score(run, AS_HYPOTHESIS, _shape)


def _shape(series: LimitSeries) -> list[Fact]:
    """Fit Elo to a parabola in the depth, with a step between odd and even depths."""
    depths, found = series.trend.places, []
    terms = np.column_stack([np.ones_like(depths), depths, depths**2 / 2, depths % 2])
    if np.linalg.matrix_rank(terms) < terms.shape[1]:
        return []
    kinds = [("returns_grow", "returns_diminish"), ("odd_depths_better", "even_depths_better")]
    for weights, both in zip(np.linalg.pinv(terms)[2:], kinds, strict=True):
        if effect := series.trend.sum_of_elos(weights):
            found += [
                fact(kind, series=series.trend.name, elo=size)
                for kind, size in zip(both, (effect, effect.negated()), strict=True)
                if size.at_worst.low > 0
            ]
    return found
