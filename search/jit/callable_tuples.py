"""Compiled code can call a NamedTuple that has `__call__`, as Python can."""

from numba import extending, types

from search.jit.border import Args, Builder, Context, Llvm, Signature
from search.jit.functions import Class, callable_as_method, compilable, registered


def compilable_call(cls: Class) -> Class:
    """Let compiled code call this NamedTuple's instances."""
    callable_as_method(compilable(vars(cls)["__call__"]))
    return cls


@registered(extending.lower_builtin(types.NamedTuple, types.VarArg(types.Any)))
def _call(context: Context, builder: Builder, signature: Signature, args: Args) -> Llvm:
    method = vars(signature.args[0].instance_class)["__call__"]
    return context.get_function(method, signature)(builder, args)
