"""Every interval, in a table or a claim, counts its samples as this module does.

Among searches, a sample is a board: its repeats, and other move orders that reach it, are averaged
into one. Among games it is a pair, unless that only replays another.
"""

import numpy as np
import pandas as pd

from analysis.stats.pairs import (
    CHANCE_SETTINGS,
    has_outsider,
    is_deterministic,
    moves_after,
    pair_sample,
)


def start_column(rows: pd.DataFrame) -> str:
    return "opening" if "pair" in rows else "position"


def start_numbers(rows: pd.DataFrame) -> pd.Series:
    """Number the boards on which these trials of one game start."""
    keys = [rows["tree_seed"], rows["start_key"]]
    if rows["start_key"].isna().any():  # a row from the first release has only its moves
        keys.append(rows[start_column(rows)].where(rows["start_key"].isna()))
    return rows.groupby(keys, dropna=False, observed=True).ngroup()


def pair_samples(pairs: pd.DataFrame) -> pd.Series:
    """Name the sample that each of these pairs is."""
    columns = [f"{side}_{name}" for side in ("agent", "opponent") for name in CHANCE_SETTINGS]
    cell = pairs.groupby(columns, dropna=False, observed=True, sort=False).ngroup()
    firsts = pairs.loc[~cell.duplicated(), columns].astype(object)
    cells = firsts.where(firsts.notna(), None).to_dict("records")
    deterministic, outside = list(map(is_deterministic, cells)), list(map(has_outsider, cells))
    moves = [""] * len(pairs)
    if any(outside):
        games = zip(cell, pairs["opening"], pairs["moves"], pairs["moves_2"], strict=True)
        moves = [moves_after(*texts) if outside[own] else "" for own, *texts in games]
    trees = pairs["tree_seed"].astype("Int64").to_numpy(object, na_value=None)
    keys = pairs["start_key"].astype(object)
    starts = keys.where(keys.notna(), pairs["opening"].astype(object))
    trials, is_deterministic_pair = pairs["trial"].to_numpy(object), np.array(deterministic)[cell]
    names = map(pair_sample, trials, trees, starts.tolist(), is_deterministic_pair.tolist(), moves)
    return pd.Series(names, pairs.index, dtype="str")
