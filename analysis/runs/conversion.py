"""Arrow tables become DataFrames here, a column at a time so as to need little memory."""

from collections.abc import Container, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def compacted(rows: pa.Table, names: Container[str]) -> pa.Table:
    """Encode these repetitive columns: text as a dictionary, and numbers as runs."""
    for index, field in enumerate(rows.schema):
        is_encoded = pa.types.is_dictionary(field.type) or pa.types.is_run_end_encoded(field.type)
        if field.name in names and not is_encoded:
            encode = pc.dictionary_encode if field.type == pa.string() else pc.run_end_encode
            rows = rows.set_column(index, field.name, encode(rows.column(index).combine_chunks()))
    return rows


def decoded(rows: pa.Table) -> pa.Table:
    return pa.table([_without_runs(column) for column in rows.columns], rows.column_names)


def _without_runs(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.run_end_decode(column) if pa.types.is_run_end_encoded(column.type) else column


def to_frame(parts: list[pa.Table], ascending: Mapping[str, bool], compact: bool) -> pd.DataFrame:
    """Join the parts and sort their rows. The list is emptied, to free each column once used."""
    rows = pa.concat_tables(parts)
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    parts.clear()
    del rows
    series, varying = {}, []
    for name in list(columns):
        column = columns.pop(name)
        series[name] = _series(_without_runs(column), compact)
        if pa.types.is_run_end_encoded(column.type) and series[name].nunique(dropna=False) == 1:
            series[name] = _constant(series[name])
        else:
            varying.append(name)
        pa.default_memory_pool().release_unused()  # or Arrow keeps what pandas then needs again
    keys = [key for key in ascending if key in varying and series[key].nunique(dropna=False) > 1]
    if keys:
        ranked = pd.DataFrame({name: series[name] for name in keys}, copy=False)
        order = ranked.sort_values(
            keys, ascending=[ascending[key] for key in keys], kind="stable"
        ).index
        del ranked
        for name in varying:
            series[name] = series[name].take(order).reset_index(drop=True)
            pa.default_memory_pool().release_unused()
    return pd.DataFrame(series, copy=False)


def _series(column: pa.ChunkedArray, compact: bool) -> pd.Series:
    """Convert a column.

    Integers and booleans with gaps take pandas's nullable types, not floats.
    """
    if compact and pa.types.is_list(column.type):
        return column.to_pandas(types_mapper=pd.ArrowDtype)
    series = column.to_pandas(types_mapper=_NULLABLE.get if column.null_count else None)
    if pa.types.is_dictionary(column.type):  # in the order of text, not of arrival
        return series.cat.reorder_categories(sorted(series.cat.categories))
    return series


def _constant(series: pd.Series) -> pd.Series:
    """Return the same column, with its one value stored once."""
    if series.dtype == "Int64":  # so it is all gaps
        gaps = np.broadcast_to(True, len(series))
        return pd.Series(pd.arrays.IntegerArray(np.broadcast_to(0, len(series)), gaps), copy=False)
    return pd.Series(np.broadcast_to(series.iloc[:1].to_numpy(copy=True), len(series)), copy=False)
