"""Put a score on Elo's scale."""

import math
from typing import Any

import numpy as np
from scipy import special

from analysis.stats.intervals import Interval, padded

ELO_A_LOGIT = 400 / math.log(10)


def elo(score: Any) -> Any:
    """Return −400 log10(1/s − 1), which is infinite at a score of 0 or 1."""
    return ELO_A_LOGIT * special.logit(score)


def normalised_elo(score: Interval, variance: Any, samples: Any) -> Interval:
    """Return the score's lead over a half, in units of a pair's own spread, on Elo's scale.

    Unlike Elo, it says how many games a test needs whatever the share of draws. The spread is
    itself unsure, so each end is the score's over whichever spread puts it further out: that of the
    padded samples, or the least that the samples allow at that score.
    """

    def scaled(value: Any, spread: Any) -> Any:
        with np.errstate(divide="ignore", invalid="ignore"):  # every pair may have had one score
            return np.where(value == 0.5, 0.0, (value - 0.5) * ELO_A_LOGIT * np.sqrt(2 / spread))

    def at(end: Any) -> tuple[Any, Any]:
        with np.errstate(divide="ignore", invalid="ignore"):
            # A score nearer to 0 or 1 leaves less room for spread.
            room = np.divide(end * (1 - end), score.estimate * (1 - score.estimate))
            least = variance * room * samples / special.chdtri(samples - 1, 0.16)
        return scaled(end, padded(score.estimate, variance, samples)[1]), scaled(
            end, np.nan_to_num(least)
        )

    low = np.where(samples, np.fmin(*at(score.low)), -np.inf)
    high = np.where(samples, np.fmax(*at(score.high)), np.inf)
    return Interval(scaled(score.estimate, variance), low, high)
