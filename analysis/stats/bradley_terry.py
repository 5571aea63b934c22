"""Ratings are the Elo differences that best explain the scores of many matches at once."""

import functools
import math
from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy  # which imports each of its parts on first use

from analysis.stats.arrays import Floats, Ints
from analysis.stats.elo import ELO_A_LOGIT
from analysis.stats.intervals import PADDING, Interval, t_quantile

#: Each agent is given one drawn game, spread over its matches. It keeps every rating finite.
PRIOR_PAIRS = 0.5
_COLUMNS = ["agent_name", "opponent_name", "score", "sample", "trial_seed"]
#: So far from its estimate, at odds of 1,000 to 1, an interval's end says nothing and is open.
_FURTHEST_END = 1200 / ELO_A_LOGIT


def ratings(pairs: pd.DataFrame, baseline: str | None = None) -> dict[str, Interval]:
    """Return each agent's Elo over the baseline, or else over the mean, with its 95% interval.

    `pairs` has `agent_name`, `opponent_name`, `score`, `sample` and `trial_seed`. A void pair has
    no score. An agent that no chain of matches links to the baseline, or else to the largest
    group, has no rating.
    """
    pairs = pairs[_COLUMNS].astype({"agent_name": "str", "opponent_name": "str"})
    scored = _connected(pairs.dropna(subset="score"), baseline)
    if scored.empty:
        return {}
    model = _Strengths(scored)
    is_rated = pairs[["agent_name", "opponent_name"]].isin(model.names).all(axis=1)
    void = pairs[pairs["score"].isna() & is_rated]
    is_zero = np.array([not baseline or name == baseline for name in model.names])
    zero = is_zero / is_zero.sum()
    found = {}
    for place, name in enumerate(model.names):
        found[name] = rating = model.rating(place, zero)
        if not len(void) or not (sways := model.sways(place, zero, void)).any():
            continue
        filled = (void.assign(score=1.0 * wins)[sways != 0] for wins in (sways < 0, sways > 0))
        worst, best = (_Strengths(pd.concat([scored, rows])).rating(place, zero) for rows in filled)
        found[name] = rating._replace(
            void_low=min(worst.low, rating.low), void_high=max(best.high, rating.high)
        )
    return found


def _connected(pairs: pd.DataFrame, baseline: str | None) -> pd.DataFrame:
    ends, names = pd.factorize(pd.concat([pairs["agent_name"], pairs["opponent_name"]]), sort=True)
    if pairs.empty or (baseline and baseline not in names):
        return pairs.iloc[:0]
    links = np.zeros((len(names), len(names)))
    links[ends[: len(pairs)], ends[len(pairs) :]] = 1
    _, group = scipy.sparse.csgraph.connected_components(links, directed=False)
    chosen = group[names.get_loc(baseline)] if baseline else np.bincount(group).argmax()
    return pairs[pairs["agent_name"].isin(names[group == chosen])]


class _Strengths:
    """Strengths are in logits: a match's expected score is the logistic of their difference."""

    def __init__(self, pairs: pd.DataFrame) -> None:
        self.names = sorted({*pairs["agent_name"], *pairs["opponent_name"]})
        by_match = pairs.groupby(["agent_name", "opponent_name"], observed=True)
        match, sizes = by_match.ngroup().to_numpy(), by_match.size()
        #: These are the places in `names` of each match's agent, and of its opponent.
        self._agents, self._opponents = (
            pd.Index(self.names).get_indexer(sizes.index.get_level_values(side)) for side in (0, 1)
        )

        # A pair that replays another adds nothing, so a match weighs what its distinct pairs do.
        distinct = by_match["sample"].nunique().to_numpy()
        matches = np.bincount(np.concatenate([self._agents, self._opponents]))
        prior = PRIOR_PAIRS / np.minimum(matches[self._agents], matches[self._opponents])
        self._weights = distinct + prior
        scores = by_match["score"].mean().to_numpy()
        self._points = distinct * scores + prior / 2
        links = np.zeros((len(self.names),) * 2)
        np.add.at(links, (self._agents, self._opponents), scores)
        np.add.at(links, (self._opponents, self._agents), 1 - scores)
        #: Whether each agent took points from each other, or from one that did, and so on.
        self._took = np.isfinite(scipy.sparse.csgraph.shortest_path(links, unweighted=True))
        self._solver = _Solver(self._agents, self._opponents, len(self.names))
        self._best, self._best_height = self._fit(np.zeros(len(self.names)))
        _, self._best_information = self._derivatives(self._best)

        # Matches share their openings, so what one opening does to all of them is one sample.
        opening, seeds = pd.factorize(pairs["trial_seed"], sort=True)
        surprise = pairs["score"].to_numpy() - scipy.special.expit(self._gaps(self._best))[match]
        surprise *= np.sqrt(distinct / sizes.to_numpy())[match]
        self._pulls = np.zeros((len(seeds), len(self.names)))
        np.add.at(self._pulls, (opening, self._agents[match]), surprise)
        np.add.at(self._pulls, (opening, self._opponents[match]), -surprise)
        self._quantile = float(t_quantile(max(distinct.max() - 1, 1)))

    def rating(self, place: int, zero: Floats) -> Interval:
        """Return one agent's Elo. `zero` weighs the agents that it is counted from."""
        is_it = np.arange(len(self.names)) == place
        if not len(others := np.flatnonzero(zero * ~is_it)):
            return Interval(0.0, 0.0, 0.0)
        # Only the prior keeps an agent's rating from falling, if it took no point from those that
        # set the zero, by any chain of matches; or from rising, if it gave them none.
        is_open = (not links[others].any() for links in (self._took[place], self._took[:, place]))
        return self._interval(1.0 * is_it - zero, *is_open)

    def sways(self, place: int, zero: Floats, pairs: pd.DataFrame) -> Floats:
        """Say if a win for each pair's agent would raise this rating (1), lower it (−1) or not."""
        contrast = 1.0 * (np.arange(len(self.names)) == place) - zero
        response = self._solver.solve(self._best_information, contrast[:, None])[:, 0]
        ours, theirs = (
            response[pd.Index(self.names).get_indexer(pairs[name])] for name in _COLUMNS[:2]
        )
        return np.asarray(np.sign(np.round(ours - theirs, 9)))

    def _interval(self, contrast: Floats, is_open_below: bool, is_open_above: bool) -> Interval:
        """Return the profile likelihood interval, scaled by how much the openings really vary."""
        response = self._solver.solve(self._best_information, contrast[:, None])[:, 0]
        variance = contrast @ response  # if each pair were one game that cannot be drawn
        observed = ((self._pulls @ response) ** 2).sum() / variance
        # As in a match's interval, a few imaginary pairs have the widest spread that there can be.
        informative, imaginary = 4 / variance, 2 * PADDING
        spread = (informative * observed + imaginary) / (informative + imaginary)
        least = self._best_height - spread * self._quantile**2 / 2

        @functools.cache
        def slack(shift: float) -> float:
            start = self._best + shift * response / variance
            return float(self._fit(start, holding=contrast)[1] - least)

        step = self._quantile * math.sqrt(spread * variance)
        low = -math.inf if is_open_below else _root(slack, -step)
        shifts = 0.0, low, math.inf if is_open_above else _root(slack, step)
        return Interval(*(float(ELO_A_LOGIT * (contrast @ self._best + shift)) for shift in shifts))

    def _gaps(self, strengths: Floats) -> Floats:
        return np.asarray(strengths[self._agents] - strengths[self._opponents])

    def _log_likelihood(self, strengths: Floats) -> float:
        gaps = self._gaps(strengths)
        # This is np.logaddexp(0, gaps), from functions that are several times faster.
        softplus = np.maximum(gaps, 0) + np.log1p(np.exp(-np.abs(gaps)))
        return float(self._points @ gaps - self._weights @ softplus)

    def _derivatives(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Return the slope of the log-likelihood, and the information in each match."""
        gaps = self._gaps(strengths)
        odds = np.exp(-np.abs(gaps))  # of the weaker side, and so they never overflow
        favourite = 1 / (1 + odds)
        underdog = odds * favourite
        surplus = self._points - self._weights * np.where(gaps > 0, favourite, underdog)
        gains = np.bincount(self._agents, surplus, len(self.names))
        losses = np.bincount(self._opponents, surplus, len(self.names))
        return np.subtract(gains, losses, dtype=float), self._weights * favourite * underdog + 1e-12

    def _fit(self, strengths: Floats, holding: Floats | None = None) -> tuple[Floats, float]:
        """Fit by Newton's method, perhaps `holding` one contrast where it starts.

        Return the strengths and their log-likelihood.
        """
        height = self._log_likelihood(strengths)
        for _ in range(200):
            slope, information = self._derivatives(strengths)
            if holding is None:
                step = self._solver.solve(information, slope[:, None])[:, 0]
            else:
                step, response = self._solver.solve(information, np.array([slope, holding]).T).T
                step = step - response * (holding @ step) / (holding @ response)
            if step @ slope < 1e-10:
                break
            while (reached := self._log_likelihood(strengths + step)) < height:
                step /= 2
            strengths, height = strengths + step, reached
        return strengths, height


class _Solver:
    """Solve with the information matrix, without making all of it.

    Agents that never meet each other, as a gauntlet's entries, have a diagonal block. Once that is
    eliminated, only the few hubs are left.
    """

    def __init__(self, agents: Ints, opponents: Ints, size: int) -> None:
        ends, others = np.concatenate([agents, opponents]), np.concatenate([opponents, agents])
        rank = np.bincount(ends) * size + np.arange(size)
        self._is_hub = np.bincount(ends, rank[ends] > rank[others], size) > 0
        self._ends, self._hubs = ends, np.count_nonzero(self._is_hub)
        self._is_to_hub = self._is_hub[others]
        column = np.cumsum(self._is_hub) - 1
        self._cells = (ends * self._hubs + column[others])[self._is_to_hub]

    def solve(self, information: Floats, wanted: Floats) -> Floats:
        """Each column of `wanted` sums to zero, and its answer is known but for a constant."""
        is_hub, both = self._is_hub, np.concatenate([information, information])
        totals = np.bincount(self._ends, both)
        links = np.bincount(self._cells, both[self._is_to_hub], len(totals) * self._hubs)
        links = links.reshape(-1, self._hubs)
        inverse = np.where(is_hub, 0, 1 / totals)[:, None]
        shares = links * inverse
        # The constant pins the hubs' mean, and changes no difference.
        among_hubs = np.diag(totals[is_hub]) - links[is_hub] - shares.T @ links + 1
        of_hubs = np.linalg.solve(among_hubs, wanted[is_hub] + shares.T @ wanted)
        answer: Floats = wanted * inverse + shares @ of_hubs
        answer[is_hub] = of_hubs
        return answer


def _root(function: Callable[[float], float], step: float) -> float:
    """Find where a function that is positive at zero turns negative, in the direction of `step`."""
    while function(step := float(np.clip(step, -_FURTHEST_END, _FURTHEST_END))) > 0:
        if abs(step) == _FURTHEST_END:
            return math.copysign(math.inf, step)
        step *= 2
    return float(scipy.optimize.brentq(function, 0, step, xtol=1e-5))
