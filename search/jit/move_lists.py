"""A list of moves is a list in Python. Compiled, it is a value on the stack, and never allocates.

A function starts a draft with `new_moves`, adds to it, and returns it `finished`. That copies it,
since the draft goes with the function's frame. It holds 255 moves, each below 2^16.
"""

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils

from search.jit.border import (
    Args,
    Builder,
    CompiledType,
    Context,
    Llvm,
    Lowering,
    Models,
    NextItem,
    Signature,
)
from search.jit.functions import compiled_as, instructions, intrinsic, lowering, registered

_MOVE, _WORD = ir.IntType(16), ir.IntType(64)
_COUNT_SLOT = 255
_BLOCK = ir.ArrayType(ir.VectorType(_WORD, 4), 16)  # so that a copy moves whole registers


class _DraftType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("move_draft")


class _IteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("move_iterator", types.int64)


class _ListType(types.SimpleIterableType):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("move_list", _IteratorType())


@registered(extending.register_model(_DraftType))
@registered(extending.register_model(_IteratorType))
class _CursorModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Models, kind: CompiledType) -> None:
        members = [("moves", types.uint16), ("place", types.int64)]
        super().__init__(manager, kind, [(name, types.CPointer(item)) for name, item in members])


@registered(extending.register_model(_ListType))
class _ListModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Models, kind: CompiledType) -> None:
        super().__init__(manager, kind, _BLOCK)


def _cursor(context: Context, builder: Builder, kind: CompiledType, block: Llvm = None) -> Llvm:
    with builder.goto_entry_block():
        memory = builder.alloca(_BLOCK)
    if block is not None:
        builder.store(block, memory)
    cursor = context.make_helper(builder, kind)
    cursor.moves = builder.bitcast(memory, _MOVE.as_pointer())
    cursor.place = cgutils.alloca_once_value(builder, _WORD(0))
    return cursor._getvalue()


@intrinsic
def _new(_: object) -> Lowering:
    return _DraftType()(), lambda context, builder, *_: _cursor(context, builder, _DraftType())


@instructions(lambda draft, move: types.none(draft, types.int64))
def _add(builder: Builder, draft: Llvm, move: Llvm) -> None:
    moves, counter = cgutils.unpack_tuple(builder, draft)
    place = builder.load(counter)
    slot = builder.gep(moves, [builder.and_(place, _WORD(_COUNT_SLOT))])
    builder.store(builder.trunc(move, _MOVE), slot)
    builder.store(builder.add(place, _WORD(1)), counter)


@instructions(lambda draft: _ListType()(draft))
def _finished(builder: Builder, draft: Llvm) -> Llvm:
    moves, counter = cgutils.unpack_tuple(builder, draft)
    count = builder.trunc(builder.load(counter), _MOVE)
    builder.store(count, builder.gep(moves, [_WORD(_COUNT_SLOT)]))
    return builder.load(builder.bitcast(moves, _BLOCK.as_pointer()))


def new_moves() -> list[int]:
    """Start a draft."""
    return []


# It must lie in its caller's own frame, before LLVM decides how long that memory lives.
extending.overload(new_moves, inline="always")(lambda: lambda: _new())


@compiled_as(lambda draft, move: _add(draft, move))
def add_move(draft: list[int], move: int) -> None:
    """Add a move at the end of a draft."""
    draft.append(move)


@compiled_as(lambda draft: _finished(draft))
def finished(draft: list[int]) -> list[int]:
    """Return the draft's moves, as a list that outlives the calling function."""
    return draft


@registered(extending.lower_builtin("getiter", _ListType))
def _iterate(context: Context, builder: Builder, signature: Signature, args: Args) -> Llvm:
    return _cursor(context, builder, signature.return_type, args[0])


@registered(extending.lower_builtin("iternext", _IteratorType))
@registered(imputils.iternext_impl(imputils.RefType.UNTRACKED))
def _next_move(
    context: Context, builder: Builder, signature: Signature, args: Args, result: NextItem
) -> None:
    cursor = context.make_helper(builder, signature.args[0], args[0])

    def item(slot: Llvm) -> Llvm:
        return builder.zext(builder.load(builder.gep(cursor.moves, [slot])), _WORD)

    place = builder.load(cursor.place)
    result.set_valid(any_left := builder.icmp_unsigned("<", place, item(_WORD(_COUNT_SLOT))))
    with builder.if_then(any_left):
        result.yield_(item(place))
        builder.store(builder.add(place, _WORD(1)), cursor.place)


@lowering(len, [_ListType], types.int64)
def _count(context: Context, builder: Builder, signature: Signature, args: Args) -> Llvm:
    last = builder.extract_value(args[0], _BLOCK.count - 1)
    moves = builder.bitcast(last, ir.VectorType(_MOVE, 16))
    return builder.zext(builder.extract_element(moves, cgutils.int32_t(15)), _WORD)
