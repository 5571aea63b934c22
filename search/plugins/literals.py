"""Write plain data as Python source."""

import math
from pathlib import Path

import numpy as np


def literal(value: object) -> str | None:
    """Return an expression for the value, or None if it is not plain data."""
    try:
        return _written(value)
    except (TypeError, RecursionError):
        return None


def _written(value: object) -> str:
    if type(value) is float and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or type(value) in (bool, int, float, str, bytes, range):
        return repr(value)
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return f'numpy.array({_written(value.tolist())}, "{value.dtype}").reshape({value.shape})'
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return f'numpy.dtype("{value.dtype}").type({_written(value.item())})'
    if isinstance(value, Path):
        return f"pathlib.Path({str(value)!r})"
    if type(value) is dict:
        pairs = (f"{_written(key)}: {_written(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if type(value) is list:
        return f"[{', '.join(map(_written, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(_written, value))}{',' if len(value) == 1 else ''})"
    if type(value) is set or type(value) is frozenset:
        return f"{type(value).__name__}([{', '.join(sorted(map(_written, value)))}])"
    raise TypeError
