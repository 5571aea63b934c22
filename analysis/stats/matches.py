"""Join games into pairs, which are a match's samples."""

import math

import numpy as np
import pandas as pd

from analysis.stats.arrays import Bools, Ints
from analysis.stats.pairs import SCORED_ENDINGS, ScoredPair, moves_key, pair_sample
from analysis.stats.samples import start_numbers
from analysis.stats.sprt import SequentialTest, Sprt
from analysis.traits import Traits

#: A pair has these for each of its games: that in which the agent moved first, and with `_2` the
#: other. Its `moves` are a `moves_key`.
OF_EACH_GAME = ("ending", "moves", "fault_side", "fault", "fault_detail")
#: These are all that `joined` needs of the second games.
OF_THE_SECOND = ("score", "plies", *OF_EACH_GAME)
_PAIRS_AT_A_TIME = 100_000


def pairs_of(games: pd.DataFrame, traits: Traits) -> pd.DataFrame:
    """Return one row for each whole pair among these games."""
    if "moves" not in games:  # a run that has no match
        return games
    texts = (games[name].to_numpy(object, na_value="") for name in ("opening", "moves"))
    games = games.assign(moves=np.fromiter(map(moves_key, *texts), np.int64, len(games)))
    trials = games.groupby(["study", "trial"], observed=True).ngroup().to_numpy()
    places = places_of_pairs(trials, games["moved_first"].to_numpy(bool))
    firsts, seconds = (games.iloc[half].reset_index(drop=True) for half in places)
    return joined(firsts.drop(columns="moved_first"), seconds, traits)


def places_of_pairs(trials: Ints, is_first: Bools) -> tuple[Ints, Ints]:
    """Return the places of the first and of the second game of each pair that has both."""
    firsts, seconds = np.flatnonzero(is_first), np.flatnonzero(~is_first)
    _, in_firsts, in_seconds = np.intersect1d(trials[firsts], trials[seconds], return_indices=True)
    order = np.argsort(in_firsts)
    return firsts[in_firsts[order]], seconds[in_seconds[order]]


def joined(firsts: pd.DataFrame, seconds: pd.DataFrame, traits: Traits) -> pd.DataFrame:
    """Make pairs of these games, row by row. If either has no result, the pair has no `score`.

    `score`, `draws` and `plies` are the pair's means, `score_1` and `score_2` are its games', and
    `sample` is equal for pairs that replay one another.
    """
    first, second = (
        games["score"].astype(np.float32).where(games["ending"].isin(SCORED_ENDINGS))
        for games in (firsts, seconds)
    )
    pairs = firsts.assign(
        score=(first + second).astype(float) / 2,
        score_1=first,
        score_2=second,
        draws=((first == 0.5).astype(np.float32) + (second == 0.5)) / 2,
        plies=(firsts["plies"].astype(np.float32) + seconds["plies"].astype(np.float32)) / 2,
        **{f"{name}_2": seconds[name] for name in OF_EACH_GAME},
    )
    samples = np.empty(len(pairs), np.int64)
    for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
        part = slice(start, start + _PAIRS_AT_A_TIME)
        samples[part] = _samples(pairs.iloc[part], traits)
    return pairs.assign(sample=pd.Series(samples, pairs.index, copy=False))


def _samples(pairs: pd.DataFrame, traits: Traits) -> Ints:
    """Name the sample that each pair is, as `pair_sample` does."""
    columns = [name for name in traits.chance_factors() if name in pairs]  # old runs lack some
    cell = pairs.groupby(columns, dropna=False, observed=True, sort=False).ngroup()
    firsts = pairs[columns].iloc[np.flatnonzero(~cell.duplicated())]
    values = firsts.to_numpy(object, copy=True)
    values[pd.isna(values)] = None
    chance = [traits.uses_chance(dict(zip(columns, row, strict=True))) for row in values]
    trials: Ints = pairs["trial"].to_numpy()
    trials = trials if trials.dtype == np.int64 else pd.util.hash_array(trials).view(np.int64)
    has_dice = pairs.reindex(columns=["has_dice"])["has_dice"].notna().to_numpy()
    if all(chance) or has_dice.all():
        return trials
    starts = pairs["start_key"].to_numpy(np.int64, na_value=0, copy=True)
    if (is_early := pairs["start_key"].isna()).any():  # the first release kept only the moves
        openings = pairs.loc[is_early, "opening"].to_numpy(object, na_value="")
        starts[is_early] = [moves_key("", opening) for opening in openings]
    trees = pairs["tree_seed"].astype("Int64").to_numpy(np.int64, na_value=0)
    moves = (pairs[name].to_numpy() for name in ("moves", "moves_2"))
    uses_chance = np.where(has_dice, True, np.array(chance, object)[cell])
    return np.fromiter(map(pair_sample, trials, trees, starts, uses_chance, *moves), np.int64)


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
