"""A plug-in is compiled only if it keeps to these operations.

For each one, tests/search/plugins/test_allowed_operations.py compares compiled code with Python.
"""

import math
import operator
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numba import types
from numba.core import errors, ir

from search.jit.bitboards import BitboardType
from search.plugins.jit.ownership import is_users

_ONE_NUMBER = (
    *(abs, bool, float, int, round),
    *(math.ceil, math.fabs, math.floor, math.trunc, math.isfinite, math.isinf, math.isnan),
    *(math.sqrt, math.exp, math.expm1, math.log, math.log1p, math.log2, math.log10, math.erf),
    *(math.sin, math.cos, math.tan, math.atan, math.tanh),
)
#: The most arguments of each. `round(x, n)` is missing, since Numba rounds it otherwise.
FUNCTIONS: dict[Any, float] = {
    **dict.fromkeys([*_ONE_NUMBER, len, list, sorted, np.argmax, np.argmin], 1),
    **dict.fromkeys([divmod, enumerate, math.gcd], 2),
    **dict.fromkeys([max, min, range, slice, zip], math.inf),
}
ARRAY_MAKERS = (np.zeros, np.ones, np.full)
LIST_METHODS = ("append", "count", "extend", "index", "insert", "pop", "reverse", "sort")
#: Arithmetic is not here: checked_arithmetic.py has replaced it with calls of its own.
OPERATORS = (
    *(operator.or_, operator.ior, operator.xor, operator.ixor, operator.invert, operator.not_),
    *(operator.contains, operator.is_, operator.is_not),
)
#: These expressions only move values about.
_PLUMBING = {
    *("build_list", "build_tuple", "getattr", "getitem", "static_getitem", "cast", "phi", "null"),
    *("getiter", "iternext", "pair_first", "pair_second", "exhaust_iter", "undef"),
}


def check_operations(state: Any, ands: Collection[Any], sums: Collection[Any]) -> None:
    """Raise unless a typed function keeps to the list. `ands` and `sums` stand for & and for ±."""
    statements = [line for block in state.func_ir.blocks.values() for line in block.body]
    type_of = state.typemap
    has_numpy = any(isinstance(kind, types.Array) for kind in type_of.values()) or any(
        value is np for value in state.func_id.func.__globals__.values()
    )
    for expression in _expressions(statements):
        fault = _fault(expression, type_of)
        if has_numpy and _callee(expression, type_of) in sums:
            operands = [type_of[operand.name] for operand in expression.args]
            if all(isinstance(operand, types.Boolean) for operand in operands):
                fault = (
                    "a sum of two truth values with no int(), beside NumPy,"  # True + True is True
                )
        if fault:
            _refuse(fault, expression)
    _check_complements(statements, type_of, ands)


def _refuse(what: str, place: Any) -> None:
    raise errors.TypingError(f"{what} is not known to act as it does in Python", loc=place.loc)


def _expressions(statements: list[Any]) -> Iterator[Any]:
    values = (line.value for line in statements if isinstance(line, ir.Assign))
    return (value for value in values if isinstance(value, ir.Expr))


def _callee(expression: Any, type_of: Any) -> Any:
    if getattr(expression, "op", None) != "call":
        return None
    return getattr(type_of[expression.func.name], "typing_key", None)


def _fault(expression: Any, type_of: Any) -> str | None:
    if expression.op == "call":
        return _call_fault(expression, type_of)
    if expression.op not in ("binop", "inplace_binop", "unary"):
        return None if expression.op in _PLUMBING else f"`{expression.op}`"
    operands = [type_of[operand.name] for operand in expression.list_vars()]
    is_allowed = expression.fn in OPERATORS and not any(
        isinstance(operand, types.Array) for operand in operands
    )
    if expression.fn in (operator.is_, operator.is_not):
        is_allowed = types.none in operands
    if expression.fn is operator.invert:
        is_allowed = (
            isinstance(operands[0], BitboardType) or types.unliteral(operands[0]) == types.int64
        )
    if expression.fn is operator.contains:  # which would compare an integer as a float
        is_allowed = (
            len({isinstance(getattr(kind, "dtype", kind), types.Float) for kind in operands}) == 1
        )
    if types.uint64 in operands:
        is_allowed = False
    return None if is_allowed else f"`{expression.fn.__name__}` on {operands[0]}"


def _call_fault(call: Any, type_of: Any) -> str | None:
    kind, callee = type_of[call.func.name], _callee(call, type_of)
    if isinstance(kind, types.NamedTupleClass | types.ExceptionClass | types.Dispatcher):
        return None  # by `@numba.njit`, the user has chosen Numba's meaning
    if any(callee is maker for maker in ARRAY_MAKERS):
        return None
    callee = getattr(kind, "instance_class", callee)  # such as an algorithm's `evaluate`
    if is_users(callee) or str(getattr(callee, "__module__", "")).startswith("search."):
        return None
    name = getattr(callee, "__name__", None) or callee or kind
    if name in ("mark_try_block", "end_try_block", "exception_check", "exception_match"):
        return "`try`"  # which would catch the errors that stand for an overflow
    if call.kws or call.vararg:
        return f"`{name}` with named or starred arguments"
    if isinstance(kind, types.BoundFunction):
        method = str(callee[-1] if isinstance(callee, tuple) else callee).rpartition(".")[2]
        is_allowed = isinstance(kind.this, types.List) and method in LIST_METHODS
        return None if is_allowed else f"`{method}` of {kind.this}"
    if callee not in FUNCTIONS:
        return f"`{name}`"
    if len(call.args) > FUNCTIONS[callee]:
        return f"`{name}` with {len(call.args)} arguments"
    for operand in (type_of[argument.name] for argument in call.args):
        is_odd = operand in (types.float32, types.uint64) or isinstance(operand, types.Complex)
        is_odd &= (callee, operand) != (float, types.float32)
        if is_odd or (isinstance(operand, types.Array) and callee in _ONE_NUMBER):
            return f"`{name}` of {operand}"
    return None


def _check_complements(statements: list[Any], type_of: Any, ands: Collection[Any]) -> None:
    """`~cells` is negative in Python and not when compiled, so it may only be masked with `&`."""
    negative: set[str] = set()
    for line in statements * 2:  # twice, for a loop that uses a variable before it sets it
        value: Any = line.value if isinstance(line, ir.Assign) else None
        read = value.list_vars() if isinstance(value, ir.Expr) else line.list_vars()
        if isinstance(value, ir.Var):
            if value.name in negative:
                negative.add(line.target.name)
        elif _callee(value, type_of) in ands:
            if all(operand.name in negative for operand in value.args):
                negative.add(line.target.name)
        elif (value is None or isinstance(value, ir.Expr)) and any(
            v.name in negative for v in read
        ):
            _refuse("`~` of a set of cells, outside `&`,", line)
        elif _is_complement(value) and isinstance(type_of[line.target.name], BitboardType):
            negative.add(line.target.name)


def _is_complement(value: Any) -> bool:
    return isinstance(value, ir.Expr) and value.op == "unary" and value.fn is operator.invert
