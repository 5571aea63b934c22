"""Sum over a run's moves a piece at a time, since there may be too many to hold."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.runs.compact import is_stored_once
from analysis.runs.loading import Run

#: Given some trials and the names of columns, this yields their moves as `Run.pieces` does.
Pieces = Callable[..., Iterator[pd.DataFrame]]
Terms = Callable[[pd.DataFrame], dict[str, Any]]


def sums_by(
    pieces: Iterable[tuple[pd.DataFrame, Any]], keys: Sequence[str], terms: Terms
) -> pd.DataFrame:
    """Return a row for each `group` and value of the keys, with the `count` and the terms' sums.

    Each piece comes with the number of each row's group. A sum of gaps alone is a gap.
    """
    tables = [_sums(rows, group, keys, terms(rows)) for rows, group in pieces if len(rows)]
    if not tables:
        return pd.DataFrame(columns=["group", *keys, "count"])
    every = pd.concat(tables).groupby(["group", *keys], dropna=False)
    return every.sum(min_count=1).reset_index()


def _sums(rows: pd.DataFrame, group: Any, keys: Sequence[str], terms: dict[str, Any]) -> Any:
    code = np.asarray(group, np.int64)
    for key in (key for key in keys if not is_stored_once(rows[key])):
        codes, levels = pd.factorize(rows[key], use_na_sentinel=False)
        code = code * len(levels) + codes
    code, distinct = pd.factorize(code)
    examples = np.empty(len(distinct), np.int64)
    examples[code] = np.arange(len(code))
    table = {"group": np.asarray(group)[examples], "count": np.bincount(code)}
    table |= {key: rows[key].iloc[examples].to_numpy(object, na_value=None) for key in keys}
    for name, term in terms.items():
        values = pd.Series(term, copy=False).to_numpy(float, na_value=np.nan)
        if (is_gap := np.isnan(values)).any():
            sums = np.bincount(code[~is_gap], values[~is_gap], len(distinct))
            table[name] = np.where(np.bincount(code[~is_gap], None, len(distinct)), sums, np.nan)
        else:
            table[name] = np.bincount(code, values)
    return pd.DataFrame(table)


def moves_in_groups(
    moves: Pieces, trials: pd.Series, group: Any, *names: str
) -> Iterator[tuple[pd.DataFrame, Any]]:
    """Yield these columns of the trials' moves, with the group of each. `group` has the trials'."""
    index, group = pd.Index(trials), np.broadcast_to(group, len(trials))
    if not index.is_unique:
        index, group = index.unique(), group[~index.duplicated()]
    for piece in moves(index, *names):
        own = piece["trial"].to_numpy()  # a trial is looked up once for all its moves in a row
        starts = np.flatnonzero(np.append(True, own[1:] != own[:-1])[: len(own)])
        yield piece, group[index.get_indexer(own[starts])].repeat(np.diff(starts, append=len(own)))


def moves_of(run: Run) -> Pieces:
    return functools.partial(run.pieces, "moves")


def by_trial(
    run: Run, pairs: pd.DataFrame, names: Sequence[str], terms: Terms, side: str | None = None
) -> pd.DataFrame:
    """Return the `count` and the sums of each pair's moves, or of one side's, in a row for each."""
    pieces = moves_in_groups(moves_of(run), pairs["trial"], np.arange(len(pairs)), "side", *names)
    if side:
        pieces = ((rows[rows["side"] == side], own[rows["side"] == side]) for rows, own in pieces)
    empty = pd.DataFrame(np.nan, [], list(names))
    sums = sums_by(pieces, [], terms).set_index("group")
    sums = sums.reindex(range(len(pairs)), columns=["count", *terms(empty)])
    return sums.astype(float).set_axis(pairs.index)
