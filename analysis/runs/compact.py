"""In a compact frame, a column that has one value throughout stores it once.

Most of a run's columns do. pandas fills them all in when it selects rows, so select them here.
"""

from typing import Any

import numpy as np
import pandas as pd

#: So few are quicker to copy whole than a column at a time.
FEW_ROWS = 10_000


def only(rows: pd.DataFrame, chosen: pd.Series) -> pd.DataFrame:
    """Return `rows[chosen]`, which must then not be changed."""
    is_chosen = chosen.to_numpy(bool, na_value=False)
    return rows if is_chosen.all() else taken(rows, np.flatnonzero(is_chosen))


def taken(rows: pd.DataFrame, places: Any) -> pd.DataFrame:
    """Return `rows.iloc[places]`, which must then not be changed."""
    if len(places) < FEW_ROWS:
        return rows.iloc[places]

    def values(column: pd.Series) -> Any:
        if not is_stored_once(column):
            column = pd.Series(column.array.take(places), dtype=column.dtype, copy=False)
            if not _has_one_value(column):
                return column
        return stored_once(column.iloc[:1], len(places))

    frame = pd.DataFrame({name: values(column) for name, column in rows.items()}, copy=False)
    frame.index, frame.attrs = rows.index[places], rows.attrs
    return frame


def stored_once(first: pd.Series, length: int) -> pd.Series:
    """Return a column of this one value, in no more memory."""
    if isinstance(first.dtype, pd.CategoricalDtype):
        codes = np.broadcast_to(first.array.codes.copy(), length)
        values = pd.Categorical.from_codes(codes, dtype=first.dtype, validate=False)
    elif first.dtype == "Int64":  # so it is all gaps
        values = pd.arrays.IntegerArray(np.broadcast_to(0, length), np.broadcast_to(True, length))
    else:
        values = np.broadcast_to(first.to_numpy(copy=True), length)
    return pd.Series(values, dtype=values.dtype, copy=False)


def is_stored_once(column: pd.Series) -> bool:
    if column.dtype == "Int64":
        return bool(column.isna().all())
    return (values := _plain_values(column)) is not None and values.strides == (0,)


def varies(column: pd.Series) -> bool:
    return not is_stored_once(column) and column.nunique(dropna=False) > 1


def _has_one_value(column: pd.Series) -> bool:
    if (values := _plain_values(column)) is None or values.dtype == object:
        return is_stored_once(column)
    return bool((values == values[0]).all() or column.isna().all())


def _plain_values(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else None
