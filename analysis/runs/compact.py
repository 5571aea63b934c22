"""In a compact frame, a column that has one value throughout stores it once.

Most of a run's columns do. pandas fills them all in when it selects rows, so select them here.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.stats.arrays import Ints

#: So few are quicker to copy whole than a column at a time.
FEW_ROWS = 10_000


def only(rows: pd.DataFrame, chosen: pd.Series) -> pd.DataFrame:
    """Return `rows[chosen]`, which must then not be changed."""
    is_chosen = chosen.to_numpy(bool, na_value=False)
    return rows if is_chosen.all() else taken(rows, np.flatnonzero(is_chosen))


def taken(rows: pd.DataFrame, places: Ints) -> pd.DataFrame:
    """Return `rows.iloc[places]`, which must then not be changed."""
    if len(places) < FEW_ROWS:
        return rows.take(places)

    def values(column: pd.Series) -> pd.Series:
        if not is_stored_once(column):
            column = pd.Series(column.array.take(places), dtype=column.dtype, copy=False)
            if not has_one_value(column):
                return column
        return stored_once(column.iloc[:1], len(places))

    frame = pd.DataFrame({name: values(column) for name, column in rows.items()}, copy=False)
    frame.index, frame.attrs = rows.index[places], rows.attrs
    return frame


def stored_once(first: pd.Series, length: int) -> pd.Series:
    """Return a column of this one value, in no more memory."""
    if isinstance(first.dtype, pd.CategoricalDtype):
        codes = np.broadcast_to(first.cat.codes.iat[0], length)
        categories = pd.Categorical.from_codes(codes, dtype=first.dtype, validate=False)
        return pd.Series(categories, copy=False)
    if first.dtype == "Int64":  # so it is all gaps
        gaps = pd.arrays.IntegerArray(np.broadcast_to(0, length), np.broadcast_to(True, length))
        return pd.Series(gaps, copy=False)
    values = np.broadcast_to(first.to_numpy(copy=True), length)
    return pd.Series(values, dtype=values.dtype, copy=False)


def is_stored_once(column: pd.Series) -> bool:
    """Say whether a column is one value that is stored once, as `stored_once` makes it."""
    if isinstance(column.dtype, pd.Int64Dtype):
        return bool(column.array.isna().all())
    return (values := plain_values(column)) is not None and values.strides == (0,)


def varies(column: pd.Series) -> bool:
    """Say whether a column has several values. A gap is a value too."""
    return not has_one_value(column) and column.nunique(dropna=False) > 1


def has_one_value(column: pd.Series) -> bool:
    """Say so if that is quick to see. A column of text or of nullable numbers may have, unseen."""
    if not len(column):
        return True
    if (values := plain_values(column)) is None:
        return is_stored_once(column)
    if values.strides == (0,):
        return True
    if values.dtype == object:
        return all(value is values[0] for value in values)
    return bool((values == values[0]).all() if values[0] == values[0] else pd.isna(values).all())


def plain_values(column: pd.Series) -> NDArray[np.generic] | None:
    """Return the NumPy array behind a column, if it has just one."""
    if isinstance(values := column.values, pd.Categorical):
        return values.codes
    return values if isinstance(values, np.ndarray) else None
