"""A look-up table is a tuple in Python, and a bare pointer when compiled.

A NumPy array would add seven arguments to every recursive call, and hand Python NumPy scalars.
"""

import ctypes
import hashlib
import operator
import struct
import sys
from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

from numba import extending, typeof, types
from numba.core import cgutils, imputils

from search.jit.border import Args, Builder, CompiledType, Context, Llvm, Models, Signature
from search.jit.functions import compiled_as, lowering, registered
from search.jit.structs import check_bounds, checks_bounds, items_from, unbox_address

Item = TypeVar("Item", bound=float)

_ALIGNMENT = 32  # of the widest bitboard


class LookupTable(tuple[Item, ...]):
    """It holds one or more ints, floats or bitboards, all of one type, indexed from zero."""

    def __reduce__(self) -> tuple[type, tuple[tuple[Item, ...]]]:
        return LookupTable, (tuple(self),)  # an address means nothing in another process

    @cached_property
    def data(self) -> bytes:
        """Return the items, after their number, which is for bounds checks."""
        return struct.pack("q", len(self)) + b"".join(map(_bytes_of, self))

    @cached_property
    def address(self) -> int:
        data = self.data
        self._memory = ctypes.create_string_buffer(len(data) + _ALIGNMENT)
        address = (ctypes.addressof(self._memory) + 8 + _ALIGNMENT - 1) & -_ALIGNMENT
        ctypes.memmove(address - 8, data, len(data))
        return address


def _bytes_of(item: float) -> bytes:
    if isinstance(item, int):
        return item.to_bytes(getattr(item, "width", 64) // 8, sys.byteorder, signed=item < 0)
    return struct.pack("d", item)


class LookupTableType(types.Type):  # type: ignore[misc]
    def __init__(self, item: CompiledType) -> None:
        self.item = item
        super().__init__(f"table_of_{item}")


@registered(extending.register_model(LookupTableType))
class _TableModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Models, table: LookupTableType) -> None:
        super().__init__(manager, table, manager.lookup(table.item).get_value_type().as_pointer())


@registered(extending.typeof_impl.register(LookupTable))
def _typeof(table: LookupTable[float], _: object) -> LookupTableType:
    return LookupTableType(typeof(table[0]))


extending.unbox(LookupTableType)(unbox_address)


@registered(imputils.lower_constant(LookupTableType))
def _constant(
    context: Context, builder: Builder, kind: LookupTableType, table: LookupTable[float]
) -> Llvm:
    """Build a global table into the kernel, since an address would not outlive the process."""
    name = f"table_{hashlib.sha256(table.data).hexdigest()[:16]}"
    if (memory := builder.module.globals.get(name)) is None:
        padded = cgutils.make_bytearray(bytes(_ALIGNMENT - 8) + table.data)
        memory = cgutils.global_constant(builder.module, name, padded, linkage="linkonce_odr")
        memory.align = _ALIGNMENT
    items = builder.gep(memory, [cgutils.int32_t(0), cgutils.int32_t(_ALIGNMENT)])
    return builder.bitcast(items, context.get_value_type(kind))


@lowering(
    operator.getitem,
    [LookupTableType, types.Integer],
    lambda table, _: table.item(table, types.int64),
)
def _item(context: Context, builder: Builder, signature: Signature, args: Args) -> Llvm:
    pointer, index = args
    if checks_bounds(context):
        words = builder.bitcast(pointer, index.type.as_pointer())
        check_bounds(context, builder, index, _constant_at(builder, words, index.type(-1)))
    return _constant_at(builder, pointer, index)


def _constant_at(builder: Builder, pointer: Llvm, index: Llvm) -> Llvm:
    """Load an item, and tell the compiler that no write to the meter can change it."""
    item = builder.load(builder.gep(pointer, [index]))
    item.set_metadata("invariant.load", builder.module.add_metadata([]))
    return item


@compiled_as(lambda table, first, count: items_from(table, first))
def part_of(table: LookupTable[float], first: int, count: int) -> Sequence[float]:
    """Return some items of a table of positive floats. Compiled, no index into them is checked."""
    return table[first : first + count]
