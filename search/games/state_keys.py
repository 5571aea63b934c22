"""Any Python state is hashed here by its content, alike in every process, compiled or not."""

import enum
from collections.abc import Mapping
from typing import Any

import numpy as np
from numba import extending, types

from search.hashing import combined, derive_seed, scramble


def state_key(state: Any) -> int:
    if isinstance(state, int | np.integer | np.bool_) and -(2**63) <= int(state) < 2**63:
        return scramble(int(state))
    if isinstance(state, tuple | list):
        key = len(state)
        for item in state:
            key = combined(key, state_key(item))
        return key
    if isinstance(state, np.ndarray):
        return state_key(state.tolist())
    if isinstance(state, Mapping):
        return state_key(frozenset((state_key(k), state_key(v)) for k, v in state.items()))
    if isinstance(state, set | frozenset):
        return state_key(sorted(map(state_key, state)))
    if state is None or isinstance(state, int | float | str | bytes | np.generic | enum.Enum):
        return combined(derive_seed(state), derive_seed(state, "more bits"))
    if hasattr(state, "__dict__") or hasattr(state, "__slots__"):
        return state_key(state.__getstate__())
    if np.iterable(state):
        return state_key(list(state))
    return state_key(repr(state))


def is_plain(state_type: Any) -> bool:
    """Say whether compiled code can hold this state, which needs integers and tuples of them."""
    if isinstance(state_type, types.BaseTuple):
        return all(map(is_plain, state_type))
    return state_type in (types.int64, types.boolean)


def _compiled_key(state: Any) -> Any:
    if not isinstance(state, types.BaseTuple):
        return lambda state: scramble(int(state))
    return lambda state: _chained(len(state), state)


def _chained(key: int, items: Any) -> int:
    raise NotImplementedError("for compiled code only")


def _compiled_chain(key: Any, items: Any) -> Any:
    if len(items) == 0:
        return lambda key, items: key
    if isinstance(items, types.UniTuple | types.NamedUniTuple):

        def loop(key: int, items: Any) -> int:
            for item in items:
                key = combined(key, state_key(item))
            return key

        return loop
    return lambda key, items: _chained(combined(key, state_key(items[0])), items[1:])


extending.overload(state_key, strict=False)(_compiled_key)
extending.overload(_chained, strict=False)(_compiled_chain)
