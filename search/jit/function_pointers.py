"""Compiled code calls other compiled code by its address here, and passes on its exceptions.

Nothing is linked, so the callee may be compiled later than its caller, or come from the cache.
"""

from typing import Any

from numba import types
from numba.core import cgutils

from search.jit.functions import intrinsic


def address_of(dispatcher: Any, argument_types: tuple[Any, ...]) -> int:
    compiled = dispatcher.overloads[tuple(argument_types)]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name))


@intrinsic
def call_at(_: Any, address: Any, result_like: Any, arguments: Any) -> Any:
    """Call a function that was compiled for exactly the types of this tuple and this result."""
    result_type = types.unliteral(result_like)
    argument_types = [types.unliteral(kind) for kind in arguments]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention = context.call_conv
        function_type = convention.get_function_type(result_type, argument_types)
        function = builder.inttoptr(args[0], function_type.as_pointer())
        status, result = convention.call_function(
            builder, function, result_type, argument_types, cgutils.unpack_tuple(builder, args[2])
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return result_type(types.int64, result_like, arguments), generate
