"""Ratings are the Elo differences that best explain the scores of many matches at once."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special
from scipy.sparse import csgraph

from analysis.stats.intervals import Interval, t_quantile
from analysis.stats.matches import PADDING

ELO_A_LOGIT = 400 / math.log(10)
#: Each agent is given one drawn game, spread over its matches. It keeps every rating finite.
PRIOR_PAIRS = 0.5


def ratings(pairs: pd.DataFrame, baseline: str | None = None) -> dict[str, Interval]:
    """Return each agent's Elo over the baseline, or else over the mean, with its 95% interval.

    `pairs` has `agent_name`, `opponent_name`, `score`, `sample` and `trial_seed`. An agent that no
    chain of matches links to the baseline, or else to the largest group, has no rating.
    """
    pairs = _connected(pairs.astype({"agent_name": "str", "opponent_name": "str"}), baseline)
    if pairs.empty:
        return {}
    model = _Model(pairs)
    zero = (
        np.array([name == baseline for name in model.names]) if baseline else 1 / len(model.names)
    )
    return {
        name: model.interval(own - zero) if name != baseline else Interval(0.0, 0.0, 0.0)
        for name, own in zip(model.names, np.eye(len(model.names)), strict=True)
    }


def _connected(pairs: pd.DataFrame, baseline: str | None) -> pd.DataFrame:
    ends, names = pd.factorize(pd.concat([pairs["agent_name"], pairs["opponent_name"]]), sort=True)
    if pairs.empty or (baseline and baseline not in names):
        return pairs.iloc[:0]
    links = np.zeros((len(names), len(names)))
    links[ends[: len(pairs)], ends[len(pairs) :]] = 1
    _, group = csgraph.connected_components(links, directed=False)
    chosen = group[names.get_loc(baseline)] if baseline else np.bincount(group).argmax()
    return pairs[group[ends[: len(pairs)]] == chosen]


class _Model:
    """Strengths are in logits: a match's expected score is the logistic of their difference."""

    def __init__(self, pairs: pd.DataFrame) -> None:
        self.names = sorted({*pairs["agent_name"], *pairs["opponent_name"]})
        by_match = pairs.groupby(["agent_name", "opponent_name"], observed=True)
        match, sizes = by_match.ngroup().to_numpy(), by_match.size()
        #: A row for each match, with 1 for its agent and -1 for its opponent.
        self._sides = np.array(
            [[(name == a) - (name == b) for name in self.names] for a, b in sizes.index],
            dtype=float,
        )

        # A pair that replays another adds nothing, so a match weighs what its distinct pairs do.
        distinct = by_match["sample"].nunique().to_numpy()
        opponents = np.abs(self._sides).sum(axis=0)
        prior = PRIOR_PAIRS * (np.abs(self._sides) / opponents).max(axis=1)
        self._weights = distinct + prior
        self._points = distinct * by_match["score"].mean().to_numpy() + prior / 2
        self._best = self._fit(np.zeros(len(self.names)))

        # Matches share their openings, so what one opening does to all of them is one sample.
        opening, seeds = pd.factorize(pairs["trial_seed"], sort=True)
        surprise = pairs["score"].to_numpy() - special.expit(self._sides @ self._best)[match]
        surprises = np.zeros((len(seeds), len(sizes)))
        np.add.at(
            surprises, (opening, match), surprise * np.sqrt(distinct / sizes.to_numpy())[match]
        )
        self._pulls = surprises @ self._sides
        self._quantile = t_quantile(max(distinct.max() - 1, 1))

    def interval(self, contrast: Any) -> Interval:
        """Return the profile likelihood interval, scaled by how much the openings really vary."""
        response = np.linalg.solve(self._curvature(self._best), contrast)
        variance = contrast @ response  # if each pair were one game that cannot be drawn
        observed = ((self._pulls @ response) ** 2).sum() / variance
        # As in a match's interval, a few imaginary pairs have the widest spread that there can be.
        informative, imaginary = 4 / variance, 2 * PADDING
        spread = (informative * observed + imaginary) / (informative + imaginary)
        least = self._log_likelihood(self._best) - spread * self._quantile**2 / 2

        def slack(shift: float) -> float:
            start = self._best + shift * response / variance
            return float(self._log_likelihood(self._fit(start, holding=contrast)) - least)

        step = self._quantile * math.sqrt(spread * variance)
        shifts = 0.0, _root(slack, -step), _root(slack, step)
        return Interval(*(float(ELO_A_LOGIT * (contrast @ self._best + shift)) for shift in shifts))

    def _log_likelihood(self, strengths: Any) -> float:
        gaps = self._sides @ strengths
        return float(self._points @ gaps - self._weights @ np.logaddexp(0, gaps))

    def _curvature(self, strengths: Any) -> Any:
        """Return the information matrix.

        The added constant pins the mean, and changes no difference.
        """
        gaps = self._sides @ strengths
        information = self._weights * special.expit(gaps) * special.expit(-gaps) + 1e-12
        return (self._sides.T * information) @ self._sides + 1

    def _fit(self, strengths: Any, holding: Any = None) -> Any:
        """Fit by Newton's method, perhaps `holding` one contrast where it starts."""
        for _ in range(200):
            slope = (
                self._points - self._weights * special.expit(self._sides @ strengths)
            ) @ self._sides
            curvature = self._curvature(strengths)
            step = np.linalg.solve(curvature, slope)
            if holding is not None:
                response = np.linalg.solve(curvature, holding)
                step -= response * (holding @ step) / (holding @ response)
            if step @ slope < 1e-10:
                break
            height = self._log_likelihood(strengths)
            while self._log_likelihood(strengths + step) < height:
                step /= 2
            strengths = strengths + step
        return strengths


def _root(function: Callable[[float], float], step: float) -> float:
    """Find where a function that is positive at zero turns negative, in the direction of `step`."""
    while function(step) > 0:
        step *= 2
    return float(optimize.brentq(function, 0, step, xtol=1e-5))
