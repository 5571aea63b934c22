"""Convert Arrow tables to DataFrames, a column at a time so as to need little memory."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.runs.compact import stored_once
from analysis.runs.encoding import without_runs
from analysis.stats.arrays import Ints

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
#: A column of one text is a block of this many rows, which Arrow is given again and again.
_BLOCK_ROWS = 65_536


def to_frame(
    parts: list[pa.Table], names: Sequence[str], ascending: Mapping[str, bool], compact: bool
) -> pd.DataFrame:
    """Join the parts, sort their rows, and return the named columns.

    The list is emptied, to free each column once it is used.
    """
    rows = pa.concat_tables(parts)
    columns, length = dict(zip(rows.column_names, rows.columns, strict=True)), len(rows)
    parts.clear()
    del rows
    constants = {name for name, column in columns.items() if _is_constant(column)}
    order = _order(columns, {key: ascending[key] for key in ascending if key not in constants})
    series = {}
    for name in names:
        if name in constants:
            first = _series(columns.pop(name).slice(0, 1), compact)
            series[name] = stored_once(first, length) if compact else _repeated(first, length)
            continue
        series[name] = _series(columns.pop(name), compact)
        if order is not None:
            series[name] = series[name].take(order).reset_index(drop=True)
        elif not compact:  # or it might stay in Arrow's read-only memory
            series[name] = series[name].copy()
        pa.default_memory_pool().release_unused()  # or Arrow keeps what pandas then needs again
    return pd.DataFrame(series, copy=False)


def _is_constant(column: pa.ChunkedArray) -> bool:
    """Say whether an encoded column has one value, or only gaps, without decoding it."""
    chunks = [chunk for chunk in column.chunks if len(chunk)]
    if pa.types.is_run_end_encoded(column.type):
        values = pa.chunked_array([chunk.values for chunk in chunks], column.type.value_type)
    elif pa.types.is_dictionary(column.type) and column.null_count in (0, len(column)):
        if column.null_count:
            return True
        values = pa.chunked_array([chunk.dictionary for chunk in chunks], pa.string())
    else:
        return False
    return len(pc.unique(values)) == 1


def _order(columns: Mapping[str, pa.ChunkedArray], ascending: Mapping[str, bool]) -> Ints | None:
    """Return the places of the rows when sorted by these keys, or None if there is no key."""
    order = None
    for key in reversed(list(ascending)):  # one at a time, to hold little. Gaps go last.
        ranks = pd.factorize(_series(columns[key], True), sort=True)[0].astype(np.int32)
        ranks = np.where(ranks < 0, len(ranks), ranks if ascending[key] else -ranks)
        places = np.argsort(ranks if order is None else ranks[order], kind="stable")
        order = places if order is None else order[places]
    return order


def _series(column: pa.ChunkedArray, compact: bool) -> pd.Series:
    """Convert a column. Integers and booleans with gaps take pandas's nullable types."""
    column = without_runs(column)
    if pa.types.is_dictionary(column.type):
        if compact:
            return _categories(column)
        column = column.cast(pa.large_string())
    is_list = pa.types.is_list(column.type)
    if is_list and not compact:
        return _lists(column)
    types = pd.ArrowDtype if is_list else _NULLABLE.get if column.null_count else None
    series: pd.Series = column.to_pandas(types_mapper=types)
    return series


def _lists(column: pa.ChunkedArray) -> pd.Series:
    """Return a NumPy array for each list. That takes 150 bytes, so equal lists share one."""
    texts = [pc.binary_join(chunk.cast(pa.list_(pa.string())), " ") for chunk in column.chunks]
    keys = pc.dictionary_encode(pa.chunked_array(texts, pa.string()), "encode").combine_chunks()
    _, firsts, places = np.unique(keys.indices, return_index=True, return_inverse=True)
    distinct = column.take(firsts)
    if not distinct.take(places).equals(column):  # two lists had one text, as [] and [""] do
        distinct, places = column, np.arange(len(column))
    arrays = distinct.to_numpy()
    for array in arrays:
        if array is not None:
            array.flags.writeable = False  # or a change to one row would reach others
    return pd.Series(arrays[places], dtype=object, copy=False)


def _categories(column: pa.ChunkedArray) -> pd.Series:
    """The categories are those that occur, in the order of text and not of arrival."""
    series: pd.Series = column.to_pandas()
    used = series.cat.categories[series.value_counts(sort=False).to_numpy() > 0]
    return series.cat.set_categories(used.sort_values())


def _repeated(first: pd.Series, length: int) -> pd.Series:
    """Return an ordinary column of one value, in as little memory as its type allows.

    The system gives memory to an array of zeros only when it is written to, and Arrow's arrays are
    never written to.
    """
    if isinstance(first.dtype, pd.StringDtype) and first.notna().all():
        block = pa.repeat(pa.scalar(first.iat[0], pa.large_string()), min(length, _BLOCK_ROWS))
        blocks = [block[: length - start] for start in range(0, length, _BLOCK_ROWS)]
        return pd.Series(pa.chunked_array(blocks).to_pandas(types_mapper=lambda _: first.dtype))
    if first.dtype == "Int64":  # so it is all gaps
        gaps = pd.arrays.IntegerArray(np.zeros(length, np.int64), np.ones(length, bool))
        return pd.Series(gaps, copy=False)
    if first.dtype in ("int64", "float64") and not any(first.to_numpy().tobytes()):
        return pd.Series(np.zeros(length, first.dtype), copy=False)
    return pd.Series(first.array.repeat(length), dtype=first.dtype, copy=False)
