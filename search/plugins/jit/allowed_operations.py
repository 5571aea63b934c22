"""A plug-in is compiled only if it keeps to these operations.

For each one, tests/search/plugins/test_allowed_operations.py compares compiled code with Python.
"""

import math
import operator
from collections.abc import Collection, Iterator, Mapping

import numpy as np
from numba import types
from numba.core import compiler, errors, ir

from search.jit.bitboards import BitboardType
from search.jit.border import Body
from search.jit.signatures import CompiledType
from search.plugins.jit.ownership import is_users

#: The compiled type of each variable of a function.
TypeMap = Mapping[str, CompiledType]

_ONE_NUMBER = (
    *(abs, bool, float, int, round),
    *(math.ceil, math.fabs, math.floor, math.trunc, math.isfinite, math.isinf, math.isnan),
    *(math.sqrt, math.exp, math.expm1, math.log, math.log1p, math.log2, math.log10, math.erf),
    *(math.sin, math.cos, math.tan, math.atan, math.tanh),
)
#: The most arguments of each. `round(x, n)` is missing, since Numba rounds it otherwise.
FUNCTIONS: dict[Body, float] = {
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


def check_operations(
    state: compiler.StateDict, ands: Collection[Body], sums: Collection[Body]
) -> None:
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
                # In NumPy, True + True is True.
                fault = "a sum of two truth values with no int(), beside NumPy,"
        if fault:
            _refuse(fault, expression)
    _check_complements(statements, type_of, ands)


def _refuse(what: str, place: ir.Inst) -> None:
    raise errors.TypingError(f"{what} is not known to act as it does in Python", loc=place.loc)


def _expressions(statements: list[ir.Stmt]) -> Iterator[ir.Expr]:
    values = (line.value for line in statements if isinstance(line, ir.Assign))
    return (value for value in values if isinstance(value, ir.Expr))


def _callee(expression: ir.Expr, type_of: TypeMap) -> object:
    if getattr(expression, "op", None) != "call":
        return None
    return getattr(type_of[expression.func.name], "typing_key", None)


def _fault(expression: ir.Expr, type_of: TypeMap) -> str | None:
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


def _call_fault(call: ir.Expr, type_of: TypeMap) -> str | None:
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


def _check_complements(statements: list[ir.Stmt], type_of: TypeMap, ands: Collection[Body]) -> None:
    """`~cells` is negative in Python and not when compiled, so it may only be masked with `&`."""
    negative: set[str] = set()
    for line in statements * 2:  # twice, for a loop that uses a variable before it sets it
        value = line.value if isinstance(line, ir.Assign) else None
        read = value.list_vars() if isinstance(value, ir.Expr) else line.list_vars()
        reads_negative = any(variable.name in negative for variable in read)
        if isinstance(value, ir.Var):
            if value.name in negative:
                negative.add(line.target.name)
        elif _callee(value, type_of) in ands:
            if all(operand.name in negative for operand in line.value.args):
                negative.add(line.target.name)
        elif (value is None or isinstance(value, ir.Expr)) and reads_negative:
            _refuse("`~` of a set of cells, outside `&`,", line)
        elif _is_complement(value) and isinstance(type_of[line.target.name], BitboardType):
            negative.add(line.target.name)


def _is_complement(value: ir.Inst) -> bool:
    return isinstance(value, ir.Expr) and value.op == "unary" and value.fn is operator.invert
