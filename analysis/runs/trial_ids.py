"""A trial's id is 16 hexadecimal digits. Where there are millions, each is held as a number."""

import binascii
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_DIGITS = 16


def id_numbers(ids: pa.ChunkedArray | Iterable[str]) -> NDArray[np.uint64]:
    """Raise ValueError if any is no id."""
    if isinstance(ids, pa.ChunkedArray):
        fixed = ids.cast(pa.string()).cast(pa.binary(_DIGITS)).combine_chunks()
        digits = fixed.buffers()[1][fixed.offset * _DIGITS :][: len(fixed) * _DIGITS] or b""
    else:
        digits = "".join(ids)
    return np.frombuffer(binascii.unhexlify(digits), ">u8").astype(np.uint64)


def id_text(number: int) -> str:
    return f"{number:016x}"
