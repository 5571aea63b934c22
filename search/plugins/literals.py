"""Write plain data as Python source."""

import math
from pathlib import Path
from typing import Any

import numpy as np


def literal(value: Any) -> str | None:
    """Return an expression for the value, or None if it is not plain data."""
    try:
        return _written(value)
    except (TypeError, RecursionError):
        return None


def _written(value: Any) -> str:
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or kind in (bool, int, float, str, bytes, range):
        return repr(value)
    if kind is np.ndarray and value.dtype.kind in "biuf":
        return f'numpy.array({_written(value.tolist())}, "{value.dtype}").reshape({value.shape})'
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return f'numpy.dtype("{value.dtype}").type({_written(value.item())})'
    if isinstance(value, Path):
        return f"pathlib.Path({str(value)!r})"
    if kind is dict:
        pairs = (f"{_written(key)}: {_written(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if kind is list:
        return f"[{', '.join(map(_written, value))}]"
    if kind is tuple:
        return f"({', '.join(map(_written, value))}{',' if len(value) == 1 else ''})"
    if kind in (set, frozenset):
        return f"{kind.__name__}([{', '.join(sorted(map(_written, value)))}])"
    raise TypeError
