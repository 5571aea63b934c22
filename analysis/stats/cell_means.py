"""The 95% interval of any weighted sum of a grid's cell means."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.stats.intervals import Interval, t_quantile
from analysis.stats.matches import PADDING, elo, padded_interval

#: Each cell of a grid has one of these.
Weights = NDArray[np.float64]


class CellMeans:
    """Each value belongs to a cell and to a block, such as the opening that it came from.

    Blocks are independent. The values of one block may depend on one another in any way, so the
    spread of a sum is that of the blocks' own sums (a cluster-robust variance). For two cells with
    the same blocks, that gives Student's paired interval.
    """

    def __init__(
        self, cells: Any, blocks: Any, values: Any, is_exact: Any, *, are_shares: bool = False
    ) -> None:
        """`is_exact` says for each cell whether one value is all there is to know of it."""
        order = np.argsort(cells := np.asarray(cells, dtype=np.int64), kind="stable")
        cells, values = cells[order], np.asarray(values, dtype=float)[order]
        self._blocks = np.unique(np.asarray(blocks), return_inverse=True)[1][order]
        self._is_exact, self._are_shares = np.asarray(is_exact, dtype=bool), are_shares
        size, block_count = len(self._is_exact), self._blocks.max(initial=0) + 1
        self._counts = np.bincount(cells, minlength=size)
        self._starts = np.cumsum(self._counts) - self._counts
        #: Each cell has values from so many blocks.
        self.samples = np.bincount(
            np.unique(cells * block_count + self._blocks) // block_count, minlength=size
        )
        self.means: NDArray[np.float64] = np.bincount(cells, values, size) / self._counts
        unbiased = np.sqrt(self.samples / np.maximum(self.samples - 1, 1))
        self._values = values
        self._errors = (values - self.means[cells]) * (unbiased / self._counts)[cells]

    def is_exact(self, weights: Weights) -> bool:
        return bool(self._is_exact[weights != 0].all())

    def weighted_sum(self, weights: Weights) -> Interval:
        used = np.flatnonzero(weights)
        estimate = float(weights[used] @ self.means[used])
        if not len(used := used[~self._is_exact[used]]):
            return Interval(estimate, estimate, estimate)
        samples, counts = self.samples[used], self._counts[used]
        if self._are_shares and list(weights[weights != 0]) == [1]:  # as in the study's table
            values = self._values[self._starts[used[0]] :][: counts[0]]
            return padded_interval(values, np.full(counts[0], samples[0] / counts[0]), 0, 1)
        if samples.min() < 2:
            return Interval(estimate, -math.inf, math.inf)
        rows = np.repeat(self._starts[used] - np.cumsum(counts) + counts, counts)
        rows += np.arange(len(rows))
        blocks = np.unique(self._blocks[rows], return_inverse=True)[1]
        sums = np.bincount(blocks, self._errors[rows] * np.repeat(weights[used], counts))
        variance = float(sums @ sums)
        if self._are_shares:  # a match's imaginary pairs, or a cell of all wins would seem certain
            means = self.means[used]
            padding = PADDING * (means**2 + (1 - means) ** 2) / (samples + 2 * PADDING) ** 2
            variance += float(weights[used] ** 2 @ padding)
        margin = float(t_quantile(samples.min() - 1)) * math.sqrt(variance)
        if margin < 1e-12 * float(np.abs(weights) @ np.abs(self.means)):  # rounding alone
            margin = 0.0
        return Interval(estimate, estimate - margin, estimate + margin)

    def sum_of_logs(self, groups: list[Weights], coefficients: Any) -> Interval | None:
        """Return a weighted sum of the logarithms of these groups' means, if they are positive."""
        means = np.array([group @ self.means for group in groups])
        if means.min() <= 0:
            return None
        return self._by_delta_method(groups, coefficients, np.log(means), 1 / means)

    def sum_of_elos(self, groups: list[Weights], coefficients: Any) -> Interval | None:
        """Return a weighted sum of the Elo of these groups' mean scores, if that is finite."""
        means = np.array([group @ self.means for group in groups])
        if means.min() < 1e-9 or means.max() > 1 - 1e-9:
            return None
        slopes = 400 / (math.log(10) * means * (1 - means))
        return self._by_delta_method(groups, coefficients, list(map(elo, means)), slopes)

    def _by_delta_method(
        self, groups: list[Weights], coefficients: Any, values: Any, slopes: Any
    ) -> Interval:
        linear = self.weighted_sum(np.multiply(coefficients, slopes) @ np.array(groups))
        estimate = float(np.dot(coefficients, values))
        margin = linear.high - linear.estimate
        return Interval(estimate, estimate - margin, estimate + margin)
