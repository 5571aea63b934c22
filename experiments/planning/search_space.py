"""A tuning's parameters are intervals and choices. A draw has a number for each."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from analysis.row_types import Json

#: By key, this has a point of each interval, and the index of each choice.
Draw = Mapping[str, float]

_DIGITS = 4


class TunedInterval(NamedTuple):
    """A parameter that may have any value from `low` to `high`."""

    low: float
    high: float
    is_log: bool
    is_whole: bool

    def value(self, drawn: float) -> float:
        """Keep a few digits, which is more than games can tell apart."""
        if self.is_whole:
            return int(min(max(round(drawn), self.low), self.high))
        scale = min(self.high - self.low, drawn) if self.is_log else self.high - self.low
        digits = _DIGITS - math.floor(math.log10(scale))
        return float(min(max(round(drawn, digits), self.low), self.high))

    def typical(self, draws: Sequence[float]) -> float:
        return statistics.geometric_mean(draws) if self.is_log else statistics.fmean(draws)


class Choices(NamedTuple):
    """A parameter that has one of these values."""

    options: tuple[Json, ...]

    def value(self, drawn: float) -> Json:
        return self.options[int(drawn)]

    def typical(self, draws: Sequence[float]) -> float:
        return statistics.mode(draws)


#: By key, the parameters that are tuned.
Space = Mapping[str, TunedInterval | Choices]


def values_of(space: Space, draw: Draw) -> dict[str, Json]:
    """Return the value of each key, for this draw."""
    return {key: parameter.value(draw[key]) for key, parameter in space.items()}


def blend(space: Space, draws: Sequence[Draw]) -> Draw:
    """Return the mean of these draws, with each choice as most of them have it."""
    return {key: space[key].typical([draw[key] for draw in draws]) for key in space}
