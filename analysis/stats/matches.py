"""Read the games of a match from its pairs, and run its sequential test."""

import math

import numpy as np
import pandas as pd

from analysis.stats.pairs import ScoredPair
from analysis.stats.samples import start_numbers
from analysis.stats.sprt import SequentialTest, Sprt

#: A pair has these for each of its games: that in which the agent moved first, and with `_2` the
#: other. Its `moves` are a `moves_key`.
OF_EACH_GAME = ("ending", "moves", "fault_side", "fault", "fault_detail")


def each_game(pairs: pd.DataFrame, name: str) -> tuple[pd.Series, pd.Series]:
    """Return a column for the first games and for the second."""
    return pairs[f"{name}_1" if name == "score" else name], pairs[f"{name}_2"]


def ended_by(pairs: pd.DataFrame, ending: str) -> pd.Series:
    """Count each pair's games that ended in this way."""
    first, second = (game.isin([ending]).astype(np.int8) for game in each_game(pairs, "ending"))
    return first + second


def faults_in(pairs: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Return a row for each game that a side was at fault in, with these columns of its pair."""
    games = []
    for suffix in ("", "_2"):
        names = {name + suffix: name for name in OF_EACH_GAME if name != "moves"}
        at_fault = pairs[[*columns, *names]].iloc[
            np.flatnonzero(pairs[f"fault_side{suffix}"].notna())
        ]
        games.append(at_fault.rename(columns=names).astype(object))
    return pd.concat(games).sort_index(kind="stable").reset_index(drop=True)


def game_records(pairs: pd.DataFrame, boards: pd.Series) -> pd.Series:
    """Return a hash that is equal for pairs that played the same moves from the same board."""
    return boards + 3 * pairs["moves"] + 0x2545F4914F6CDD1D * pairs["moves_2"]


def scores_in_order(pairs: pd.DataFrame, *, by_record: bool = False) -> dict[int, ScoredPair]:
    """Return each trial's score and sample. `by_record` takes every repeated pair for a replay."""
    pairs = pairs.iloc[np.argsort(pairs["pair"].to_numpy(), kind="stable")]
    samples = game_records(pairs, start_numbers(pairs)) if by_record else pairs["sample"]
    rows = zip(pairs["trial"].tolist(), pairs["score"].tolist(), samples.tolist(), strict=True)
    return {
        trial: (None, None) if math.isnan(score) else (score, sample)
        for trial, score, sample in rows
    }


def sequential_test(pairs: pd.DataFrame, sprt: Sprt, *, by_record: bool = False) -> SequentialTest:
    """Run the test of one match, as far as its first missing pair.

    `by_record` runs it as the first release did, to tell where that release stopped the match.
    """
    numbers = np.unique(pairs["pair"])
    unbroken = int((numbers == np.arange(len(numbers))).sum())
    test = SequentialTest(sprt)
    test.take(list(scores_in_order(pairs, by_record=by_record).values())[:unbroken])
    return test
