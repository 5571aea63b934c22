"""Hash any Python state by its content, alike in every process, compiled or not."""

import enum
from array import array
from collections import OrderedDict, deque
from collections.abc import Iterator, Mapping
from types import FunctionType

import numpy as np

from search.hashing import combined, derive_seed, scramble
from search.jit.border import Body, CompiledType
from search.jit.functions import compiled_by_types
from search.jit.signatures import is_tuple, is_uniform_tuple


def state_key(state: object) -> int:
    """Return a hash of all that the state holds."""
    key = _key_of_content(state)
    has_attributes = hasattr(state, "__dict__") or hasattr(state, "__slots__")
    if key is not None and (
        isinstance(state, enum.Enum | type | FunctionType) or not has_attributes
    ):
        return key
    # A subclass of list or int may have attributes too. `object`'s method sees all of them,
    # whatever a class leaves out when it is pickled.
    attributes = object.__getstate__(state)
    if key is not None:
        return combined(key, state_key(attributes)) if attributes else key
    return combined(derive_seed(type(state).__qualname__), state_key(attributes))


def _key_of_content(state: object) -> int | None:
    """Hash a value or a container's items. An object that has only attributes gives None."""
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
        items = [(state_key(name), state_key(value)) for name, value in state.items()]
        return state_key(items if isinstance(state, OrderedDict) else frozenset(items))
    if isinstance(state, set | frozenset):
        return state_key(sorted(map(state_key, state)))
    if state is None or isinstance(state, int | float | str | bytes | np.generic | enum.Enum):
        return combined(derive_seed(state), derive_seed(state, "more bits"))
    if isinstance(state, deque | bytearray | array | range):
        return state_key(list(state))
    if isinstance(state, type | FunctionType):
        cells = [cell.cell_contents for cell in getattr(state, "__closure__", None) or ()]
        return state_key((state.__qualname__, cells))
    if hasattr(state, "__dict__") or hasattr(state, "__slots__"):
        return None
    if isinstance(state, Iterator) or " at 0x" in repr(state):
        raise TypeError(f"a state cannot hold a {type(state).__name__}, whose content is hidden")
    return state_key(list(state) if np.iterable(state) else repr(state))


def _compiled_key(state: CompiledType) -> Body:
    if not is_tuple(state):
        return lambda state: scramble(int(state))
    return lambda state: _chained(len(state), state)


def _chained(key: int, items: tuple[object, ...]) -> int:
    raise NotImplementedError("for compiled code only")


def _compiled_chain(key: CompiledType, items: CompiledType) -> Body:
    if len(items) == 0:
        return lambda key, items: key
    if is_uniform_tuple(items):

        def loop(key: int, items: tuple[object, ...]) -> int:
            for item in items:
                key = combined(key, state_key(item))
            return key

        return loop
    return lambda key, items: _chained(combined(key, state_key(items[0])), items[1:])


compiled_by_types(_compiled_key, {})(state_key)
compiled_by_types(_compiled_chain, {})(_chained)
