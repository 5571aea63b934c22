"""Join games into pairs, which are a match's samples."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.stats.pairs import SCORED_ENDINGS, ScoredPair
from analysis.stats.samples import later_moves, pair_samples, start_numbers
from analysis.stats.sprt import SequentialTest, Sprt
from analysis.traits import Traits


def pairs_of(games: pd.DataFrame, traits: Traits) -> pd.DataFrame:
    """Return one row for each pair of games. If either has no result, the pair has no `score`.

    `score`, `draws` and `plies` are the pair's means, `first_mover_score` is that of whoever moved
    first after the opening, and `sample` is equal for pairs that replay one another.
    """
    games = games.assign(
        score=games["score"].astype(float).where(games["ending"].isin(SCORED_ENDINGS))
    )
    is_first = games["moved_first"].astype(bool)
    second = games.loc[~is_first, ["trial", "score", "moves", "plies", "ending"]]
    pairs = games[is_first].merge(second, on="trial", suffixes=("", "_2"))
    return pairs.assign(
        score=(pairs["score"] + pairs["score_2"]) / 2,
        first_mover_score=(pairs["score"] + 1 - pairs["score_2"]) / 2,
        draws=(pairs[["score", "score_2"]] == 0.5).mean(axis=1),
        plies=(pairs["plies"] + pairs["plies_2"]) / 2,
        sample=pair_samples(pairs, traits),
    ).drop(columns=["score_2", "moved_first", "plies_2"])


def scored_pairs(games: pd.DataFrame, traits: Traits) -> pd.DataFrame:
    return pairs_of(games, traits).dropna(subset="score")


def game_records(pairs: pd.DataFrame) -> pd.Series:
    """Return text that is equal for pairs that played the same moves from the same board."""
    records = map("{}{}".format, start_numbers(pairs).tolist(), later_moves(pairs))
    return pd.Series(records, pairs.index, dtype="str")


def distinct_by(values: pd.Series, group: Any, groups: int) -> Any:
    """Count the distinct values in each group. `group` numbers each value's, from 0."""
    codes, distinct = pd.factorize(values)
    found = pd.unique((np.asarray(group, np.int64) * len(distinct) + codes)[codes >= 0])
    return np.bincount(found // max(len(distinct), 1), minlength=groups)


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
