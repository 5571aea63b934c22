"""Read `2,3,4`, `range(1,9)` and the like by Hydra's grammar, with `logspace` added to it."""

import functools
import math
import random
import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from hydra.errors import HydraException

from experiments.config.composing.private_names import (
    ChoiceSweep,
    Glob,
    HydraObject,
    IntervalSweep,
    QuotedString,
    RangeSweep,
    sweep_parser,
)
from experiments.config.composing.yaml_trees import ConfigValue
from search import InputError

MAX_AXIS = 100_000
_DIGITS_DRAWN = 4


class Spaced(float):
    """`logspace` made this number, so it is rounded where a key takes whole ones."""


class AxisInterval(NamedTuple):
    """An `interval`, from which `sample` draws. Whole numbers include both its ends."""

    low: float
    high: float
    is_log: bool
    is_whole: bool

    def at(self, share: float) -> float:
        """Return the value so far along it, for a share from 0 up to 1."""
        low, high = self.low, self.high
        if self.is_whole:
            low, high = math.ceil(low), math.floor(high) + 1
        value = low * (high / low) ** share if self.is_log else low + (high - low) * share
        if self.is_whole:
            return min(math.floor(value), int(high) - 1)
        # A few digits tell the draws apart, and are the same on every machine.
        scale = min(high - low, value) if self.is_log else high - low
        return min(max(round(value, _DIGITS_DRAWN - math.floor(math.log10(scale))), low), high)

    def __str__(self) -> str:
        text = f"interval({self.low!r},{self.high!r})"
        text = f"int({text})" if self.is_whole else text
        return f"tag(log,{text})" if self.is_log else text


def sweep(key: str, text: str, options: Sequence[str] | None = None) -> list[ConfigValue]:
    """Return the values that the text gives. `glob` chooses among the `options` of a group."""
    try:
        value = _parser()(text.strip())
    except (HydraException, RecursionError) as error:
        if refusal := _refusal_behind(error):
            raise InputError(f"{key}={text}: {refusal}") from None
        if re.match(r"\s*(\w+\(|[\[{])", text):
            raise InputError(
                f"{key}={text} cannot be read; write 2,3,4 or range(1,9) or interval(0,4), "
                "quoted in a shell"
            ) from None
        return [part.strip() for part in text.split(",")]  # Hydra has no unquoted accents
    try:
        return [
            item.text if isinstance(item, QuotedString) else item for item in _items(value, options)
        ]
    except InputError as error:
        raise InputError(f"{key}={text} {error}") from None


def _refusal_behind(error: BaseException | None) -> BaseException | None:
    while error and not isinstance(error, InputError):
        error = error.__cause__
    return error


def _items(value: HydraObject, options: Sequence[str] | None = None) -> list[HydraObject]:
    if isinstance(value, Glob):
        if options is None:
            raise InputError("has a glob, which is for game, agent, opponent and experiment")
        if not (matching := value.filter(list(options))):
            raise InputError(f"matches none of {', '.join(options)}")
        return matching
    if isinstance(value, IntervalSweep):
        return [_interval(value)]
    if isinstance(value, RangeSweep):
        return _range(value)
    if isinstance(value, ChoiceSweep):
        return list(value.list)
    return value if isinstance(value, list) else [value]


def _interval(ends: HydraObject) -> AxisInterval:
    interval = AxisInterval(ends.start, ends.end, "log" in ends.tags, type(ends.start) is int)
    if not -1e300 < interval.low < interval.high < 1e300:
        raise InputError("must run upwards between two numbers, as in interval(0,4)")
    if interval.is_log and interval.low <= 0:
        raise InputError("is logarithmic, so it must start above 0")
    return interval


def _range(steps: HydraObject) -> list[HydraObject]:
    if steps.step == 0:
        raise InputError("has a step of 0")
    items = list(islice(steps.range(), MAX_AXIS + 1))
    if any(isinstance(item, float) for item in items):
        # Steps add up inexactly: range(0,0.9,0.3) would end in 0.8999..., not at 0.6.
        items = [float(f"{round(item, 14):.12g}") for item in items]
        return [item for item in items if item != steps.stop]
    return items


def _logspace(first: HydraObject, last: HydraObject, count: HydraObject) -> ChoiceSweep:
    if not all(type(end) in (int, float) and 0 < end < math.inf for end in (first, last)):
        raise InputError("logspace(first,last,count) runs between two numbers above 0")
    if type(count) is not int or not 2 <= count <= MAX_AXIS:
        raise InputError(f"the count of a logspace is a whole number from 2 to {MAX_AXIS:,}")
    points = (first * (last / first) ** (step / (count - 1)) for step in range(count))
    return ChoiceSweep(list=[Spaced(f"{point:.12g}") for point in points])


def _given(items: Sequence[HydraObject], named: HydraObject) -> list[HydraObject]:
    return _items(items[0] if len(items) == 1 else list(items) or named)


def _sort(
    *items: HydraObject, sweep: HydraObject = None, list: HydraObject = None, reverse: bool = False
) -> ChoiceSweep:
    """Hydra's own reverses `range(2,7,2)` into 5, 3, 1."""
    return ChoiceSweep(list=sorted(_given(items, sweep or list), reverse=reverse))


def _shuffle(
    *items: HydraObject, sweep: HydraObject = None, list: HydraObject = None
) -> ChoiceSweep:
    """Hydra's own is unseeded, so that one command would make a new run each time."""
    draw = random.Random(0).random  # the one method whose sequence Python promises to keep
    return ChoiceSweep(list=sorted(_given(items, sweep or list), key=lambda _: draw()))


@functools.cache
def _parser() -> Callable[[str], HydraObject]:
    return sweep_parser({"logspace": _logspace, "sort": _sort, "shuffle": _shuffle})
