"""Turn each `items[index] = value` of a plug-in's into a call, which stores as Python would.

As a statement, Numba would drop a write to an array that a call returned, as dead code.
"""

import numpy as np
from numba import types
from numba.core import compiler, errors, ir

from search.jit.border import Body
from search.jit.signatures import FLOAT, INTEGER, CompiledType
from search.plugins.jit.checked_conversions import exact_float
from search.plugins.jit.extending import (
    CompiledValue,
    compiled_only,
    compiler_pass,
    replace_statements,
)


def _store(items: CompiledType, index: CompiledType, value: CompiledType) -> Body:
    if isinstance(items, types.BaseTuple):
        raise errors.TypingError("it changes a list from outside its function; use a NumPy array")
    held, given = getattr(items, "dtype", None), getattr(value, "dtype", types.unliteral(value))

    def as_it_is(items: CompiledValue, index: CompiledValue, value: CompiledValue) -> None:
        items[index] = value

    def as_a_float(items: CompiledValue, index: CompiledValue, value: CompiledValue) -> None:
        items[index] = exact_float(value)

    if isinstance(items, types.List) and (held, given) == (FLOAT, INTEGER):
        if not isinstance(value, types.Integer):
            raise errors.TypingError(f"it stores {value} among {held}, which would change it")
        return as_a_float
    if held == given or not isinstance(held, types.Integer):
        return as_it_is
    if not (isinstance(items, types.Array) and isinstance(value, types.Number | types.Boolean)):
        raise errors.TypingError(f"it stores {value} among {held}, which would change it")
    limits = np.iinfo(str(held))
    low, high = max(limits.min, -(2**62)), min(limits.max, 2**62)

    def within_limits(items: CompiledValue, index: CompiledValue, value: CompiledValue) -> None:
        if not low <= value <= high:
            raise OverflowError("a number does not fit in its array")
        items[index] = value

    return within_limits


store = compiled_only(_store, boundscheck=True)


@compiler_pass
def check_stores(state: compiler.StateDict) -> None:
    replace_statements(state.func_ir, _rewritten)


def _rewritten(statement: ir.Stmt, scope: ir.Scope) -> list[ir.Stmt]:
    if not isinstance(statement, ir.SetItem | ir.StaticSetItem):
        return [statement]
    place, index = statement.loc, getattr(statement, "index_var", statement.index)
    function, result = (scope.redefine("$store", place) for _ in range(2))
    call = ir.Expr.call(function, (statement.target, index, statement.value), (), place)
    return [
        ir.Assign(ir.Global("store", store, place), function, place),
        ir.Assign(call, result, place),
    ]
