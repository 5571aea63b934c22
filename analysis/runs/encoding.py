"""A column that repeats itself is held encoded: text as a dictionary, and numbers as runs."""

import functools
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from analysis.stats.arrays import Ints

DICTIONARY = pa.dictionary(pa.int32(), pa.string())
#: A file is decoded this many rows at a time, so that its size does not decide the memory used.
BATCH_ROWS = 32_768

#: This chooses the rows in which each of these columns has one of its values.
RowChoice = Mapping[str, pa.Array]


def encoded(column: pa.Array) -> pa.Array:
    if column.type not in (DICTIONARY, pa.string()):
        return pc.run_end_encode(column)
    column = column if column.type == DICTIONARY else pc.dictionary_encode(column)
    # Most text is one word throughout, or absent. All such columns then share their indexes.
    is_absent = column.null_count == len(column)
    is_one_word = len(column.dictionary) == 1 and not column.null_count
    if len(column) > BATCH_ROWS or not (is_absent or is_one_word):
        return column
    indexes = _shared_indexes(None if is_absent else 0)[: len(column)]
    return pa.DictionaryArray.from_arrays(indexes, column.dictionary[:1], safe=False)


@functools.cache
def _shared_indexes(index: int | None) -> pa.Array:
    return pa.repeat(pa.scalar(index, pa.int32()), BATCH_ROWS)


def without_runs(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Decode a column if it is held as runs."""
    return pc.run_end_decode(column) if pa.types.is_run_end_encoded(column.type) else column


def is_among(column: pa.Array, values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return pc.is_in(column.dictionary, values).take(column.indices)
    return pc.is_in(column, values)


def rows_at(rows: pa.Table, places: Ints) -> pa.Table:
    """Return the rows at these places, encoded as they were. Arrow cannot take from runs."""

    def of(column: pa.ChunkedArray) -> pa.ChunkedArray:
        kept = without_runs(column).take(places)
        is_encoded = pa.types.is_run_end_encoded(column.type) or column.type == DICTIONARY
        return pa.chunked_array(map(encoded, kept.chunks), column.type) if is_encoded else kept

    return pa.table(list(map(of, rows.columns)), schema=rows.schema)
