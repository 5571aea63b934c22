"""Numba's types, as far as the rest of `search` needs to name them or ask about them."""

import functools
from collections.abc import Iterable

import numba
from numba import types
from numba.core import datamodel, errors

from search.jit.bitboards import Bitboard
from search.jit.border import CompiledType as CompiledType
from search.jit.lookup_tables import LookupTable
from search.jit.structs import Struct

INTEGER, FLOAT, NOTHING = types.int64, types.float64, types.none
INTEGER_OR_NONE = types.Optional(INTEGER)

_types_by_shape: dict[object, tuple[CompiledType, ...]] = {}


def argument_types(arguments: tuple[object, ...]) -> tuple[CompiledType, ...]:
    """Return Numba's types, from a cache. Numba's own way takes longer than a small search does."""
    if (shape := _shape(arguments)) not in _types_by_shape:
        _types_by_shape[shape] = tuple(map(numba.typeof, arguments))
    return _types_by_shape[shape]


def _shape(item: object) -> object:
    """Return a key that is equal for values that Numba gives one type."""
    if isinstance(item, LookupTable):
        return LookupTable, _shape(item[0])
    if isinstance(item, tuple):
        return type(item), *map(_shape, item)
    if isinstance(item, Bitboard):
        return item.width
    is_typed_by_class = isinstance(item, float | Struct) or (
        isinstance(item, int) and abs(item) < 2**63
    )
    return type(item) if is_typed_by_class else numba.typeof(item)


def type_of(value: object) -> CompiledType:
    """Raise ValueError if compiled code cannot hold the value."""
    return numba.typeof(value)


def class_of(kind: CompiledType) -> type:
    """Return the class of a NamedTuple. Any other value is only an `object`."""
    return getattr(kind, "instance_class", object) if is_tuple(kind) else object


def is_same_type(one: CompiledType, other: CompiledType) -> bool:
    """Compare two types, taking a constant's for that of any value like it."""
    return bool(types.unliteral(one) == types.unliteral(other))


def is_tuple(kind: CompiledType) -> bool:
    """Say whether this is the type of a tuple, named or not."""
    return isinstance(kind, types.BaseTuple)


def tuple_of(kinds: list[CompiledType]) -> CompiledType:
    """Return the type of a tuple whose items have these types."""
    return types.Tuple(kinds)


def is_uniform_tuple(kind: CompiledType) -> bool:
    """Say whether this is the type of a tuple whose items all have one type."""
    return isinstance(kind, types.UniTuple | types.NamedUniTuple)


def is_integer_sequence(kind: CompiledType) -> bool:
    return getattr(kind, "dtype", None) == INTEGER and not isinstance(kind, types.Set)


def holds_only_integers(kind: CompiledType) -> bool:
    if is_tuple(kind):
        return all(map(holds_only_integers, kind))
    return kind in (INTEGER, types.boolean)


@functools.cache
def is_allocated(kind: CompiledType) -> bool:
    """Say whether a value has memory of its own, as text and arrays do."""
    return bool(datamodel.default_manager[kind].contains_nrt_meminfo())


def refusal(reason: str) -> Exception:
    """Return the error to raise, while types choose a function's body, if none fits them."""
    error: Exception = errors.TypingError(reason)
    return error


def tuple_classes(kinds: Iterable[CompiledType]) -> list[type]:
    """List the NamedTuple classes within these types, which print without their modules."""
    inner = [kind for kind in kinds if is_tuple(kind)]
    classes = [kind.instance_class for kind in inner if hasattr(kind, "instance_class")]
    return classes + [cls for kind in inner for cls in tuple_classes(kind)]
