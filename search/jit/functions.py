"""Decorators that make a plain function or method callable from compiled code."""

from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import extending, types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr

from search.jit.linked_only import LinkedOnly

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_HELPER = {"no_cfunc_wrapper": True, "pipeline_class": LinkedOnly}
_INLINED = _HELPER | {"forceinline": True}
_methods: set[Any] = set()
_errors_unless_whole: dict[Any, Exception] = {}


def compiled_as(
    implementation: Callable[..., Any], options: Mapping[str, Any] = _INLINED
) -> Callable[[Function], Function]:
    """Give a plain function another body in compiled code."""

    def register(function: Function) -> Function:
        extending.overload(function, strict=False, jit_options=dict(options))(
            lambda *args, **keywords: implementation
        )
        return function

    return register


def compiled_by_types(
    choose: Callable[..., Any], options: Mapping[str, Any] = _INLINED
) -> Callable[[Function], Function]:
    """Let the compiled types of a function's arguments choose its body in compiled code."""

    def register(function: Function) -> Function:
        extending.overload(function, strict=False, jit_options=dict(options))(
            lambda *argument_types: choose(*argument_types)
        )
        return function

    return register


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


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function by its LLVM instructions, with Numba's `intrinsic`."""
    return cast(Callable[..., Any], extending.intrinsic(definition))


def registered(decorator: Any) -> Callable[[Function], Function]:
    """Return one of Numba's registering decorators, with a type."""
    return cast(Callable[[Function], Function], decorator)


def compilable_methods(cls: Class) -> Class:
    """Let compiled code call the methods of this NamedTuple, chosen at compile time."""
    for name, method in vars(cls).items():
        if isinstance(method, FunctionType) and name[0] != "_" and method not in _methods:
            callable_as_method(compilable(method))
    return cls


def must_return_integers(method: Any, error: Exception) -> None:
    """Raise `error` on compiling a call of this method, if it could return anything else."""
    _errors_unless_whole[method] = error


def callable_as_method(method: Any) -> None:
    """Let compiled code call as a method a function that it can call already."""
    _methods.add(method)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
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

    def generic_resolve(self, owner: Any, name: str) -> Any:
        method: Any = getattr(getattr(owner, "instance_class", None), name, None)
        if not isinstance(method, FunctionType) or method not in _methods:
            return None
        function = self.context.resolve_value_type(method)

        class BoundCall(AbstractTemplate):  # type: ignore[misc]
            key = staticmethod(method)

            def generic(self, args: Any, keywords: Any) -> Any:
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

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.function.attributes.discard("alwaysinline")
        for attribute in attributes:
            builder.function.attributes.add(attribute)
        return context.get_dummy_value()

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
