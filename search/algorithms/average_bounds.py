"""What Star1 and Star2 know of a chance node's average, before they have seen every outcome."""

from search.jit.functions import compilable
from search.runtime.meter import AverageBounds
from search.values import Value

#: A bound on an average is trusted only by this share of the range, which is more than rounding.
_SLACK = 1e-12


@compilable
def know_nothing(bounds: AverageBounds, outcomes: int, lowest: Value, highest: Value) -> None:
    """At first each outcome may be worth anything in the range of values, and so may their mean."""
    bounds.least, bounds.most, bounds.slack = lowest, highest, _SLACK * (highest - lowest)
    for rank in range(outcomes):
        bounds.lows[rank], bounds.highs[rank] = lowest, highest


@compilable
def learn(bounds: AverageBounds, rank: int, probability: float, low: Value, high: Value) -> None:
    """Note that the outcome of this rank is worth from `low` to `high`."""
    bounds.least += probability * (low - bounds.lows[rank])
    bounds.most += probability * (high - bounds.highs[rank])
    bounds.lows[rank], bounds.highs[rank] = low, high


@compilable
def window_for(
    bounds: AverageBounds, rank: int, probability: float, alpha: Value, beta: Value
) -> tuple[Value, Value]:
    """Return the outcome's own window. A value outside it puts the average outside the node's."""
    low, high, margin = bounds.lows[rank], bounds.highs[rank], 2 * bounds.slack
    floor = high + (alpha - margin - bounds.most) / probability
    ceiling = low + (beta + margin - bounds.least) / probability
    return max(floor, low), min(ceiling, high)


@compilable
def is_outside(bounds: AverageBounds, alpha: Value, beta: Value) -> bool:
    return bool(bounds.most + bounds.slack <= alpha or bounds.least - bounds.slack >= beta)


@compilable
def nearest_bound(bounds: AverageBounds, alpha: Value) -> Value:
    """Return the bound that shows the average to be outside the window."""
    most = bounds.most + bounds.slack
    return float(most if most <= alpha else bounds.least - bounds.slack)
