"""Join games into pairs, which are a match's samples."""

import numpy as np
import pandas as pd

from analysis.runs.factors import first_of_each, group_numbers, plain_rows
from analysis.stats.arrays import Bools, Ints
from analysis.stats.matches import OF_EACH_GAME
from analysis.stats.pairs import SCORED_ENDINGS, moves_key, pair_sample
from analysis.traits import Traits

#: These are all that `joined` needs of the second games.
OF_THE_SECOND = ("score", "plies", *OF_EACH_GAME)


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
    return pairs.assign(sample=pd.Series(_samples(pairs, traits), pairs.index, copy=False))


def _samples(pairs: pd.DataFrame, traits: Traits) -> Ints:
    """Name the sample that each pair is, as `pair_sample` does."""
    columns = [name for name in traits.chance_factors() if name in pairs]  # old runs lack some
    cell = group_numbers(pairs, columns)
    chance = list(map(traits.uses_chance, plain_rows(first_of_each(pairs, cell)[columns])))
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
