"""Turn each `items[index] = value` of a plug-in's into a call, which stores as Python would.

As a statement, Numba would drop a write to an array that a call returned, as dead code.
"""

from typing import Any

import numpy as np
from numba import extending, types
from numba.core import compiler_machinery, errors, ir, ir_utils

from search.jit.functions import registered


def store(items: Any, index: Any, value: Any) -> None:
    raise NotImplementedError("for compiled code only")


@registered(
    extending.overload(store, strict=False, jit_options={"forceinline": True, "boundscheck": True})
)
def _choose_store(items: Any, index: Any, value: Any) -> Any:
    if isinstance(items, types.BaseTuple):
        raise errors.TypingError("it changes a list from outside its function; use a NumPy array")
    held, given = getattr(items, "dtype", None), getattr(value, "dtype", types.unliteral(value))

    def as_it_is(items: Any, index: Any, value: Any) -> None:
        items[index] = value

    if held == given or not isinstance(held, types.Integer):
        return as_it_is
    if not (isinstance(items, types.Array) and isinstance(value, types.Number | types.Boolean)):
        raise errors.TypingError(f"it stores {value} among {held}, which would change it")
    limits = np.iinfo(str(held))
    low, high = max(limits.min, -(2**62)), min(limits.max, 2**62)

    def within_limits(items: Any, index: Any, value: Any) -> None:
        if not low <= value <= high:
            raise OverflowError("a number does not fit in its array")
        items[index] = value

    return within_limits


@registered(compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False))
class CheckStores(compiler_machinery.FunctionPass):  # type: ignore[misc]
    _name = "plylab_check_stores"

    def __init__(self) -> None:
        compiler_machinery.FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = [new for old in block.body for new in _rewritten(old, block.scope)]
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


def _rewritten(statement: Any, scope: Any) -> list[Any]:
    if not isinstance(statement, ir.SetItem | ir.StaticSetItem):
        return [statement]
    place, index = statement.loc, getattr(statement, "index_var", statement.index)
    function, result = (scope.redefine("$store", place) for _ in range(2))
    call = ir.Expr.call(function, (statement.target, index, statement.value), (), place)
    return [
        ir.Assign(ir.Global("store", store, place), function, place),
        ir.Assign(call, result, place),
    ]
