"""Scores and Elo. The sample is the pair of games: one opening, with seats swapped."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.intervals import Interval

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
Z_95 = 1.959963984540054
#: About 1.92 imaginary pairs at each extreme, for the interval alone. Without them it is too narrow
#: for few pairs, and has no width when one side wins them all.
PADDING = Z_95**2 / 2


def elo(score: float) -> float:
    if score in (0, 1):
        return math.inf if score else -math.inf
    return 400 * math.log10(score / (1 - score))


def elo_interval(score: Interval) -> Interval:
    return Interval(*map(elo, score))


def padded_interval(
    values: Any, weights: Any, least: float, most: float, pad: float = PADDING
) -> Interval:
    """The mean of values that lie from `least` to `most`, and its 95% interval."""
    values, weights = np.asarray(values, dtype=float), np.asarray(weights, dtype=float)
    if not weights.sum():
        return Interval(math.nan, least, most)
    mean = float(np.average(values, weights=weights))
    values, weights = np.append(values, [least, most]), np.append(weights, [pad, pad])
    centre = float(np.average(values, weights=weights))
    margin = Z_95 * math.sqrt(np.average((values - centre) ** 2, weights=weights) / weights.sum())
    low, high = min(centre - margin, mean), max(centre + margin, mean)
    return Interval(mean, max(low, least), min(high, most))


def score_interval(counts: Sequence[float], padding: float = PADDING) -> Interval:
    """The mean score and its 95% interval, from the counts of pairs [LL, LD, even, WD, WW]."""
    return padded_interval(PAIR_SCORES, counts, 0.0, 1.0, padding)


def scored_pairs(games: pd.DataFrame) -> pd.DataFrame:
    """One row for each pair whose two games both ended by the rules.

    `score` is the pair's mean, and `record` is equal for pairs that are the same two games.
    """
    ended = games[games["ending"] == "rules"]
    second = ended.loc[~ended["moved_first"].astype(bool), ["trial", "score", "moves"]]
    pairs = ended[ended["moved_first"].astype(bool)].merge(second, on="trial", suffixes=("", "_2"))
    tree = pairs["tree_seed"].astype("string").fillna("")
    return pairs.assign(
        score=(pairs["score"] + pairs["score_2"]) / 2,
        record=tree + " " + pairs["moves"] + " " + pairs["moves_2"],
    ).drop(columns=["score_2", "moves", "moves_2", "moved_first", "plies"])


def match_score(pairs: pd.DataFrame) -> Interval:
    """A pair that replays another adds nothing, so the sample is only as large as the distinct."""
    share = pairs["record"].nunique() / max(len(pairs), 1)
    interval = score_interval([(pairs["score"] == score).sum() * share for score in PAIR_SCORES])
    return interval._replace(estimate=float(pairs["score"].mean()) if len(pairs) else math.nan)


def trend(scores: Any, levels: Any, distinct: int) -> tuple[Interval, Interval | None]:
    """The least-squares gain for each unit of `levels`: in score, and in Elo if that is finite.

    `scores` has a row for each opening and a column for each level. Cells share their openings, so
    each row gives one slope, and those slopes are the sample.
    """
    scores, levels = np.asarray(scores, dtype=float), np.asarray(levels, dtype=float)
    centred = levels - levels.mean()
    weights = centred / (centred @ centred)

    def slope(per_level: Any) -> Interval:
        least, most = per_level[per_level < 0].sum(), per_level[per_level > 0].sum()
        share = np.full(len(scores), distinct / len(scores))
        return padded_interval(scores @ per_level, share, float(least), float(most))

    means = scores.mean(axis=0)
    if means.min() == 0 or means.max() == 1:
        return slope(weights), None
    # The delta method: near a mean score s, Elo changes by 400 / (ln 10 s (1 - s)) a unit of score.
    linear = slope(weights * 400 / (math.log(10) * means * (1 - means)))
    shift = float(weights @ [elo(mean) for mean in means]) - linear.estimate
    return slope(weights), Interval(*(value + shift for value in linear))
