"""Deeper search wins more."""

import numpy as np
import pandas as pd

from analysis.claims.trends import Dose, Trend, rising_score
from analysis.claims.verdicts import Claim, spoken
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.stats.matches import elo_contrast


def check(run: Run) -> Claim | None:
    dose = Dose("depth", np.asarray, "ply")
    return rising_score(run, dose, "depth_wins", "Deeper search wins more.", _shape)


def _shape(trend: Trend, _: pd.DataFrame) -> str:
    """Describe a fit of Elo to a parabola in the depth, with a step between odd and even depths."""
    scores, distinct = trend.series.scores, trend.series.distinct
    depths = scores.columns.to_numpy(float)
    terms = np.column_stack([np.ones_like(depths), depths, depths**2 / 2, depths % 2])
    if np.linalg.matrix_rank(terms) < terms.shape[1]:
        return ""
    bend, odd = (elo_contrast(scores, weights, distinct) for weights in np.linalg.pinv(terms)[2:])
    if not (bend and odd):
        return ""
    returns = _by_sign(bend, "Returns diminish", "No clear change in returns", "Returns grow")
    parity = _by_sign(
        odd, "Even depths do better", "No clear odd-even effect", "Odd depths do better"
    )
    return (
        f"{returns}: each ply gains {spoken(bend, '+.1f')} Elo on the last one's gain. "
        f"{parity}: odd less even is {spoken(odd, '+.0f')} Elo."
    )


def _by_sign(effect: Interval, negative: str, unclear: str, positive: str) -> str:
    return negative if effect.high < 0 else positive if effect.low > 0 else unclear
