"""Store a kernel's arguments as bytes, so that code which knows no game can call it.

Deepening and the game loop are then compiled once, and not for each algorithm and evaluator.
"""

import ctypes

from numba import types
from numba.core import cgutils, errors

from search.jit.border import Args, Builder, CompiledType, Context, Llvm, Lowering, Signature
from search.jit.function_pointers import call_at, emit_call, pass_on_error
from search.jit.functions import compilable, intrinsic

_ROOM = 2048


class StoredCall(ctypes.Structure):
    """A call of a kernel from the root, which lacks only its depth and its window."""

    _fields_ = (
        ("kernel", ctypes.c_int64),  # its address
        ("caller", ctypes.c_int64),  # the address of code that loads its arguments, and calls it
        ("arguments", ctypes.c_uint8 * _ROOM),
        ("state", ctypes.c_uint8 * _ROOM),
    )


@compilable
def call_stored(call: StoredCall, depth: int, alpha: float, beta: float) -> float:
    """The window must be whole numbers, if the kernel's is."""
    return call_at(call.caller, 0.0, (call, depth, alpha, beta))  # type: ignore[no-any-return]


def _place(context: Context, builder: Builder, call: Llvm, field: str, kind: CompiledType) -> Llvm:
    value_type = context.get_value_type(kind)
    if context.get_abi_sizeof(value_type) > _ROOM:
        raise errors.TypingError(f"{kind} is too large to store")
    address = builder.gep(call, [cgutils.intp_t(getattr(StoredCall, field).offset)])
    return builder.bitcast(address, value_type.as_pointer())


@intrinsic
def store_state(_: object, call: CompiledType, state: CompiledType) -> Lowering:
    """In compiled code, make this state the root of a stored call."""

    def generate(context: Context, builder: Builder, _: Signature, args: Args) -> None:
        builder.store(args[1], _place(context, builder, args[0], "state", state), align=1)

    return types.none(call, state), generate


@intrinsic
def store_arguments(
    _: object,
    call: CompiledType,
    arguments: CompiledType,
    state: CompiledType,
    window: CompiledType,
    value: CompiledType,
) -> Lowering:
    """Prepare a call of `kernel(*first, state, 0, depth, *window, *last)`.

    `arguments` is `(first, last)`. Of the rest, and of the kernel's `value`, only the types count.
    """
    first, last = arguments
    kernel = value(*first, state, types.int64, types.int64, *window, *last)
    caller_types = [call, types.int64, types.float64, types.float64]

    def generate_caller(context: Context, module: cgutils.ir.Module) -> Llvm:
        convention = context.call_conv
        function_type = convention.get_function_type(types.float64, caller_types)
        caller = cgutils.get_or_insert_function(
            module, function_type, module.get_unique_name("call")
        )
        caller.linkage = "internal"
        builder = cgutils.ir.IRBuilder(caller.append_basic_block())
        stored, depth, *bounds = convention.decode_arguments(builder, caller_types, caller)

        def load(field: str, kind: CompiledType) -> Llvm:
            return builder.load(_place(context, builder, stored, field, kind), align=1)

        before, after = cgutils.unpack_tuple(builder, load("arguments", arguments))
        values = [
            *cgutils.unpack_tuple(builder, before, len(first)),
            *(load("state", state), depth.type(0), depth),
            *(
                context.cast(builder, bound, types.float64, value)
                for bound in bounds[: len(window)]
            ),
            *cgutils.unpack_tuple(builder, after, len(last)),
        ]
        status, result = emit_call(context, builder, load("kernel", types.int64), kernel, values)
        pass_on_error(context, builder, status)
        convention.return_value(builder, context.cast(builder, result, value, types.float64))
        return caller

    def generate(context: Context, builder: Builder, _: Signature, args: Args) -> None:
        caller = builder.ptrtoint(generate_caller(context, builder.module), cgutils.intp_t)
        builder.store(caller, _place(context, builder, args[0], "caller", types.int64))
        builder.store(args[1], _place(context, builder, args[0], "arguments", arguments), align=1)

    return types.none(call, arguments, state, window, value), generate
