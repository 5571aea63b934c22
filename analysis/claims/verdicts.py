"""What a checked claim is, and the rules that give verdicts."""

import dataclasses
import math
from collections.abc import Iterable

import pandas as pd

from analysis.charts import Chart
from analysis.intervals import Interval

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"


@dataclasses.dataclass(frozen=True)
class Part:
    """The claim in one setting."""

    scope: str
    verdict: str
    measurement: str
    samples: int


@dataclasses.dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    prediction: str
    rule: str
    parts: list[Part]  # the setting that the theory is about comes first
    table: pd.DataFrame
    charts: list[Chart]
    cut_short: int = 0  # trials that the guard kept out

    @property
    def verdict(self) -> str:
        return self.parts[0].verdict


def identity(scope: str, equal: Iterable[bool], what: str) -> Part:
    """Holds if every row is equal."""
    rows = [bool(row) for row in equal]
    verdict = INCONCLUSIVE if not rows else HOLDS if all(rows) else FAILS
    measurement = f"{sum(rows):,} of {len(rows):,} {what}" if rows else "no search completed"
    return Part(scope, verdict, measurement, len(rows))


def within(ratio: Interval, tolerance: float) -> str:
    """For a measurement over its prediction. Fails only if the whole interval is outside."""
    if ratio.low > 1 + tolerance or ratio.high < 1 - tolerance:
        return FAILS
    return HOLDS if abs(ratio.estimate - 1) <= tolerance else INCONCLUSIVE


def rises(slope: Interval, margin: float) -> str:
    """Fails if the trend is downward, or within `margin` of none."""
    if slope.low > 0:
        return HOLDS
    return FAILS if slope.high < 0 or -margin < slope.low <= slope.high < margin else INCONCLUSIVE


def all_of(verdicts: Iterable[str]) -> str:
    seen = set(verdicts)
    return FAILS if FAILS in seen else HOLDS if seen == {HOLDS} else INCONCLUSIVE


def over(interval: Interval, divisor: float) -> Interval:
    return Interval(*(value / divisor for value in interval))


def spoken(interval: Interval, style: str) -> str:
    """As in `+41 (95%: +30 to +52)`."""
    if not math.isfinite(interval.high - interval.low):
        return f"{interval.estimate:{style}} (one sample)"
    if interval.low == interval.high:  # exact counts, with no spread to measure
        return f"{interval.estimate:{style}}"
    return f"{interval.estimate:{style}} (95%: {interval.low:{style}} to {interval.high:{style}})"
