"""The sequential probability ratio test (SPRT) takes pairs of games in the order of their plan."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from analysis.stats.arrays import Floats
from analysis.stats.pairs import PAIR_SCORES

STRONGER, NOT_STRONGER, UNDECIDED = "stronger", "not stronger", "undecided"
#: Stands in for a count of zero, so that every result stays possible.
_TRACE = 0.001


class Sprt(NamedTuple):
    """A study's sequential test, of whether the agent's Elo is `elo0` or `elo1`."""

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05  # the chance of deciding for elo1 when elo0 is true
    beta: float = 0.05  # and the reverse


def log_likelihood_ratio(counts: Floats, elo0: float, elo1: float) -> Floats:
    """Return the generalised ratio, for counts [LL, LD, even, WD, WW] along the last axis."""
    counts = np.maximum(counts, _TRACE)
    return _best_log_likelihood(counts, elo1) - _best_log_likelihood(counts, elo0)


def _best_log_likelihood(counts: Floats, elo: float) -> Floats:
    """Return the highest log-likelihood of any distribution with this Elo, up to a constant.

    The best has chances in proportion to count / (1 + tilt × gap), with the tilt at which the
    mean gap from the expected score is zero.
    """
    gaps = np.array(PAIR_SCORES) - 1 / (1 + 10 ** (-elo / 400))
    low, high = (np.full((*counts.shape[:-1], 1), -1 / gap) for gap in (gaps[-1], gaps[0]))
    for _ in range(50):
        tilt = (low + high) / 2
        too_small = (counts * gaps / (1 + tilt * gaps)).sum(axis=-1, keepdims=True) > 0
        low, high = np.where(too_small, tilt, low), np.where(too_small, high, tilt)
    return np.asarray(-(counts * np.log1p(tilt * gaps)).sum(axis=-1))


def bounds(test: Sprt) -> tuple[float, float]:
    """Return Wald's bounds. The test ends when the ratio leaves this range."""
    return math.log(test.beta / (1 - test.alpha)), math.log((1 - test.beta) / test.alpha)


class SequentialTest:
    """One match's test. `ratios` has the log-likelihood ratio after each pair that it has used."""

    def __init__(self, test: Sprt) -> None:
        self._test = test
        self._counts = np.zeros(len(PAIR_SCORES))
        self._samples: set[Hashable] = set()
        self.ratios: list[float] = []
        self.decision = UNDECIDED
        self.voids = 0  # among the pairs that it has used

    @property
    def voids_could_overturn(self) -> bool:
        """Say whether it would be undecided, had the void pairs all gone against its decision."""
        if not self.voids or self.decision == UNDECIDED:
            return False
        counts, (low, high) = self._counts.copy(), bounds(self._test)
        counts[0 if self.decision == STRONGER else -1] += self.voids
        ratio = log_likelihood_ratio(counts, self._test.elo0, self._test.elo1)
        return bool(ratio < high if self.decision == STRONGER else ratio > low)

    def take(self, pairs: Sequence[tuple[float | None, Hashable]]) -> None:
        """Take the next pairs' scores and samples. A void pair, or a replay, says nothing."""
        if self.decision != UNDECIDED or not pairs:
            return
        steps = np.zeros((len(pairs), len(PAIR_SCORES)))
        for index, (score, sample) in enumerate(pairs):
            if score is not None and sample not in self._samples:
                self._samples.add(sample)
                steps[index, PAIR_SCORES.index(score)] = 1
        counts = self._counts + steps.cumsum(axis=0)
        ratios = log_likelihood_ratio(counts, self._test.elo0, self._test.elo1)
        low, high = bounds(self._test)
        (outside,) = np.nonzero((ratios <= low) | (ratios >= high))
        if len(outside):
            ratios = ratios[: outside[0] + 1]
            self.decision = STRONGER if ratios[-1] >= high else NOT_STRONGER
        self._counts = counts[len(ratios) - 1]
        self.voids += sum(score is None for score, _ in pairs[: len(ratios)])
        self.ratios += ratios.tolist()
