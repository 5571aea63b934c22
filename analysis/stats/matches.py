"""Compute scores and Elo from pairs of games."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.stats.intervals import Interval, slope_weights
from analysis.stats.pairs import PAIR_SCORES, SCORED_ENDINGS, ScoredPair, moves_after
from analysis.stats.samples import pair_samples, start_numbers
from analysis.stats.sprt import SequentialTest, Sprt
from analysis.traits import Traits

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
    """Return the mean of values that lie from `least` to `most`, and its 95% interval."""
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
    """Return the mean score and its 95% interval, from counts of pairs [LL, LD, even, WD, WW]."""
    return padded_interval(PAIR_SCORES, counts, 0.0, 1.0, padding)


def scored_pairs(games: pd.DataFrame, traits: Traits) -> pd.DataFrame:
    """Return one row for each pair whose two games both have a result.

    `score` and `plies` are the pair's means, `first_mover_score` is that of whoever moved first
    after the opening, and `sample` is equal for pairs that replay one another.
    """
    ended = games[games["ending"].isin(SCORED_ENDINGS)]
    second = ended.loc[~ended["moved_first"].astype(bool), ["trial", "score", "moves", "plies"]]
    pairs = ended[ended["moved_first"].astype(bool)].merge(second, on="trial", suffixes=("", "_2"))
    return pairs.assign(
        score=(pairs["score"] + pairs["score_2"]) / 2,
        first_mover_score=(pairs["score"] + 1 - pairs["score_2"]) / 2,
        plies=(pairs["plies"] + pairs["plies_2"]) / 2,
        sample=pair_samples(pairs, traits),
    ).drop(columns=["score_2", "moved_first", "plies_2"])


def game_records(pairs: pd.DataFrame) -> pd.Series:
    """Return text that is equal for pairs that played the same moves from the same board."""
    texts = [pairs[name].to_numpy(object) for name in ("opening", "moves", "moves_2")]
    columns = start_numbers(pairs).tolist(), *texts
    records = (f"{start}{moves_after(*own)}" for start, *own in zip(*columns, strict=True))
    return pd.Series(records, pairs.index, dtype="str")


def sample_counts(pairs: pd.DataFrame) -> list[float]:
    """Count the pairs of each score, scaled down so that replays add nothing to their total."""
    share = pairs["sample"].nunique() / max(len(pairs), 1)
    return [(pairs["score"] == score).sum() * share for score in PAIR_SCORES]


def sample_counts_by(pairs: pd.DataFrame, match: Any, matches: int) -> list[tuple[float, ...]]:
    """Return the `sample_counts` of many matches at once. `match` numbers each pair's, from 0."""
    scores = pairs["score"].to_numpy(float)
    counts = [np.bincount(match[scores == score], minlength=matches) for score in PAIR_SCORES]
    sizes = np.bincount(match, minlength=matches)
    share = distinct_by(pairs["sample"], match, matches) / np.maximum(sizes, 1)
    return list(map(tuple, (np.transpose(counts) * share[:, None]).tolist()))


def distinct_by(values: pd.Series, group: Any, groups: int) -> Any:
    """Count the distinct values in each group. `group` numbers each value's, from 0."""
    codes, distinct = pd.factorize(values)
    found = pd.unique((np.asarray(group, np.int64) * len(distinct) + codes)[codes >= 0])
    return np.bincount(found // max(len(distinct), 1), minlength=groups)


def match_score(pairs: pd.DataFrame) -> Interval:
    interval = score_interval(sample_counts(pairs))
    return interval._replace(estimate=float(pairs["score"].mean()) if len(pairs) else math.nan)


def normalised_elo(counts: Sequence[float]) -> Interval:
    """Return the score's lead over a half, in units of its own spread, on Elo's scale.

    Unlike Elo, it says how many games a test needs whatever the share of draws. The interval is
    the score's, over the spread of the padded counts.
    """
    score = score_interval(counts)
    if math.isnan(score.estimate):
        return Interval(math.nan, -math.inf, math.inf)

    def scaled(value: float, weights: Any) -> float:
        spread = math.sqrt(np.cov(PAIR_SCORES, aweights=weights, ddof=0))
        if spread < 1e-12:  # every pair had one score
            return 0.0 if abs(value - 0.5) < 1e-12 else math.copysign(math.inf, value - 0.5)
        return (value - 0.5) / (math.sqrt(2) * spread) * 800 / math.log(10)

    padded = np.add(counts, [PADDING, 0, 0, 0, PADDING])
    estimate = scaled(score.estimate, counts)
    low, high = scaled(score.low, padded), scaled(score.high, padded)
    return Interval(estimate, min(low, estimate), max(high, estimate))


def pairs_in_order(
    games: pd.DataFrame, traits: Traits, *, by_record: bool = False
) -> dict[str, ScoredPair]:
    """Return each trial's score and sample. `by_record` takes every repeated pair for a replay."""
    scored = scored_pairs(games, traits)
    samples = game_records(scored) if by_record else scored["sample"]
    known = dict(zip(scored["trial"], zip(scored["score"], samples, strict=True), strict=True))
    return {trial: known.get(trial, (None, None)) for trial in games.sort_values("pair")["trial"]}


def sequential_test(
    games: pd.DataFrame, settings: Sprt, traits: Traits, *, by_record: bool = False
) -> SequentialTest:
    """Run the test of one match, as far as its first missing pair.

    `by_record` runs it as the first release did, to tell where that release stopped the match.
    """
    numbers = np.unique(games["pair"])
    unbroken = int((numbers == np.arange(len(numbers))).sum())
    test = SequentialTest(settings)
    test.take(
        list(pairs_in_order(games[games["pair"] < unbroken], traits, by_record=by_record).values())
    )
    return test


def contrast(scores: Any, weights: Any, distinct: int) -> Interval:
    """Return a weighted sum of the mean scores of several cells.

    `scores` has a row for each opening and a column for each cell. Cells share their openings, so
    each row gives one sum, and those sums are the sample.
    """
    scores, weights = np.asarray(scores, dtype=float), np.asarray(weights, dtype=float)
    least, most = weights[weights < 0].sum(), weights[weights > 0].sum()
    share = np.full(len(scores), distinct / len(scores))
    return padded_interval(scores @ weights, share, float(least), float(most))


def elo_contrast(scores: Any, weights: Any, distinct: int) -> Interval | None:
    """Return the same sum of the cells' Elo, if that is finite."""
    means, weights = np.asarray(scores, dtype=float).mean(axis=0), np.asarray(weights, dtype=float)
    means = np.where(weights == 0, 0.5, means)
    if means.min() == 0 or means.max() == 1:
        return None
    # The delta method: near a mean score s, Elo changes by 400 / (ln 10 s (1 - s)) a unit of score.
    linear = contrast(scores, weights * 400 / (math.log(10) * means * (1 - means)), distinct)
    shift = float(weights @ [elo(mean) for mean in means]) - linear.estimate
    return Interval(*(value + shift for value in linear))


def trend(scores: Any, levels: Any, distinct: int) -> tuple[Interval, Interval | None]:
    """Fit the gain for each unit of `levels`: in score, and in Elo if that is finite."""
    weights = slope_weights(levels)
    return contrast(scores, weights, distinct), elo_contrast(scores, weights, distinct)


def share_interval(shares: Any) -> Interval:
    """Return the mean of samples that each lie from 0 to 1."""
    return padded_interval(shares, np.ones(len(shares)), 0.0, 1.0)
