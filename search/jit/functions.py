"""Decorators that make a plain function or method callable from compiled code."""

import functools
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import TypeVar, cast

from numba import extending, types
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)

from search.jit.border import Args, Body, Builder, CompiledType, Context, Llvm, Lowering, Signature
from search.jit.linked_only import LinkedOnly

Function = TypeVar("Function", bound=Body)
Class = TypeVar("Class", bound=type)
Options = Mapping[str, object]  # of `numba.njit`

_HELPER = {"no_cfunc_wrapper": True, "pipeline_class": LinkedOnly}
_INLINED = _HELPER | {"forceinline": True}
_methods: set[Body] = set()
_errors_unless_whole: dict[Body, Exception] = {}


def compiled_by_types(choose: Body, options: Options = _INLINED) -> Callable[[Function], Function]:
    """Let the compiled types of a function's arguments choose its body in compiled code."""

    def register(function: Function) -> Function:
        extending.overload(function, strict=False, jit_options=dict(options))(
            lambda *kinds, **keywords: choose(*kinds, **keywords)
        )
        return function

    return register


def compiled_as(body: Body, options: Options = _INLINED) -> Callable[[Function], Function]:
    """Give a plain function another body in compiled code."""
    return compiled_by_types(lambda *kinds, **keywords: body, options)


def compilable(function: Function) -> Function:
    """Let compiled code call this function. Python still calls it as it is."""
    return compiled_as(function)(function)


def compilable_with_arrays(function: Function) -> Function:
    """Do the same for a function that holds an array or a list, and so must count references."""
    return compiled_as(function, _INLINED | {"_nrt": True})(function)


def compilable_unchecked(function: Function) -> Function:
    """Do the same for one that checks no index and holds no list, even within code that does."""
    return compiled_as(function, _INLINED | {"_nrt": False})(function)


def compilable_apart(function: Function) -> Function:
    """Do the same for a large function, which is then compiled once and not into each caller."""
    return compiled_as(function, _HELPER | {"_nrt": False})(function)


def intrinsic(definition: Body) -> Body:
    """Define a function by its LLVM instructions, with Numba's `intrinsic`."""
    return cast(Body, extending.intrinsic(definition))


def instructions(signature_for: Callable[..., Signature | None]) -> Callable[[Body], Body]:
    """Define an intrinsic by a function of a builder and of the arguments' LLVM values.

    `signature_for` takes the arguments' types, and returns None to refuse them.
    """

    def define(emit: Callable[..., Llvm]) -> Body:
        @functools.wraps(emit)
        def typed(_: object, *kinds: CompiledType) -> Lowering | None:
            if (signature := signature_for(*kinds)) is None:
                return None
            return signature, lambda context, builder, _, args: emit(builder, *args)

        return intrinsic(typed)

    return define


def lowering(
    operation: Body, kinds: Sequence[type], signature_for: Callable[..., Signature | None]
) -> Callable[[Function], Function]:
    """Compile an operator or a built-in function, for operands whose types are of these classes."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: Sequence[CompiledType], _: object) -> Signature | None:
            fits = len(operands) == len(kinds) and all(map(isinstance, operands, kinds))
            return signature_for(*operands) if fits else None

    infer_global(operation)(Template)
    return registered(extending.lower_builtin(operation, *kinds))


def registered(decorator: Body) -> Callable[[Function], Function]:
    """Return one of Numba's registering decorators, with a type."""
    return cast(Callable[[Function], Function], decorator)


def compilable_methods(cls: Class) -> Class:
    """Let compiled code call the methods of this NamedTuple, chosen at compile time."""
    for name, method in vars(cls).items():
        if isinstance(method, FunctionType) and name[0] != "_" and method not in _methods:
            callable_as_method(compilable(method))
    return cls


def must_return_integers(method: Body, error: Exception) -> None:
    """Raise `error` on compiling a call of this method, if it could return anything else."""
    _errors_unless_whole[method] = error


def callable_as_method(method: Body) -> None:
    """Let compiled code call as a method a function that it can call already."""
    _methods.add(method)

    def lower(context: Context, builder: Builder, signature: Signature, args: Args) -> Llvm:
        if len(args) < len(signature.args):  # Numba drops a `self` that has no fields
            args = [context.get_constant_undef(signature.args[0]), *args]
        function = context.typing_context.resolve_value_type(method)
        signature = function.get_call_type(context.typing_context, signature.args, {})
        call = context.get_function(function, signature)
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, args)

    extending.lower_builtin(method, types.VarArg(types.Any))(lower)


@registered(infer_getattr)
class _MethodLookup(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseTuple

    def generic_resolve(self, owner: CompiledType, name: str) -> CompiledType | None:
        found = getattr(getattr(owner, "instance_class", None), name, None)
        if not isinstance(found, FunctionType) or found not in _methods:
            return None
        method: Body = found
        function = self.context.resolve_value_type(method)

        class BoundCall(AbstractTemplate):  # type: ignore[misc]
            key = staticmethod(method)

            def generic(self, args: Sequence[CompiledType], keywords: object) -> Signature:
                call = function.get_call_type(self.context, (owner, *args), keywords)
                is_whole = isinstance(call.return_type, types.Integer | types.Boolean)
                if method in _errors_unless_whole and not is_whole:
                    raise _errors_unless_whole[method]
                return call.as_method()

        return types.BoundFunction(BoundCall, owner)


def _giving_caller(*attributes: str) -> Callable[[Function], Function]:
    """Compile a call of this function as LLVM attributes of the function in which it stands.

    An overload with `inline="always"` would not do. After one, Numba drops the caller's writes to
    any array that is a struct's field, as dead code.
    """

    def generate(context: Context, builder: Builder, _: Signature, args: Args) -> None:
        builder.function.attributes.discard("alwaysinline")
        for attribute in attributes:
            builder.function.attributes.add(attribute)

    def register(function: Function) -> Function:
        extending.type_callable(function)(lambda context: lambda: types.none)
        extending.lower_builtin(function)(generate)
        return function

    return register


@_giving_caller("noinline")
def kept_out_of_line() -> None:
    """Keep the calling function out of line, where it does not crowd its caller's registers."""


@_giving_caller("noinline", "cold")
def rarely_called() -> None:
    """Do the same, and have the compiler favour the paths that do not call it."""
