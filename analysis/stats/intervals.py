"""Compute estimates with their intervals."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import special


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def t_quantile(degrees_of_freedom: Any, confidence: float = 0.95) -> Any:
    return special.stdtrit(degrees_of_freedom, (1 + confidence) / 2)


def simultaneous(interval: Interval, among: int) -> Interval:
    """Widen a 95% interval, so that so many of them all cover together 95% of the time."""
    factor = float(special.ndtri(1 - 0.025 / max(among, 1)) / special.ndtri(0.975))
    centre, low, high = interval
    return Interval(centre, centre - factor * (centre - low), centre + factor * (high - centre))


def mean_interval(samples: Any, confidence: float = 0.95) -> Interval:
    """Return Student's interval for a mean.

    One sample says nothing of the spread, so it is unbounded.
    """
    values = np.asarray(samples, dtype=float)
    if len(values) < 2:
        return Interval(float(values[0]) if len(values) else math.nan, -math.inf, math.inf)
    error = values.std(ddof=1) / math.sqrt(len(values))
    mean, margin = float(values.mean()), t_quantile(len(values) - 1, confidence) * float(error)
    return Interval(mean, mean - margin, mean + margin)


def growth_factor(depths: Any, counts: Any) -> Interval:
    """Return the base of the exponential that fits best. Through two points it fits exactly."""
    x, y = np.asarray(depths, dtype=float), np.log(np.asarray(counts, dtype=float))
    x, y = x - x.mean(), y - y.mean()
    slope, margin = float(x @ y / (x @ x)), 0.0
    if (freedom := len(x) - 2) > 0:
        margin = t_quantile(freedom) * math.sqrt(((y - slope * x) ** 2).sum() / freedom / (x @ x))
    return Interval(math.exp(slope), math.exp(slope - margin), math.exp(slope + margin))


def ratio_interval(numerators: Any, denominators: Any, confidence: float = 0.95) -> Interval:
    """Return the geometric mean of paired ratios, so that no one large search decides it."""
    logs = np.log(np.asarray(numerators, dtype=float) / np.asarray(denominators, dtype=float))
    return exponential(mean_interval(logs, confidence))


def difference(first: Interval, second: Interval) -> Interval:
    """Subtract two independent estimates, whose intervals may be asymmetric (Newcombe's method)."""
    gap = first.estimate - second.estimate
    below = math.hypot(first.estimate - first.low, second.high - second.estimate)
    above = math.hypot(first.high - first.estimate, second.estimate - second.low)
    return Interval(gap, gap - below, gap + above)


def exponential(logarithm: Interval) -> Interval:
    with np.errstate(over="ignore"):
        return Interval(*map(float, np.exp(logarithm)))


def negated(interval: Interval) -> Interval:
    return Interval(-interval.estimate, -interval.high, -interval.low)


def slope_weights(levels: Any) -> Any:
    """Return the weights that turn values at these levels into their least-squares slope."""
    centred = np.asarray(levels, dtype=float) - np.mean(levels)
    return centred / (centred @ centred)
