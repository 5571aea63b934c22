"""Put a score on Elo's scale."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from scipy import special

from analysis.stats.arrays import Floats, Ints, Numbers
from analysis.stats.intervals import PADDING, Interval, t_quantile

ELO_A_LOGIT = 400 / math.log(10)

Score = TypeVar("Score", bound=Numbers)


def elo(score: Score) -> Score:
    """Return −400 log10(1/s − 1), which is infinite at a score of 0 or 1."""
    rating: Score = ELO_A_LOGIT * special.logit(score)
    return rating


def normalised_elo(moments: Sequence[Floats], samples: Ints) -> Interval[Floats]:
    """Return the score's lead over a half, in units of a pair's own spread, on Elo's scale.

    Unlike Elo, it says how many games a test needs whatever the share of draws. `moments` are the
    means of the first four powers of a pair's score. The interval spans that of the samples as they
    are, and that of the padded samples.
    """
    total = samples + 2 * PADDING
    plain = _lead(moments, samples)
    padded = _lead(
        [(samples * np.nan_to_num(moment) + PADDING) / total for moment in moments], total
    )
    low = np.where(samples, np.fmin(np.fmin(plain.low, plain.estimate), padded.low), -np.inf)
    high = np.where(samples, np.fmax(np.fmax(plain.high, plain.estimate), padded.high), np.inf)
    return Interval(plain.estimate, low, high).map(lambda lead: lead * ELO_A_LOGIT * math.sqrt(2))


def _lead(moments: Sequence[Floats], samples: Numbers) -> Interval[Floats]:
    """The spread is itself unsure, which the delta method allows for by the skew and kurtosis."""
    mean, second, third, fourth = moments
    variance = np.maximum(second - mean**2, 0).round(14)
    with np.errstate(divide="ignore", invalid="ignore"):  # every pair may have had one score
        lead = np.where(mean == 0.5, 0.0, (mean - 0.5) / np.sqrt(variance))
        skew = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
        kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
        margin = t_quantile(samples - 1) * np.sqrt(
            (1 - lead * skew + lead**2 * (kurtosis - 1) / 4) / samples
        )
        return Interval(lead, lead - margin, lead + margin)
