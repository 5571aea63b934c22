"""Let compiled code use ctypes structs, so that it and Python share memory by the same names.

A struct is passed as one pointer. Its fields may be numbers, structs, arrays and pointers.
"""

import ctypes
import mmap
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import carray, extending, from_dtype, types
from numba.core import cgutils, imputils
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)

from search.jit.functions import (
    compilable,
    compilable_with_arrays,
    compiled_as,
    intrinsic,
    registered,
)

_LANES = 8


class Struct(ctypes.Structure):
    __hash__ = object.__hash__

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        self.address = ctypes.addressof(self)


def untouched(item: Any, count: int) -> Any:
    """Return an array of zeros that takes memory only where it is written to."""
    pages = mmap.mmap(-1, count * ctypes.sizeof(item), flags=mmap.MAP_PRIVATE)
    return (item * count).from_buffer(pages)


class MemoryType(types.Type):  # type: ignore[misc]
    """The address of a struct, or of the first item of an array."""

    def __init__(self, layout: Any) -> None:
        self.layout = layout
        super().__init__(f"memory_{layout.__name__}")

    @property
    def key(self) -> Any:
        """Numba would take two structs of one name for the same type."""
        return self.layout

    def field(self, name: str) -> Any:
        return dict(getattr(self.layout, "_fields_", ())).get(name)


@registered(extending.register_model(MemoryType))
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, memory: MemoryType) -> None:
        super().__init__(manager, memory, cgutils.voidptr_t)


@registered(extending.typeof_impl.register(Struct))
def _typeof(struct: Struct, context: Any) -> MemoryType:
    return MemoryType(type(struct))


@registered(extending.unbox(MemoryType))
def unbox_address(kind: Any, instance: Any, c: Any) -> Any:
    """Return the pointer that a Python object keeps in its `address` attribute."""
    address = c.pyapi.object_getattr_string(instance, "address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), c.context.get_value_type(kind))
    c.pyapi.decref(address)
    return extending.NativeValue(pointer, is_error=c.pyapi.c_api_error())


def checks_bounds(context: Any) -> bool:
    """Say whether to check bounds: on request, and in plug-ins, which alone count references."""
    return bool(context.enable_boundscheck or context.enable_nrt)


def check_bounds(context: Any, builder: Any, index: Any, length: Any) -> None:
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
        context.call_conv.return_user_exc(builder, IndexError, ("index out of range",))


def _stored_type(layout: Any) -> Any:
    is_number = issubclass(layout, ctypes._SimpleCData)
    return from_dtype(np.dtype(layout)) if is_number else MemoryType(layout)


def _type_of(layout: Any) -> Any:
    """Return a field's type.

    As in Python there is one kind of int, however narrowly it is stored.
    """
    stored = _stored_type(layout)
    return types.int64 if isinstance(stored, types.Integer) else stored


def _read(context: Any, builder: Any, address: Any, layout: Any) -> Any:
    if issubclass(layout, ctypes.Structure | ctypes.Array):
        return address
    pointer = builder.bitcast(address, context.get_data_type(_stored_type(layout)).as_pointer())
    value = context.unpack_value(builder, _stored_type(layout), pointer)
    return context.cast(builder, value, _stored_type(layout), _type_of(layout))


def _write(context: Any, builder: Any, address: Any, layout: Any, value: Any, kind: Any) -> None:
    pointer = builder.bitcast(address, context.get_data_type(_stored_type(layout)).as_pointer())
    value = context.cast(builder, value, kind, _stored_type(layout))
    context.pack_value(builder, _stored_type(layout), value, pointer)


def _field_address(builder: Any, struct: MemoryType, address: Any, name: str) -> Any:
    offset = cgutils.intp_t(getattr(struct.layout, name).offset)
    return builder.gep(address, [offset], inbounds=True)


def _item_address(context: Any, builder: Any, array: MemoryType, address: Any, index: Any) -> Any:
    if context.enable_boundscheck and hasattr(array.layout, "_length_"):
        check_bounds(context, builder, index, index.type(array.layout._length_))
    offset = builder.mul(index, index.type(ctypes.sizeof(array.layout._type_)))
    return builder.gep(address, [offset], inbounds=True)


@registered(infer_getattr)
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = MemoryType

    def generic_resolve(self, struct: MemoryType, name: str) -> Any:
        return _type_of(layout) if (layout := struct.field(name)) else None


@registered(extending.lower_getattr_generic(MemoryType))
def _get_field(context: Any, builder: Any, struct: MemoryType, address: Any, name: str) -> Any:
    return _read(
        context, builder, _field_address(builder, struct, address, name), struct.field(name)
    )


@registered(imputils.lower_setattr_generic(MemoryType))
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, kind = signature.args
    address = _field_address(builder, struct, args[0], name)
    _write(context, builder, address, struct.field(name), args[1], kind)


@registered(infer_global(operator.getitem))
@registered(infer_global(operator.setitem))
class _Items(AbstractTemplate):  # type: ignore[misc]
    def generic(self, operands: Any, keywords: Any) -> Any:
        array, index, *new_value = operands
        if not (isinstance(array, MemoryType) and isinstance(index, types.Integer)):
            return None
        result = types.none if new_value else _type_of(array.layout._type_)
        return result(array, types.int64, *new_value)


@registered(extending.lower_builtin(operator.getitem, MemoryType, types.Integer))
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    address = _item_address(context, builder, array, *args)
    return _read(context, builder, address, array.layout._type_)


@registered(extending.lower_builtin(operator.setitem, MemoryType, types.Integer, types.Any))
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array, _, kind = signature.args
    address = _item_address(context, builder, array, *args[:2])
    _write(context, builder, address, array.layout._type_, args[2], kind)
    return context.get_dummy_value()


@intrinsic
def _prefetch(_: Any, memory: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        options = [cgutils.int32_t(option) for option in (1, 3, 1)]  # to write, soon, as data
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in (*args, *options)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [*args, *options])
        return context.get_dummy_value()

    return types.none(memory), generate


@compiled_as(lambda struct: _prefetch(struct))
def prefetch(struct: ctypes.Structure) -> None:
    """Start fetching a struct from main memory, which takes as long as several nodes do."""


@intrinsic
def _fill(_: Any, memory: Any, byte: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.memset(builder, args[0], args[2], builder.trunc(args[1], cgutils.int8_t))
        return context.get_dummy_value()

    return types.none(memory, types.int64, types.int64), generate


@compiled_as(lambda memory, byte, size: _fill(memory, byte, size))
def fill(memory: Any, byte: int, size: int) -> None:
    """Set the first `size` bytes of a struct or an array to `byte`."""
    ctypes.memset(getattr(memory, "address", memory), byte, size)


@compiled_as(lambda target, source, count: _copy_in_turn(target, source, count))
def copy_items(target: Any, source: Any, count: int) -> None:
    """Copy the first `count` numbers of one array to another."""
    target[:count] = source[:count]


@compilable
def _copy_in_turn(target: Any, source: Any, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


@intrinsic
def copy_bytes(_: Any, target: Any, source: Any, offset: Any, size: Any) -> Any:
    """In compiled code, copy `size` bytes that start at `offset` in the source."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, args[0], builder.gep(args[1], [args[2]]), args[3], 1)
        return context.get_dummy_value()

    return types.none(target, source, types.int64, types.int64), generate


@intrinsic
def _highest_below(_: Any, numbers: Any, count: Any, limit: Any) -> Any:
    """Look at eight numbers at once, so that a short array costs no branch to mispredict."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, count, limit = args
        word = count.type
        vector = ir.VectorType(word, _LANES)
        zeros = vector([0] * _LANES)

        def in_every_lane(number: Any) -> Any:
            first = builder.insert_element(zeros, number, word(0))
            return builder.shuffle_vector(
                first, zeros, ir.VectorType(cgutils.int32_t, _LANES)(None)
            )

        largest_lane = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(word, [vector]), f"llvm.vector.reduce.smax.v{_LANES}i64"
        )
        highest = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range_slice(builder, word(0), count, word(_LANES)) as (start, _):
            first = builder.gep(builder.bitcast(address, word.as_pointer()), [start])
            items = builder.load(builder.bitcast(first, vector.as_pointer()), align=8)
            left = in_every_lane(builder.sub(count, start))
            is_wanted = builder.and_(
                builder.icmp_signed("<", vector(list(range(_LANES))), left),
                builder.icmp_signed("<", items, in_every_lane(limit)),
            )
            items, so_far = builder.select(is_wanted, items, zeros), builder.load(highest)
            is_higher = builder.icmp_signed(">", items, so_far)
            builder.store(builder.select(is_higher, items, so_far), highest)
        return builder.call(largest_lane, [builder.load(highest)])

    return types.int64(numbers, types.int64, types.int64), generate


@compiled_as(lambda numbers, count, limit: _highest_below(numbers, count, limit))
def highest_below(numbers: Any, count: int, limit: int) -> int:
    """Return the highest of the first `count` numbers that is below `limit`, as one must be.

    They are 64-bit and not negative, and their array's length is a multiple of eight.
    """
    return int(max(filter(limit.__gt__, numbers[:count])))


def _count_in_a_loop(numbers: Any, count: int, limit: int) -> int:
    above = 0
    for index in range(count):
        above += numbers[index] > limit
    return above


@compiled_as(_count_in_a_loop, {"forceinline": True, "boundscheck": False})
def count_above(numbers: Any, count: int, limit: int) -> int:
    return sum(map(limit.__lt__, numbers[:count]))


@intrinsic
def _as_pointer(_: Any, array: Any) -> Any:
    return types.voidptr(array), lambda context, builder, signature, args: args[0]


@compiled_as(lambda numbers, count: carray(_as_pointer(numbers), count, np.int64))
def as_array(numbers: Any, count: int) -> Any:
    """View the first `count` numbers of a struct's array, which are 64-bit, as a NumPy array."""
    return np.ctypeslib.as_array(numbers)[:count]


@intrinsic
def _from_address(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], cgutils.voidptr_t)

    return types.voidptr(types.int64), generate


def array_reader(like: np.ndarray) -> Callable[[int], Any]:
    """Return what gives compiled code the array at an address, of this one's shape and type."""
    shape, dtype = like.shape, like.dtype.type
    return compilable_with_arrays(lambda address: carray(_from_address(address), shape, dtype))
