"""The one estimator: every mean, difference, ratio and slope is a sum over cells' means."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from analysis.stats.arrays import Bools, Floats, Ints, Numbers
from analysis.stats.elo import elo, normalised_elo
from analysis.stats.intervals import (
    PADDING,
    Interval,
    for_a_cost,
    padded_interval,
    students_interval,
)

#: Each cell of a grid has one of these.
Weights = Floats
_UNKNOWN = Interval(math.nan, -math.inf, math.inf)


class CellMeans:
    """It has one value for each sample and cell, which is NaN if the sample is void.

    Samples of different cells that share a start are one block. Blocks are independent, so the
    spread of a sum is that of the blocks' own sums (a cluster-robust variance). For two cells with
    the same blocks, that gives the paired interval. `sizes` counts the trials that a sample stands
    for. `is_exact` says for each cell whether one value is all there is to know of it.
    """

    def __init__(
        self,
        cells: Ints,
        blocks: Ints,
        values: Floats,
        sizes: Ints,
        is_exact: Bools,
        *,
        are_shares: bool = False,
        are_costs: bool = False,
    ) -> None:
        self._given = cells, blocks, values, sizes
        self._are_shares, self._are_costs, cell_count = are_shares, are_costs, len(is_exact)
        is_void = np.isnan(values)
        self.voids = np.bincount(cells[is_void], minlength=cell_count)
        order: Ints | slice = slice(None)  # which copies nothing
        if is_void.any() or (cells[1:] < cells[:-1]).any():
            order = np.flatnonzero(~is_void)[np.argsort(cells[~is_void], kind="stable")]
        cells, self._blocks, values, sizes = (
            cells[order],
            blocks[order],
            values[order],
            sizes[order],
        )
        self.samples = np.bincount(cells, minlength=cell_count)
        self._starts = np.cumsum(self.samples) - self.samples

        trials = np.where(self.samples > 0, np.bincount(cells, sizes, cell_count), np.nan)
        self.means: Floats = np.bincount(cells, sizes * values, cell_count) / trials
        deviations = values - self.means[cells]
        deviations[np.abs(deviations) < 1e-12 * np.abs(values)] = 0  # rounding alone
        self.variances = np.bincount(cells, sizes * deviations**2, cell_count) / trials
        self._is_exact = np.asarray(is_exact, dtype=bool) & (self.variances == 0)
        unbiased = np.sqrt(self.samples / np.maximum(self.samples - 1, 1))
        #: This is what each sample adds to the error of its cell's mean.
        self._errors = deviations * sizes * (unbiased / trials)[cells]
        self._moments = [np.bincount(cells, self._errors**power, cell_count) for power in (2, 3)]

    def of_logarithms(self) -> "CellMeans":
        cells, blocks, values, sizes = self._given
        return CellMeans(cells, blocks, np.log(values), sizes, self._is_exact)

    def normalised_elo(self) -> Interval[Floats]:
        """Return that of each cell of scores."""
        cells, _, values, sizes = self._given
        weights = np.where(np.isnan(values), 0, sizes)
        totals = np.where(self.samples > 0, np.bincount(cells, weights, len(self.means)), np.nan)
        moments = [
            np.bincount(cells, weights * np.nan_to_num(values) ** power, len(self.means)) / totals
            for power in range(1, 5)
        ]
        return normalised_elo(moments, self.samples)

    @cached_property
    def each(self) -> Interval[Floats]:
        """Return the mean of every cell at once, as arrays."""
        if self._are_shares:
            each = padded_interval(self.means, self.variances, self.samples)
        else:
            variances, third_moments = self._moments
            each = students_interval(self.means, variances, third_moments, self.samples)
            each = for_a_cost(each) if self._are_costs else each
        low, high = (np.where(self._is_exact, self.means, end) for end in (each.low, each.high))
        worst: tuple[Numbers, Numbers] = -math.inf, math.inf
        if self._are_shares and self.voids.any():
            worst = np.fmin(self._filled(0).each.low, low), np.fmax(self._filled(1).each.high, high)
        void_low, void_high = (np.where(self.voids, end, np.nan) for end in worst)
        samples = np.where(self._is_exact, np.inf, self.samples)
        return Interval(self.means, low, high, void_low, void_high, samples)

    def mean(self, cell: int = 0) -> Interval:
        return Interval._make(float(np.take(values, cell)) for values in self.each)

    def weighted_sum(self, weights: Weights, confidence: float = 0.95) -> Interval:
        if list(weights[weights != 0]) == [1] and confidence == 0.95:
            return self.mean(int(np.argmax(weights)))
        return self._with_voids(weights, lambda means: means._sum(weights, confidence))

    def sum_of_logs(self, groups: Sequence[Weights], coefficients: ArrayLike) -> Interval | None:
        """Return a weighted sum of the logarithms of these groups' means, if they are positive."""
        return self._of_groups(CellMeans._logs, groups, coefficients)

    def sum_of_elos(self, groups: Sequence[Weights], coefficients: ArrayLike) -> Interval | None:
        """Return a weighted sum of the Elo of these groups' mean scores, if that is finite."""
        return self._of_groups(CellMeans._elos, groups, coefficients)

    def _sum(self, weights: Weights, confidence: float = 0.95) -> Interval:
        used = np.flatnonzero(weights)
        estimate = float(weights[used] @ self.means[used])
        rounding = 1e-12 * float(np.abs(weights[used]) @ np.abs(self.means[used]))
        if not len(used := used[~self._is_exact[used]]):
            return Interval(estimate, estimate, estimate)
        samples = self.samples[used]
        rows = np.repeat(self._starts[used] - np.cumsum(samples) + samples, samples)
        rows += np.arange(len(rows))
        terms = self._errors[rows]
        terms *= np.repeat(weights[used], samples)
        blocks = self._blocks[rows]
        if len(blocks) < blocks.max(initial=0):  # a few cells of a large study
            blocks = np.unique(blocks, return_inverse=True)[1]
        errors = np.bincount(blocks, terms)
        errors = np.where(np.abs(errors) < rounding / max(len(errors), 1), 0.0, errors)
        variance, third_moment = errors @ errors, (errors**3).sum()
        if self._are_shares:  # these are padded instead, or a cell of all wins would seem certain
            means = self.means[used]
            padding = PADDING * (means**2 + (1 - means) ** 2) / (samples + 2 * PADDING) ** 2
            # Cells with the same results share their padding, or an idle axis would shrink it.
            results = [means, self.variances[used], samples, weights[used] > 0]
            twin = np.unique(np.round(results, 12), axis=1, return_inverse=True)[1].ravel()
            shared = np.bincount(twin, weights[used] * np.sqrt(padding))
            variance, third_moment = variance + shared @ shared, 0
        interval = students_interval(estimate, variance, third_moment, samples.min(), confidence)
        return Interval._make(map(float, interval))

    def _of_groups(
        self, sum_of: Callable[..., Interval], groups: Sequence[Weights], coefficients: ArrayLike
    ) -> Interval | None:
        is_used = np.abs(coefficients) > 1e-12
        weights, used = np.array(groups)[is_used], np.array(coefficients)[is_used]
        interval = self._with_voids(used @ weights, lambda means: sum_of(means, weights, used))
        return None if math.isnan(interval.estimate) else interval

    def _logs(self, groups: Floats, coefficients: Floats) -> Interval:
        """Near a mean m, the logarithm is nearly straight, with slope 1/m (the delta method)."""
        if (means := groups @ self.means).min() <= 0:
            return _UNKNOWN
        linear = self._sum(coefficients / means @ groups)
        return linear.shifted(float(coefficients @ np.log(means)) - linear.estimate)

    def _elos(self, groups: Floats, coefficients: Floats) -> Interval:
        """Combine the groups' own intervals, since Elo is far from straight near 0 and 1.

        Their ends add in quadrature (Newcombe's method), and pairing narrows the result as much
        as it narrows the nearest straight sum.
        """
        means = groups @ self.means
        if means.min() < 1e-9 or means.max() > 1 - 1e-9:
            return _UNKNOWN
        ends = np.array([self.weighted_sum(group).clipped(0, 1)[1:3] for group in groups])
        slopes = coefficients / (means * (1 - means))
        linear, margins = self._sum(slopes @ groups), (ends[:, 1] - ends[:, 0]) / 2
        pairing = (linear.high - linear.estimate) / np.linalg.norm(slopes * margins)
        reaches = np.sort(coefficients[:, None] * (elo(ends) - elo(means)[:, None]))
        below, above = pairing * np.sqrt((reaches**2).sum(axis=0))
        estimate = float(coefficients @ elo(means))
        return Interval(estimate, estimate - below, estimate + above, samples=linear.samples)

    def _with_voids(self, weights: Weights, sum_of: Callable[["CellMeans"], Interval]) -> Interval:
        """Trials fail for a reason, so the void ones may all have gone one way.

        Only a share has a worst value. Any other measure could have been anything.
        """
        interval = sum_of(self)
        if not self.voids[weights != 0].any():
            return interval
        if not self._are_shares:
            return interval._replace(void_low=-math.inf, void_high=math.inf)
        return interval._replace(
            void_low=min(sum_of(self._filled(weights < 0)).low, interval.low),
            void_high=max(sum_of(self._filled(weights > 0)).high, interval.high),
        )

    def _filled(self, fillers: int | Bools) -> "CellMeans":
        """Return the means had the void samples of each cell given these values."""
        cells, blocks, values, sizes = self._given
        by_cell = np.broadcast_to(fillers, len(self.means))
        filled = np.where(np.isnan(values), by_cell[cells], values)
        return CellMeans(cells, blocks, filled, sizes, self._is_exact, are_shares=True)
