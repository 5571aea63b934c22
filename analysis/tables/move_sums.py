"""Sum over a run's moves a piece at a time, since there may be too many to hold."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from analysis.runs.compact import is_stored_once
from analysis.runs.loading import Run
from analysis.stats.arrays import Floats, Ints
from analysis.wording import SIDES

#: Given some trials and the names of columns, this yields their moves as `Run.pieces` does.
Pieces = Callable[..., Iterator[pd.DataFrame]]
#: Given some rows, this returns the columns to sum.
Terms = Callable[[pd.DataFrame], Mapping[str, pd.Series]]


def sums_by(
    pieces: Iterable[tuple[pd.DataFrame, Ints]], keys: Sequence[str], terms: Terms
) -> pd.DataFrame:
    """Return a row for each `group` and value of the keys, with the `count` and the terms' sums.

    Each piece comes with the number of each row's group. A sum of gaps alone is a gap.
    """
    tables = [_sums(rows, group, keys, terms) for rows, group in pieces if len(rows)]
    if not tables:
        return pd.DataFrame(columns=["group", *keys, "count"])
    return pd.concat(tables).groupby(["group", *keys], dropna=False).sum(min_count=1).reset_index()


def _sums(rows: pd.DataFrame, group: Ints, keys: Sequence[str], terms: Terms) -> pd.DataFrame:
    """Sum one piece. This sees every move of a run, and is quicker than a `groupby`."""
    code = group.astype(np.int64)
    for key in (key for key in keys if not is_stored_once(rows[key])):
        codes, levels = pd.factorize(rows[key], use_na_sentinel=False)
        code = code * len(levels) + codes
    code, distinct = pd.factorize(code)
    examples = np.empty(len(distinct), np.int64)
    examples[code] = np.arange(len(code))
    table: dict[str, Ints | Floats] = {"group": group[examples], "count": np.bincount(code)}
    table |= {key: rows[key].iloc[examples].to_numpy(object, na_value=np.nan) for key in keys}
    for name, term in terms(rows).items():
        values = term.to_numpy(float, na_value=np.nan)
        if (is_gap := np.isnan(values)).any():
            sums = np.bincount(code[~is_gap], values[~is_gap], len(distinct))
            table[name] = np.where(np.bincount(code[~is_gap], None, len(distinct)), sums, np.nan)
        else:
            table[name] = np.bincount(code, values)
    return pd.DataFrame(table)


def moves_in_groups(
    moves: Pieces, trials: pd.Series, group: Ints, *names: str
) -> Iterator[tuple[pd.DataFrame, Ints]]:
    """Yield these columns of the trials' moves, with the group of each. `group` has the trials'."""
    index = pd.Index(trials)
    for piece in moves(index, *names):
        ids = piece["trial"].to_numpy()  # a trial is looked up once for all its moves in a row
        starts = np.flatnonzero(np.append(True, ids[1:] != ids[:-1])[: len(ids)])
        places = index.get_indexer(pd.Index(ids[starts]))
        yield piece, group[places].repeat(np.diff(starts, append=len(ids)))


def moves_of(run: Run) -> Pieces:
    """Return what reads the run's moves."""
    return functools.partial(run.pieces, "moves")


def by_trial(
    run: Run, pairs: pd.DataFrame, name: str, sides: Sequence[str] = SIDES
) -> pd.DataFrame:
    """Give each pair's `sum` of a column over these sides' moves, and how many are `known`."""

    def terms(moves: pd.DataFrame) -> dict[str, pd.Series]:
        return {"sum": moves[name], "known": moves[name].notna()}

    pieces = moves_in_groups(moves_of(run), pairs["trial"], np.arange(len(pairs)), "side", name)
    sums = sums_by(pieces, ["side"], terms).reindex(columns=["group", "side", "sum", "known"])
    sums = sums[sums["side"].isin(sides)].groupby("group")[["sum", "known"]].sum(min_count=1)
    return sums.reindex(range(len(pairs))).astype(float).set_axis(pairs.index)
