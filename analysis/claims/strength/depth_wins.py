"""Deeper search wins more."""

import numpy as np
import pandas as pd

from analysis.claims.trends import Trend, VariedLimit, rising_score
from analysis.claims.verdicts import Claim, spoken
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval


def check(run: Run) -> Claim | None:
    varied = VariedLimit("depth", np.asarray, "ply", "depth")
    return rising_score(run, varied, "depth_wins", "Deeper search wins more.", _shape)


def _shape(trend: Trend, _: pd.DataFrame) -> str:
    """Describe a fit of Elo to a parabola in the depth, with a step between odd and even depths."""
    depths = trend.steps
    terms = np.column_stack([np.ones_like(depths), depths, depths**2 / 2, depths % 2])
    if np.linalg.matrix_rank(terms) < terms.shape[1]:
        return ""
    bend, odd = map(trend.elo_change, np.linalg.pinv(terms)[2:])
    if not (bend and odd):
        return ""
    if bend.at_worst.high < 0:
        returns = f"Returns diminish: each ply gains {_size(bend)} Elo less than the one before."
    elif bend.at_worst.low > 0:
        returns = f"Returns grow: each ply gains {_size(bend)} Elo more than the one before."
    else:
        returns = "It is not clear that returns change with depth."
    if odd.at_worst.low <= 0 <= odd.at_worst.high:
        return f"{returns} Odd and even depths do not clearly differ."
    better = "Odd" if odd.low > 0 else "Even"
    return f"{returns} {better} depths do better, by {_size(odd)} Elo."


def _size(effect: Interval) -> str:
    return spoken(effect if effect.estimate > 0 else effect.negated(), ".0f")
