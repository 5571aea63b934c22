"""Every interval, in a table or a claim, counts its samples as this module does.

Among searches, a sample is a board: its repeats, and other move orders that reach it, are averaged
into one. Among games it is a pair, unless that only replays another.
"""

import numpy as np
import pandas as pd

from analysis.stats.pairs import moves_after, pair_sample
from analysis.traits import Traits


def start_column(rows: pd.DataFrame) -> str:
    return "opening" if "pair" in rows else "position"


def start_numbers(rows: pd.DataFrame) -> pd.Series:
    """Number the boards on which these trials of one game start."""
    keys = [rows["tree_seed"], rows["start_key"]]
    if rows["start_key"].isna().any():  # a row from the first release has only its moves
        keys.append(rows[start_column(rows)].where(rows["start_key"].isna()))
    return rows.groupby(keys, dropna=False, observed=True).ngroup()


def pair_samples(pairs: pd.DataFrame, traits: Traits) -> pd.Series:
    """Name the sample that each of these pairs is."""
    columns = traits.chance_factors()
    cell = pairs.groupby(columns, dropna=False, observed=True, sort=False).ngroup()
    firsts = pairs.loc[~cell.duplicated(), columns].astype(object)
    chance = list(map(traits.uses_chance, firsts.where(firsts.notna(), None).to_dict("records")))
    moves = [""] * len(pairs)
    if None in chance:
        moves = list(map(moves_after, pairs["opening"], pairs["moves"], pairs["moves_2"]))
    trees = pairs["tree_seed"].astype("Int64").to_numpy(object, na_value=None)
    keys = pairs["start_key"].astype(object)
    starts = keys.where(keys.notna(), pairs["opening"].astype(object))
    trials, uses_chance = pairs["trial"].to_numpy(object), np.array(chance, object)[cell]
    names = map(pair_sample, trials, trees, starts.tolist(), uses_chance, moves)
    return pd.Series(names, pairs.index, dtype="str")
