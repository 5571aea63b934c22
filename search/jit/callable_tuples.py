"""Compiled code can call a NamedTuple that has `__call__`, as Python can."""

from typing import Any

from numba import extending, types

from search.jit.functions import Class, callable_as_method, compilable, registered


def compilable_call(cls: Class) -> Class:
    callable_as_method(compilable(vars(cls)["__call__"]))
    return cls


@registered(extending.lower_builtin(types.NamedTuple, types.VarArg(types.Any)))
def _call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    method = vars(signature.args[0].instance_class)["__call__"]
    return context.get_function(method, signature)(builder, args)
