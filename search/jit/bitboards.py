"""Compiled, a set of cells is 64, 128 or 256 machine bits. In Python it is an int.

Compiled bitboards have `&`, `|`, `^`, `~`, `==` and truth, and no arithmetic, so nothing that
compiles can overflow or turn negative. Use `~` only under an `&`.
"""

import operator
from collections.abc import Iterable

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils

from search.jit.border import (
    Args,
    Body,
    Builder,
    CompiledType,
    Context,
    Llvm,
    Lowering,
    Models,
    NextItem,
    Signature,
    Unboxer,
)
from search.jit.functions import instructions, intrinsic, lowering, registered
from search.jit.structs import check_bounds, checks_bounds

WORD = 64


class Bitboard(int):
    """An int that tells the compiler its board's size. Only starting values need to be one."""

    width: int

    @classmethod
    def of(cls, cells: Iterable[int], board_size: int) -> "Bitboard":
        bits = cls(sum(1 << cell for cell in set(cells)))
        bits.width = max(WORD, 1 << (board_size - 1).bit_length())
        return bits

    @classmethod
    def empty(cls, width: int) -> "Bitboard":
        """Return room for this many bits, which must fill whole words."""
        bits = cls(0)
        bits.width = width
        return bits


class BitboardType(types.Type):  # type: ignore[misc]
    """Numba's type for a bitboard of this many bits."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"bitboard{width}")


class CellsType(types.SimpleIterableType):  # type: ignore[misc]
    def __init__(self, board: BitboardType) -> None:
        self.width = board.width
        super().__init__(f"cells{board.width}", CellIteratorType(board))


class CellIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, board: BitboardType) -> None:
        self.board = board
        super().__init__(f"cell_iterator{board.width}", types.int64)


@registered(extending.register_model(BitboardType))
@registered(extending.register_model(CellsType))
class _BitsModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Models, board: CompiledType) -> None:
        super().__init__(manager, board, ir.IntType(board.width))


@registered(extending.register_model(CellIteratorType))
class _IteratorModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Models, iterator: CellIteratorType) -> None:
        super().__init__(manager, iterator, [("rest", types.EphemeralPointer(iterator.board))])


@registered(extending.typeof_impl.register(Bitboard))
def _typeof(bits: Bitboard, _: object) -> BitboardType:
    return BitboardType(bits.width)


@registered(extending.unbox(BitboardType))
def _unbox(board: BitboardType, number: Llvm, c: Unboxer) -> extending.NativeValue:
    wide = ir.IntType(board.width)
    last_word = cgutils.get_or_insert_function(
        c.builder.module,
        ir.FunctionType(ir.IntType(WORD), [c.pyapi.pyobj]),
        "PyLong_AsUnsignedLongLongMask",
    )
    bits = c.builder.zext(c.builder.call(last_word, [number]), wide)
    for offset in range(WORD, board.width, WORD):
        shift = c.pyapi.long_from_long(c.pyapi.long(offset))
        shifted = c.pyapi.number_rshift(number, shift)
        word = c.builder.zext(c.builder.call(last_word, [shifted]), wide)
        bits = c.builder.or_(bits, c.builder.shl(word, wide(offset)))
        c.pyapi.decref(shifted)
        c.pyapi.decref(shift)
    return extending.NativeValue(bits, is_error=c.pyapi.c_api_error())


@registered(imputils.lower_constant(BitboardType))
def _constant(context: Context, builder: Builder, board: BitboardType, bits: int) -> Llvm:
    return ir.IntType(board.width)(int(bits))


def _define(operation: Body, arity: int, instruction: Body, result: CompiledType = None) -> None:
    """Compile `operation` on bitboards of one width as `instruction(builder, *operands)`."""

    def signature_for(*boards: BitboardType) -> Signature | None:
        return (result or boards[0])(*boards) if len(set(boards)) == 1 else None

    lowering(operation, [BitboardType] * arity, signature_for)(
        lambda context, builder, signature, operands: instruction(builder, *operands)
    )


for _operations, _instruction in [
    ((operator.and_, operator.iand), ir.IRBuilder.and_),
    ((operator.or_, operator.ior), ir.IRBuilder.or_),
    ((operator.xor, operator.ixor), ir.IRBuilder.xor),
]:
    for _operation in _operations:
        _define(_operation, 2, _instruction)
_define(operator.invert, 1, ir.IRBuilder.not_)
_define(operator.eq, 2, lambda builder, a, b: builder.icmp_unsigned("==", a, b), types.boolean)
_define(operator.ne, 2, lambda builder, a, b: builder.icmp_unsigned("!=", a, b), types.boolean)
_define(bool, 1, lambda builder, a: builder.icmp_unsigned("!=", a, a.type(0)), types.boolean)
_define(
    operator.not_, 1, lambda builder, a: builder.icmp_unsigned("==", a, a.type(0)), types.boolean
)


@registered(extending.lower_builtin("getiter", CellsType))
def _iterate(context: Context, builder: Builder, signature: Signature, args: Args) -> Llvm:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.rest = cgutils.alloca_once_value(builder, args[0])
    return iterator._getvalue()


@registered(extending.lower_builtin("iternext", CellIteratorType))
@registered(imputils.iternext_impl(imputils.RefType.UNTRACKED))
def _next_cell(
    context: Context, builder: Builder, signature: Signature, args: Args, result: NextItem
) -> None:
    iterator = context.make_helper(builder, signature.args[0], args[0])
    rest = builder.load(iterator.rest)
    result.set_valid(any_left := builder.icmp_unsigned("!=", rest, rest.type(0)))
    with builder.if_then(any_left):  # or the loop works out a next cell before it tests for one
        result.yield_(builder.trunc(builder.cttz(rest, cgutils.true_bit), ir.IntType(WORD)))
        builder.store(builder.and_(rest, builder.sub(rest, rest.type(1))), iterator.rest)


@lowering(len, [CellsType], types.int64)
def _population(context: Context, builder: Builder, signature: Signature, args: Args) -> Llvm:
    return builder.trunc(builder.ctpop(args[0]), ir.IntType(WORD))


@instructions(lambda board: CellsType(board)(board) if isinstance(board, BitboardType) else None)
def as_cells(builder: Builder, bits: Llvm) -> Llvm:
    return bits


@instructions(lambda cells, cell: types.boolean(cells, types.int64))
def has_cell(builder: Builder, bits: Llvm, cell: Llvm) -> Llvm:
    """Say whether the result of `as_cells` has this number, which may be off the board."""
    is_on_board = builder.icmp_unsigned("<", cell, cell.type(bits.type.width))
    bit = builder.trunc(builder.lshr(bits, builder.zext(cell, bits.type)), cgutils.bool_t)
    return builder.select(is_on_board, bit, cgutils.false_bit)


@instructions(lambda board: types.int64(board))
def low_word(builder: Builder, bits: Llvm) -> Llvm:
    return builder.trunc(bits, ir.IntType(WORD))


@instructions(lambda board: board(board))
def next_words(builder: Builder, bits: Llvm) -> Llvm:
    """Return all but the low word, which is nothing on a board of one word."""
    return bits.type(0) if bits.type.width == WORD else builder.lshr(bits, bits.type(WORD))


@instructions(lambda board: types.boolean(board))
def is_one_word(builder: Builder, bits: Llvm) -> Llvm:
    return cgutils.true_bit if bits.type.width == WORD else cgutils.false_bit


@instructions(lambda board: types.int64(board))
def lowest_bit(builder: Builder, bits: Llvm) -> Llvm:
    return builder.trunc(builder.cttz(bits, cgutils.true_bit), ir.IntType(WORD))


@instructions(lambda board: types.int64(board))
def highest_bit(builder: Builder, bits: Llvm) -> Llvm:
    zeros = builder.trunc(builder.ctlz(bits, cgutils.true_bit), ir.IntType(WORD))
    return builder.xor(zeros, zeros.type(bits.type.width - 1))  # the width is a power of two


@instructions(lambda board, number: board(board, types.int64))
def with_low_bits(builder: Builder, bits: Llvm, number: Llvm) -> Llvm:
    return builder.or_(bits, builder.zext(number, bits.type))


@instructions(lambda board, other: board(board, board))
def add(builder: Builder, bits: Llvm, other: Llvm) -> Llvm:
    return builder.add(bits, other)


def _by_distance(instruction: Body) -> Body:
    """Define an operation on a bitboard and a number of bits, which must be less than its width."""

    def define(_: object, board: CompiledType, distance: CompiledType) -> Lowering:
        def generate(context: Context, builder: Builder, _: Signature, args: Args) -> Llvm:
            bits, distance = args
            if checks_bounds(context):
                check_bounds(context, builder, distance, distance.type(board.width))
            return instruction(builder, bits, builder.zext(distance, bits.type))

        return board(board, types.int64), generate

    return intrinsic(define)


shift_left = _by_distance(ir.IRBuilder.shl)
shift_right = _by_distance(ir.IRBuilder.lshr)
flip = _by_distance(lambda builder, bits, cell: builder.xor(bits, builder.shl(bits.type(1), cell)))


@instructions(lambda board, step, length: board(board, types.int64, types.int64))
def run_starts(builder: Builder, bits: Llvm, step: Llvm, length: Llvm) -> Llvm:
    """Work on a vector of words, since LLVM makes a wide shift of unknown distance in memory."""
    word, size = step.type, bits.type.width // WORD
    vector, lanes = ir.VectorType(word, size), ir.VectorType(cgutils.int32_t, size)
    zeros = vector(None)
    steps = builder.insert_element(zeros, step, word(0))
    steps = builder.shuffle_vector(steps, zeros, lanes(None))
    funnel_shift = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fshr.v{size}i{WORD}"
    )
    starts = cgutils.alloca_once_value(builder, builder.bitcast(bits, vector))
    with cgutils.for_range(builder, builder.sub(length, word(1))):
        words = builder.load(starts)
        higher = builder.shuffle_vector(words, zeros, lanes(list(range(1, size + 1))))
        shifted = builder.call(funnel_shift, [higher, words, steps])
        builder.store(builder.and_(words, shifted), starts)
    return builder.bitcast(builder.load(starts), bits.type)
