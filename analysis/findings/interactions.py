"""Two axes interact where the effect of one depends on the value of the other."""

import itertools
import math
from typing import Any, NamedTuple

from analysis.findings.effects import cells_at, effect_between, levels_of
from analysis.findings.finding import Finding
from analysis.runs.factors import is_scale, short_label
from analysis.stats.cell_means import Weights
from analysis.stats.intervals import simultaneous
from analysis.tables.measures import Measured
from analysis.wording import key_of

_MOST_AXES, _MOST_LEVELS, _MOST_SPOKEN = 8, 5, 3
#: A strong interaction is at least this large, and half as large as the greater of its effects.
_LEAST_SHARE, _LEAST_RATIO, _LEAST_PLIES = 0.05, 1.25, 0.5


class _Square(NamedTuple):
    """Two values of each of two axes, and the weights of the four corners."""

    axis: str
    levels: tuple[Any, Any]
    other: str
    other_levels: tuple[Any, Any]
    corners: list[Weights]


def interactions(measured: Measured, skipped: tuple[str, ...] = ()) -> Finding | None:
    """The `skipped` axes have their effects told elsewhere, but may still change another's."""
    axes = measured.axes()
    # An agent's setting is what a user changes, and the game is where.
    ranked = sorted(axes, key=lambda axis: (axis in skipped, not axis.startswith("agent_")))
    squares = [
        _Square(axis, levels, other, other_levels, corners)
        for axis, other in itertools.combinations(ranked[:_MOST_AXES], 2)
        if axis not in skipped and not (other in skipped and axis == "game_branching")
        for levels in _steps(measured, axis)
        for other_levels in _steps(measured, other)
        if (corners := _corners(measured, axes, {other: other_levels, axis: levels}))
    ]
    sizes = [(_strength(measured, square, len(squares)), square) for square in squares]
    strongest: dict[tuple[str, str], _Square] = {}
    for size, square in sorted(sizes, key=lambda item: -item[0]):
        if size:
            strongest.setdefault((square.axis, square.other), square)
    if not strongest:
        return None
    return Finding(
        "interactions",
        "Where axes interact",
        [_sentence(measured, square) for square in list(strongest.values())[:_MOST_SPOKEN]],
        method=f"These are the strongest, of {len(squares)} tested together at 95%.",
    )


def _steps(measured: Measured, axis: str) -> list[tuple[Any, Any]]:
    first, *later = levels_of(measured, axis)
    is_quantity = is_scale(measured.cells[axis].dropna())
    return [(first, level) for level in later[-1 if is_quantity else -_MOST_LEVELS :]]


def _corners(
    measured: Measured, axes: list[str], sides: dict[str, tuple[Any, Any]]
) -> list[Weights] | None:
    masks = ([cells_at(measured, axis, level) for level in own] for axis, own in sides.items())
    corners = [outer & inner for outer, inner in itertools.product(*masks)]
    return measured.matched(corners, [axis for axis in axes if axis not in sides])


def _strength(measured: Measured, square: _Square, tests: int) -> float:
    """Return the gap between the two effects if it is clear and strong, and else 0."""
    first, second = (
        square.corners[1] - square.corners[0],
        square.corners[3] - square.corners[2],
    )
    gap, low, high = simultaneous(measured.scaled.weighted_sum(second - first), tests)
    greater = max(abs(float(effect @ measured.scaled.means)) for effect in (first, second))
    least = _LEAST_SHARE if measured.is_share else _LEAST_PLIES
    least = math.log(_LEAST_RATIO) if measured.is_cost else least
    return abs(gap) if (low > 0 or high < 0) and abs(gap) >= max(least, greater / 2) else 0


def _sentence(measured: Measured, square: _Square) -> str:
    start, end = map(short_label, square.levels)
    effects = (
        f"{effect_between(measured, *corners)._replace(elo=None).text} at {short_label(level)}"
        for level, corners in zip(
            square.other_levels, (square.corners[:2], square.corners[2:]), strict=True
        )
    )
    return (
        f"What {key_of(square.axis)} from {start} to {end} does depends on "
        f"{key_of(square.other)}: {', but '.join(effects)}."
    )
