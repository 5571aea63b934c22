"""A column that repeats itself is held encoded: text as a dictionary, and numbers as runs."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

DICTIONARY = pa.dictionary(pa.int32(), pa.string())

#: This chooses the rows in which each of these columns has one of its values.
RowChoice = Mapping[str, pa.Array]


def encoded(column: pa.Array) -> pa.Array:
    if column.type == DICTIONARY:
        return column
    is_text = column.type == pa.string()
    return pc.dictionary_encode(column) if is_text else pc.run_end_encode(column)


def without_runs(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.run_end_decode(column) if pa.types.is_run_end_encoded(column.type) else column


def is_among(column: pa.Array, values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return pc.is_in(column.dictionary, values).take(column.indices)
    return pc.is_in(column, values)


def filtered(rows: pa.Table, chosen: pa.ChunkedArray) -> pa.Table:
    """Return the chosen rows, encoded as they were. Arrow cannot filter runs."""
    columns = [
        pc.run_end_encode(pc.run_end_decode(column).filter(chosen))
        if pa.types.is_run_end_encoded(column.type)
        else column.filter(chosen)
        for column in rows.columns
    ]
    return pa.table(columns, schema=rows.schema)
