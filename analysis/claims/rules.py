"""The rules that turn an interval into a verdict, for claims and hypotheses alike.

A statement holds if the 95% interval bears it out. It fails if even a cautious one contradicts
it. Both allow for void trials. `among` counts the tests of which any one could fail it.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from analysis.stats.intervals import Interval, simultaneous

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"
#: A difference in a share too small to matter. In a score it is about 3.5 Elo.
NO_EFFECT = 0.005
#: A share of the nodes too small to matter.
NO_SAVING = 0.01
SAMPLES_TO_FAIL = 20


def cautious(interval: Interval, among: int) -> Interval:
    """Widen an interval until it may contradict a statement. A few samples understate a spread."""
    interval, is_few = interval.at_worst, interval.samples < SAMPLES_TO_FAIL
    if interval.samples < 3 or (is_few and interval.low == interval.high):
        return Interval(interval.estimate, -math.inf, math.inf)
    return simultaneous(interval, among).stretched(2 if is_few else 1)


def between(
    value: Interval,
    least: float,
    most: float,
    among: int = 1,
    scale: Callable[[float], float] = float,
) -> str:
    """Judge a value that should keep within bounds. `scale` puts it in the units of the bounds."""
    plain, widened = value.at_worst.map(scale), cautious(value, among).map(scale)
    slack = 1e-9 * max((abs(end) for end in (least, most) if math.isfinite(end)), default=0)
    if least - slack <= plain.low and plain.high <= most + slack:
        return HOLDS
    return FAILS if widened.high < least - slack or widened.low > most + slack else INCONCLUSIVE


def near(value: Interval, predicted: float, tolerance: float, among: int = 1) -> str:
    """Judge a value that should be within a share of its prediction."""
    slack = tolerance * abs(predicted)
    return between(value, predicted - slack, predicted + slack, among)


def rises(effect: Interval, margin: float, among: int = 1) -> str:
    """Judge an effect that should be positive. It fails if negative, or within `margin` of 0."""
    if effect.at_worst.low > 0:
        return HOLDS
    _, low, high, *_ = cautious(effect, among)
    return FAILS if high < 0 or -margin < low <= high < margin else INCONCLUSIVE


def above(value: Interval, level: float, margin: float, among: int = 1) -> str:
    """Judge a value that should be over a level."""
    return rises(value.shifted(-level), margin, among)


def below(value: Interval, level: float, margin: float, among: int = 1) -> str:
    """Judge a value that should be under a level."""
    return rises(value.shifted(-level).negated(), margin, among)


def all_of(verdicts: Iterable[str]) -> str:
    """Judge a statement that needs all of these to hold."""
    seen = set(verdicts)
    return FAILS if FAILS in seen else HOLDS if seen == {HOLDS} else INCONCLUSIVE


def distinct(values: Iterable[Interval | None]) -> int:
    """Count some tests. An axis that does nothing repeats one, which makes no further test."""
    return len({tuple(np.round(value[:3], 10)) for value in values if value})
