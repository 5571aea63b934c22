"""Let compiled code call other compiled code by its address, and pass on its exceptions.

Nothing is linked, so the callee may be compiled later than its caller, or come from the cache.
"""

from numba import types
from numba.core import cgutils
from numba.core.callconv import Status
from numba.core.dispatcher import Dispatcher

from search.jit.border import Args, Body, Builder, CompiledType, Context, Llvm, Lowering, Signature
from search.jit.functions import intrinsic

#: This has the address of the machine code behind each compiled function that Python can call.
ADDRESSES: dict[Body, int] = {}


def compiled_for(dispatcher: Dispatcher, signature: Signature) -> Body:
    """Compile a function for these types, and return what Python calls. It checks no types."""
    function: Body = dispatcher.compile(signature)
    compiled = dispatcher.overloads[tuple(getattr(signature, "args", signature))]
    ADDRESSES[function] = compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name)
    return function


def emit_call(
    context: Context, builder: Builder, address: Llvm, signature: Signature, values: Args
) -> tuple[Status, Llvm]:
    """Generate a call, and return its status and its result."""
    convention, result_type = context.call_conv, signature.return_type
    function_type = convention.get_function_type(result_type, signature.args)
    function = builder.inttoptr(address, function_type.as_pointer())
    status, result = convention.call_function(
        builder, function, result_type, signature.args, values
    )
    return status, result


def pass_on_error(context: Context, builder: Builder, status: Status) -> None:
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)


@intrinsic
def call_at(
    _: object, address: CompiledType, result_like: CompiledType, arguments: CompiledType
) -> Lowering:
    """Call a function that was compiled for exactly the types of this tuple and this result."""
    callee = types.unliteral(result_like)(*map(types.unliteral, arguments))

    def generate(context: Context, builder: Builder, _: Signature, args: Args) -> Llvm:
        values = cgutils.unpack_tuple(builder, args[2])
        status, result = emit_call(context, builder, args[0], callee, values)
        pass_on_error(context, builder, status)
        return result

    return callee.return_type(types.int64, result_like, arguments), generate


@intrinsic
def try_at(
    _: object, address: CompiledType, arguments: CompiledType, is_expected: CompiledType
) -> Lowering:
    """Call a function that returns nothing, and drop its exception if it sets `is_expected[0]`."""
    callee = types.none(*arguments)

    def generate(context: Context, builder: Builder, _: Signature, args: Args) -> None:
        values = cgutils.unpack_tuple(builder, args[1])
        status = emit_call(context, builder, args[0], callee, values)[0]
        with builder.if_then(cgutils.is_null(builder, builder.load(args[2]))):
            pass_on_error(context, builder, status)

    return types.none(types.int64, arguments, is_expected), generate
