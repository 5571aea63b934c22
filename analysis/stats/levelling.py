"""A trend levels off where the later steps gain far less than the earlier ones did."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analysis.stats.arrays import Floats
from analysis.stats.intervals import Interval, simultaneous

#: The later steps keep less than this share of the whole trend's gain a step.
_SHARE_KEPT = 1 / 3


class Levelling(NamedTuple):
    place: int  # of the level from which little more is gained
    before: Interval  # the gain a step up to that level
    after: Interval


def levelling_off(
    steps: Floats, weighted_sum: Callable[[Floats], Interval | None]
) -> Levelling | None:
    """Find the first level after which the trend is clearly flatter, for two steps or more.

    `steps` has each level's place on the trend's scale, and `weighted_sum` combines their values.
    """

    def gain(first: int, last: int) -> Floats:
        weights = np.zeros(len(steps))
        weights[[first, last]] = -1, 1
        return weights / float(steps[last] - steps[first])

    places = range(1, len(steps) - 2)
    for place in places:
        early, late = gain(0, place), gain(place, len(steps) - 1)
        whole = gain(0, len(steps) - 1)
        before, after, bend, mean = map(weighted_sum, (early, late, early - late, whole))
        if not (before and after and bend and mean):
            return None
        _, low, high, *_ = simultaneous(bend.at_worst, len(places))
        is_clear = low > 0 if before.estimate > 0 else high < 0
        if is_clear and abs(after.estimate) < _SHARE_KEPT * abs(mean.estimate):
            return Levelling(place, before, after)
    return None
