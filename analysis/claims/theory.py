"""The theory's predictions for a uniform tree of branching b and depth d."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_Chances = NDArray[np.float64]


def tree_size(b: int, d: int) -> int:
    """Return S(d) = 1 + b + ... + b^d, exactly, however large."""
    return sum(int(b) ** ply for ply in range(d + 1))


def deepening_nodes_by_ply(b: int, d: int) -> list[int]:
    """Count each ply's visits. Depths 1 to d visit the root d times, and ply k d - k + 1 times."""
    return [int(d), *((int(d) - ply + 1) * int(b) ** ply for ply in range(1, d + 1))]


def fewest_leaves(b: int, d: int) -> int:
    """Return alpha-beta's leaves when the best move always comes first (Knuth and Moore)."""
    return int(int(b) ** int((d + 1) // 2) + int(b) ** int(d // 2) - 1)


@cache
def expected_leaves(b: int, d: int) -> float:
    """Return alpha-beta's mean leaves when leaf values are independent and continuous.

    A leaf is visited exactly when alpha < beta there. `below(x)` is the chance that a subtree's
    value is under x. `alpha_under(x)` sums, over the choices at MAX levels, the chance that alpha
    is under x, and `beta_over(x)` likewise at MIN levels. The two are independent, so the mean is
    the integral of `beta_over` against `alpha_under`.
    """
    below = np.linspace(0.0, 1.0, 250_001)
    alpha_under, beta_over = np.ones_like(below), np.ones_like(below)
    for ply in reversed(range(d)):
        if ply % 2 == 0:
            choices, below = _geometric_sum(below, b)
            alpha_under *= choices
        else:
            choices, above = _geometric_sum(1 - below, b)
            beta_over *= choices
            below = 1 - above
    return float(beta_over[0] + np.trapezoid(beta_over, alpha_under))


def _geometric_sum(ratio: _Chances, terms: int) -> tuple[_Chances, _Chances]:
    """Return the sum of so many terms from 1 on, and the term that would come next."""
    total, term = np.ones_like(ratio), ratio.copy()
    for _ in range(terms - 1):
        total += term
        term *= ratio
    return total, term


def deepest_within(b: int, nodes: float) -> int:
    """Return the last depth that deepening completes within so many nodes."""
    depth, spent = 0, tree_size(b, 1)
    while spent <= nodes:
        depth += 1
        spent += tree_size(b, depth + 1)
    return depth
