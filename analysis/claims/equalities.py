"""Compare each row's measure with the value that a formula gives for it."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import pandas as pd

from analysis.runs.factors import group_numbers, plain_rows

#: A number that is not whole may differ by this share, which rounding explains.
_ROUNDING = 1e-9


def with_prediction(
    rows: pd.DataFrame,
    measure: str,
    columns: Sequence[str],
    predict: Callable[[Mapping[str, Any]], Fraction | int | None],
) -> pd.DataFrame:
    """Add `predicted` and `is_equal`. `predict` is given these columns, and may have no value."""
    same = list(dict.fromkeys([*columns, measure]))
    kinds = group_numbers(rows, same)
    firsts = kinds.drop_duplicates()
    predicted, is_equal = {}, {}
    for kind, row in zip(firsts, plain_rows(rows.loc[firsts.index, same]), strict=True):
        value = predict(row)
        predicted[kind] = math.nan if value is None else float(min(value, Fraction(1e308)))
        is_equal[kind] = value is not None and _is_equal(row[measure], value)
    return rows.assign(
        predicted=kinds.map(predicted).astype(float), is_equal=kinds.map(is_equal).astype(bool)
    )


def _is_equal(measured: float, predicted: Fraction | int) -> bool:
    if isinstance(measured, int) and predicted.denominator == 1:
        return measured == predicted
    return math.isclose(measured, predicted, rel_tol=_ROUNDING)
