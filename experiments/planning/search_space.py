"""A tuning's parameters are intervals and choices. A draw has a number for each."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

#: By key, this has a point of each interval, and the index of each choice.
Draw = Mapping[str, float]

_DIGITS = 4


class Interval(NamedTuple):
    low: float
    high: float
    is_log: bool
    is_whole: bool

    def value(self, drawn: float) -> Any:
        """Keep a few digits, which is more than games can tell apart."""
        if self.is_whole:
            return int(min(max(round(drawn), self.low), self.high))
        scale = min(self.high - self.low, drawn) if self.is_log else self.high - self.low
        digits = _DIGITS - math.floor(math.log10(scale))
        return float(min(max(round(drawn, digits), self.low), self.high))

    def typical(self, draws: Sequence[float]) -> float:
        return statistics.geometric_mean(draws) if self.is_log else statistics.fmean(draws)


class Choices(NamedTuple):
    options: tuple[Any, ...]

    def value(self, drawn: float) -> Any:
        return self.options[int(drawn)]

    def typical(self, draws: Sequence[float]) -> float:
        return statistics.mode(draws)


Space = Mapping[str, Interval | Choices]


def values_of(space: Space, draw: Draw) -> dict[str, Any]:
    return {key: parameter.value(draw[key]) for key, parameter in space.items()}


def blend(space: Space, draws: Sequence[Draw]) -> Draw:
    """Return the mean of these draws, with each choice as most of them have it."""
    return {key: own.typical([draw[key] for draw in draws]) for key, own in space.items()}
