"""Let compiled functions call each other in a circle, which Numba cannot type.

Such a call names a symbol, and is told the type of its result. So its callee need not be compiled
yet. The kernel then defines each symbol that was named, which may name more.
"""

import secrets
from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.core.typeconv import Conversion

from search.jit.border import Args, Body, Builder, CompiledType, Context, Llvm, Lowering, Signature
from search.jit.function_pointers import pass_on_error
from search.jit.functions import intrinsic

#: A function that wraps an argument anew in each call would have no end of types.
_MOST_SIGNATURES = 16
_LOSSLESS = (Conversion.exact, Conversion.promote, Conversion.safe)


class Circle:
    """Each function must reach its first `sole_pointers` structs through no other argument."""

    def __init__(self, sole_pointers: int) -> None:
        self._sole_pointers = sole_pointers
        self._token = secrets.token_hex(8)  # symbols are shared by all the code in a process
        self._wanted: list[tuple[Body, tuple[CompiledType, ...]]] = []
        self._results: dict[Body, CompiledType] = {}

    def caller(self, callee: Body, result_type: CompiledType) -> Body:
        """Return what calls a compilable function on a tuple of arguments."""
        self._results[callee] = result_type

        def define(_: object, arguments: CompiledType) -> Lowering:
            kinds = tuple(map(types.unliteral, arguments))

            def generate(context: Context, builder: Builder, _: Signature, args: Args) -> Llvm:
                function = self._declared(context, builder.module, callee, kinds)
                values = cgutils.unpack_tuple(builder, args[0])
                status, result = context.call_conv.call_function(
                    builder, function, result_type, kinds, values
                )
                pass_on_error(context, builder, status)
                return result

            return Signature(result_type, (types.Tuple(kinds),), None), generate

        return intrinsic(define)

    def definer(self) -> Callable[[], None]:
        """Return what the kernel must call, once, so that its code holds all the callees."""

        def generate(context: Context, builder: Builder, _: Signature, args: Args) -> None:
            for callee, kinds in self._wanted:  # grows as it is read
                function = self._declared(context, builder.module, callee, kinds)
                _define(context, function, callee, kinds, self._results[callee])
                for pointer in context.call_conv.get_arguments(function)[: self._sole_pointers]:
                    pointer.add_attribute("noalias")

        return intrinsic(lambda _: (types.none(), generate))

    def _declared(
        self, context: Context, module: ir.Module, callee: Body, kinds: tuple[CompiledType, ...]
    ) -> Llvm:
        if (callee, kinds) not in self._wanted:
            if sum(wanted is callee for wanted, _ in self._wanted) == _MOST_SIGNATURES:
                raise RuntimeError(
                    "the types of its arguments change with each call; keep each to one"
                )
            self._wanted.append((callee, kinds))
        name = f"plylab_{self._token}_{self._wanted.index((callee, kinds))}"
        function_type = context.call_conv.get_function_type(self._results[callee], kinds)
        return cgutils.get_or_insert_function(module, function_type, name)


def _define(
    context: Context,
    function: Llvm,
    callee: Body,
    kinds: tuple[CompiledType, ...],
    wanted: CompiledType,
) -> None:
    callee_type = context.typing_context.resolve_value_type(callee)
    try:
        signature = callee_type.get_call_type(context.typing_context, kinds, {})
    except errors.NumbaError as error:
        raise RuntimeError(str(error)) from None
    if context.typing_context.can_convert(signature.return_type, wanted) not in _LOSSLESS:
        raise RuntimeError(
            f"a recursive function returns {signature.return_type}; return numbers, in a tuple "
            "that is written out if there are several"
        )
    convention, builder = context.call_conv, ir.IRBuilder(function.append_basic_block())
    convention.decorate_function(function, [f"a{n}" for n in range(len(kinds))], kinds)
    call = context.get_function(callee_type, signature)
    context.add_linking_libs(getattr(call, "libs", ()))
    result = call(builder, convention.decode_arguments(builder, kinds, function))
    result = context.cast(builder, result, signature.return_type, wanted)
    convention.return_value(builder, context.get_return_value(builder, wanted, result))
