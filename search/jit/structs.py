"""Let compiled code use ctypes structs, so that it and Python share memory by the same names.

A struct is passed as one pointer. Its fields may be numbers, structs, arrays and pointers.
"""

import ctypes
import mmap
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import carray, extending, from_dtype, types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AttributeTemplate, infer_getattr

from search.jit.border import Args, Builder, CompiledType, Context, Llvm, Models, Signature, Unboxer
from search.jit.functions import (
    compilable_with_arrays,
    compiled_as,
    instructions,
    lowering,
    registered,
)

#: The ctypes class of a number, a struct, an array or a pointer.
Layout: TypeAlias = Any
#: An array of integers that is a field of a struct.
Numbers: TypeAlias = ctypes.Array[ctypes.c_int64]

_LANES = 8


class Struct(ctypes.Structure):
    """A struct that Python can pass to compiled code."""

    __hash__ = object.__hash__

    def __init__(self, **fields: object) -> None:
        super().__init__(**fields)
        self.address = ctypes.addressof(self)


def untouched(item: Layout, count: int) -> ctypes.Array[Layout]:
    """Return an array of zeros that takes memory only where it is written to."""
    pages = mmap.mmap(-1, count * ctypes.sizeof(item), flags=mmap.MAP_PRIVATE)
    array: ctypes.Array[Layout] = (item * count).from_buffer(pages)
    return array


class MemoryType(types.Type):  # type: ignore[misc]
    """The address of a struct, or of the first item of an array."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"memory_{layout.__name__}")

    @property
    def key(self) -> Layout:
        """Numba would take two structs of one name for the same type."""
        return self.layout

    def field(self, name: str) -> Layout | None:
        return dict(getattr(self.layout, "_fields_", ())).get(name)


@registered(extending.register_model(MemoryType))
class _AddressModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Models, memory: MemoryType) -> None:
        super().__init__(manager, memory, cgutils.voidptr_t)


@registered(extending.typeof_impl.register(Struct))
def _typeof(struct: Struct, _: object) -> MemoryType:
    return MemoryType(type(struct))


@registered(extending.unbox(MemoryType))
def unbox_address(kind: CompiledType, instance: Llvm, c: Unboxer) -> extending.NativeValue:
    """Return the pointer that a Python object keeps in its `address` attribute."""
    address = c.pyapi.object_getattr_string(instance, "address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), c.context.get_value_type(kind))
    c.pyapi.decref(address)
    return extending.NativeValue(pointer, is_error=c.pyapi.c_api_error())


def checks_bounds(context: Context) -> bool:
    """Say whether to check bounds: on request, and in plug-ins, which alone count references."""
    return bool(context.enable_boundscheck or context.enable_nrt)


def check_bounds(context: Context, builder: Builder, index: Llvm, length: Llvm) -> None:
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
        context.call_conv.return_user_exc(builder, IndexError, ("index out of range",))


def _stored_type(layout: Layout) -> CompiledType:
    is_number = issubclass(layout, ctypes._SimpleCData)
    return from_dtype(np.dtype(layout)) if is_number else MemoryType(layout)


def _type_of(layout: Layout) -> CompiledType:
    """Return a field's type. As in Python there is one kind of int, however it is stored."""
    stored = _stored_type(layout)
    return types.int64 if isinstance(stored, types.Integer) else stored


def _read(context: Context, builder: Builder, address: Llvm, layout: Layout) -> Llvm:
    if issubclass(layout, ctypes.Structure | ctypes.Array):
        return address
    pointer = builder.bitcast(address, context.get_data_type(_stored_type(layout)).as_pointer())
    value = context.unpack_value(builder, _stored_type(layout), pointer)
    return context.cast(builder, value, _stored_type(layout), _type_of(layout))


def _write(
    context: Context,
    builder: Builder,
    address: Llvm,
    layout: Layout,
    value: Llvm,
    kind: CompiledType,
) -> None:
    pointer = builder.bitcast(address, context.get_data_type(_stored_type(layout)).as_pointer())
    value = context.cast(builder, value, kind, _stored_type(layout))
    context.pack_value(builder, _stored_type(layout), value, pointer)


def _field_address(builder: Builder, struct: MemoryType, address: Llvm, name: str) -> Llvm:
    offset = cgutils.intp_t(getattr(struct.layout, name).offset)
    return builder.gep(address, [offset], inbounds=True)


def _item_address(
    context: Context, builder: Builder, array: MemoryType, address: Llvm, index: Llvm
) -> Llvm:
    if context.enable_boundscheck and hasattr(array.layout, "_length_"):
        check_bounds(context, builder, index, index.type(array.layout._length_))
    offset = builder.mul(index, index.type(ctypes.sizeof(array.layout._type_)))
    return builder.gep(address, [offset], inbounds=True)


@registered(infer_getattr)
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = MemoryType

    def generic_resolve(self, struct: MemoryType, name: str) -> CompiledType | None:
        return _type_of(layout) if (layout := struct.field(name)) else None


@registered(extending.lower_getattr_generic(MemoryType))
def _get_field(
    context: Context, builder: Builder, struct: MemoryType, address: Llvm, name: str
) -> Llvm:
    address = _field_address(builder, struct, address, name)
    return _read(context, builder, address, struct.field(name))


@registered(imputils.lower_setattr_generic(MemoryType))
def _set_field(
    context: Context, builder: Builder, signature: Signature, args: Args, name: str
) -> None:
    struct, kind = signature.args
    address = _field_address(builder, struct, args[0], name)
    _write(context, builder, address, struct.field(name), args[1], kind)


def _getting(array: MemoryType, index: CompiledType) -> Signature:
    return _type_of(array.layout._type_)(array, types.int64)


def _setting(array: MemoryType, index: CompiledType, value: CompiledType) -> Signature:
    return types.none(array, types.int64, value)


@lowering(operator.getitem, [MemoryType, types.Integer], _getting)
def _get_item(context: Context, builder: Builder, signature: Signature, args: Args) -> Llvm:
    array = signature.args[0]
    address = _item_address(context, builder, array, *args)
    return _read(context, builder, address, array.layout._type_)


@lowering(operator.setitem, [MemoryType, types.Integer, types.Type], _setting)
def _set_item(context: Context, builder: Builder, signature: Signature, args: Args) -> None:
    array, _, kind = signature.args
    address = _item_address(context, builder, array, *args[:2])
    _write(context, builder, address, array.layout._type_, args[2], kind)


@instructions(lambda items, place: items(items, types.int64))
def items_from(builder: Builder, items: Llvm, place: Llvm) -> Llvm:
    """In compiled code, skip the start of a look-up table or of an array of bytes."""
    return builder.gep(items, [place])


@instructions(lambda memory: types.none(memory))
def _prefetch(builder: Builder, memory: Llvm) -> None:
    args = [memory, *map(cgutils.int32_t, (1, 3, 1))]  # to write, soon, as data
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in args])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), args)


@compiled_as(lambda struct: _prefetch(struct))
def prefetch(struct: ctypes.Structure) -> None:
    """Start fetching a struct from main memory, which takes as long as several nodes do."""


@instructions(lambda memory, byte, size: types.none(memory, types.int64, types.int64))
def _fill(builder: Builder, memory: Llvm, byte: Llvm, size: Llvm) -> None:
    cgutils.memset(builder, memory, size, builder.trunc(byte, cgutils.int8_t))


@compiled_as(lambda memory, byte, size: _fill(memory, byte, size))
def fill(memory: Struct | Numbers | ctypes.Array[ctypes.c_uint8], byte: int, size: int) -> None:
    """Set the first `size` bytes of a struct or an array to `byte`."""
    ctypes.memset(memory.address if isinstance(memory, Struct) else memory, byte, size)


@instructions(lambda target, source, *_: types.none(target, source, types.int64, types.int64))
def copy_bytes(builder: Builder, target: Llvm, source: Llvm, offset: Llvm, size: Llvm) -> None:
    """In compiled code, copy `size` bytes that start at `offset` in the source."""
    cgutils.raw_memcpy(builder, target, builder.gep(source, [offset]), size, 1)


@instructions(lambda numbers, count, limit: types.int64(numbers, types.int64, types.int64))
def _highest_below(builder: Builder, address: Llvm, count: Llvm, limit: Llvm) -> Llvm:
    """Look at eight numbers at once, so that a short array costs no branch to mispredict."""
    word = count.type
    vector = ir.VectorType(word, _LANES)
    zeros = vector([0] * _LANES)

    def in_every_lane(number: Llvm) -> Llvm:
        first = builder.insert_element(zeros, number, word(0))
        return builder.shuffle_vector(first, zeros, ir.VectorType(cgutils.int32_t, _LANES)(None))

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


@compiled_as(lambda numbers, count, limit: _highest_below(numbers, count, limit))
def highest_below(numbers: Numbers, count: int, limit: int) -> int:
    """Return the highest of the first `count` numbers that is below `limit`, as one must be.

    They are 64-bit and not negative, and their array's length is a multiple of eight.
    """
    return int(max(filter(limit.__gt__, numbers[:count])))


def _count_in_a_loop(numbers: Numbers, count: int, limit: int) -> int:
    above = 0
    for index in range(count):
        above += numbers[index] > limit
    return above


@compiled_as(_count_in_a_loop, {"forceinline": True, "boundscheck": False})
def count_above(numbers: Numbers, count: int, limit: int) -> int:
    """Count how many of the first `count` numbers are above `limit`."""
    return sum(map(limit.__lt__, numbers[:count]))


@instructions(lambda array: types.voidptr(array))
def _as_pointer(builder: Builder, array: Llvm) -> Llvm:
    return array


@compiled_as(lambda numbers, count: carray(_as_pointer(numbers), count, np.int64))
def as_array(numbers: Numbers, count: int) -> np.ndarray:
    """View the first `count` numbers of a struct's array, which are 64-bit, as a NumPy array."""
    return np.ctypeslib.as_array(numbers)[:count]


@instructions(lambda address: types.voidptr(types.int64))
def _from_address(builder: Builder, address: Llvm) -> Llvm:
    return builder.inttoptr(address, cgutils.voidptr_t)


def array_reader(like: np.ndarray) -> Callable[[int], np.ndarray]:
    """Return what gives compiled code the array at an address, of this one's shape and type."""
    shape, dtype = like.shape, like.dtype.type
    return compilable_with_arrays(lambda address: carray(_from_address(address), shape, dtype))
