"""An estimate with its 95% interval, and the formulas that give one."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.stats.arrays import Floats, Numbers

Z_95 = 1.959963984540054
#: About 1.92 imaginary samples at each extreme, for a share's interval alone. Without them it is
#: too narrow for few samples, and has no width when one side wins every game.
PADDING = Z_95**2 / 2

if TYPE_CHECKING:  # a plain `Interval` is of floats, which `typing` can say only from Python 3.13
    import typing_extensions

    End = typing_extensions.TypeVar("End", bound=Numbers, default=float, covariant=True)
else:
    End = TypeVar("End")


class Interval(NamedTuple, Generic[End]):
    """Each field is a number, or an array with one for each cell. An open end is infinite."""

    estimate: End
    low: End
    high: End
    #: The ends had the void trials all gone the worst way, or the best. NaN if none was void.
    void_low: End | float = math.nan
    void_high: End | float = math.nan
    #: The fewest samples in any cell that it rests on. An exact count is as good as endless ones.
    samples: End | float = math.inf

    @property
    def has_voids(self) -> bool:
        return not np.isnan(self.void_low).all()

    @property
    def at_worst(self) -> "Interval[End]":
        """Return the interval that holds whatever the void trials gave. Verdicts rest on it."""
        if not self.has_voids:
            return self
        return Interval._make([self.estimate, *self[3:5], math.nan, math.nan, self.samples])

    def map(self, rising: Callable[..., ArrayLike]) -> "Interval[End]":
        """Put it on another scale."""
        with np.errstate(over="ignore"):
            return Interval._make([*(rising(end) for end in self[:-1]), self.samples])

    def shifted(self, by: float) -> "Interval[End]":
        return self.map(lambda value: value + by)

    def clipped(self, least: float, most: float) -> "Interval[End]":
        return self.map(lambda value: np.clip(value, least, most))

    def stretched(self, factor: Numbers) -> "Interval[End]":
        return self.map(lambda end: self.estimate + factor * (end - self.estimate))

    def negated(self) -> "Interval[End]":
        ends = -self.high, -self.low, -self.void_high, -self.void_low
        return Interval._make([-self.estimate, *ends, self.samples])


def t_quantile(degrees_of_freedom: Numbers, confidence: float = 0.95) -> Floats:
    """Return how many standard errors Student's interval reaches to each side."""
    quantile: Floats = special.stdtrit(degrees_of_freedom, (1 + confidence) / 2)
    return quantile


def students_interval(
    estimate: Numbers,
    variance: Numbers,
    third_moment: Numbers,
    samples: Numbers,
    confidence: float = 0.95,
) -> Interval[Numbers]:
    """Return Student's interval, made longer on the side of any skew.

    Node counts are skewed, and so are their ratios. A few samples then tend to miss the long tail,
    which lowers both their mean and their spread. The first Cornish-Fisher term allows for that.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        quantile = t_quantile(samples - 1, confidence)
        margin = np.where(samples > 1, quantile * np.sqrt(variance), np.inf)
        skew = np.nan_to_num(np.divide(third_moment, variance) * (2 * quantile**2 + 1) / 6)
    low, high = estimate - margin + np.minimum(skew, 0), estimate + margin + np.maximum(skew, 0)
    return Interval(estimate, low, high, samples=samples)


def for_a_cost(mean: Interval[Numbers]) -> Interval[Numbers]:
    """Raise the upper end of a mean cost, whose spread grows in step with it.

    Samples that miss the costly positions understate both. So the end is the greatest mean from
    which the estimate lies within the same share of it. If no mean is ruled out, it is open.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        reach = np.divide(mean.high - mean.estimate, mean.estimate)
        high = np.where(reach >= 1, np.inf, np.divide(mean.estimate, 1 - reach))
    return mean._replace(high=np.fmax(high, mean.high))


def padded_interval(mean: Numbers, variance: Numbers, samples: Numbers) -> Interval[Numbers]:
    """Return the interval for the mean of shares, with imaginary samples added at 0 and at 1."""
    known_mean, total = np.nan_to_num(mean), samples + 2 * PADDING
    centre = (samples * known_mean + PADDING) / total
    square = (samples * (np.nan_to_num(variance) + known_mean**2) + PADDING) / total
    margin = np.where(samples > 0, Z_95 * np.sqrt((square - centre**2) / total), 1)
    low, high = np.fmin(centre - margin, mean), np.fmax(centre + margin, mean)
    return Interval(mean, low, high, samples=samples).clipped(0, 1)


def simultaneous(interval: Interval[End], among: int) -> Interval[End]:
    """Widen a 95% interval, so that so many of them all cover together 95% of the time."""
    freedom = np.clip(interval.samples - 1, 1, 1e9)
    return interval.stretched(t_quantile(freedom, 1 - 0.05 / max(among, 1)) / t_quantile(freedom))


def slope_weights(levels: ArrayLike) -> Floats:
    """Return the weights that turn values at these levels into their least-squares slope."""
    places = np.asarray(levels, dtype=float)
    centred: Floats = places - places.mean()
    return centred / float(centred @ centred)


def span_text(low: float, high: float, digits: Callable[[float], str]) -> str:
    """Write an interval's ends, as in `+30 to +∞`."""
    ends = (
        "−∞" if end == -math.inf else "+∞" if end == math.inf else digits(end)
        for end in (low, high)
    )
    return " to ".join(ends)


def interval_text(interval: Interval, digits: Callable[[float], str], label: str = "") -> str:
    """Write an estimate, its interval, and how far void trials could move it."""
    estimate, low, high, void_low, void_high, _ = interval
    text, notes = "", []
    if math.isinf(estimate) and (low, high) == (-math.inf, math.inf):  # too few games for a bound
        text = "unknown"
    elif math.isinf(estimate):  # one side won every game
        text = f"> {digits(low)}" if estimate > 0 else f"< {digits(high)}"
    elif low < high:  # exact counts have no spread to measure
        notes.append(label + span_text(low, high, digits))
    if void_high == math.inf and void_low in (0, -math.inf):  # a ratio's open end is 0
        notes.append("void trials could make it anything")
    elif interval.has_voids:
        notes.append(f"void trials could make it {span_text(void_low, void_high, digits)}")
    return (text or digits(estimate)) + (f" ({'; '.join(notes)})" if notes else "")


def spoken(interval: Interval, style: str) -> str:
    """Write an estimate with its interval, as in `+41 (95%: +30 to +52)`."""
    return interval_text(interval, lambda value: format(value, style), "95%: ")
