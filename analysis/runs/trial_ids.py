"""A trial's id is 16 hexadecimal digits. Where there are millions, each is held as a number."""

import binascii
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_DIGITS = 16


def id_numbers(ids: pa.ChunkedArray | Iterable[str]) -> NDArray[np.int64]:
    """Raise ValueError if any is no id."""
    if not isinstance(ids, pa.ChunkedArray):
        return _numbers("".join(ids))
    return np.concatenate([np.empty(0, np.int64), *map(_in_arrow, ids.chunks)])


def _in_arrow(ids: pa.Array) -> NDArray[np.int64]:
    if not len(ids):
        return np.empty(0, np.int64)
    if pa.types.is_dictionary(ids.type):
        return np.asarray(_in_arrow(ids.dictionary)[ids.indices.to_numpy()])
    if pa.types.is_integer(ids.type):  # as in a compact frame
        return np.asarray(ids)
    fixed = ids.cast(pa.binary(_DIGITS))
    return _numbers(fixed.buffers()[1][fixed.offset * _DIGITS :][: len(fixed) * _DIGITS])


def _numbers(digits: str | pa.Buffer) -> NDArray[np.int64]:
    return np.frombuffer(binascii.unhexlify(digits), ">i8").astype(np.int64)


def id_text(number: int) -> str:
    return f"{int(number) % 2**64:016x}"
