"""Under this compiler, code computes what Python would, or else raises.

Compiled integers wrap, and compiled floats carry on with NaN where Python raises. This rewrites a
plug-in's arithmetic so that any such step raises instead, and the interpreter can take over.
"""

import math
import operator
from collections.abc import Callable, Iterable
from types import ModuleType

import numpy as np
from llvmlite import ir as llvm
from numba import extending, types
from numba.core import cgutils, compiler, errors, ir, typed_passes, untyped_passes
from numba.core.base import BaseContext
from numba.core.compiler_machinery import PassManager
from numba.core.typing import Signature

from search.jit import bitboards
from search.jit.bitboards import Bitboard, BitboardType
from search.jit.border import Body
from search.jit.functions import compilable, compiled_by_types, intrinsic, registered
from search.jit.linked_only import LinkedOnly
from search.jit.signatures import FLOAT, INTEGER, CompiledType
from search.plugins.jit.allowed_operations import check_operations
from search.plugins.jit.checked_conversions import (
    EXACT_IN_FLOAT,
    CheckConversions,
    checked_float,
    exact_float,
)
from search.plugins.jit.checked_stores import check_stores, store
from search.plugins.jit.extending import (
    compiled_only,
    compiler_pass,
    replace_statements,
)
from search.plugins.jit.ownership import is_users

_TOO_LARGE = "an integer does not fit in 64 bits"
#: Compiled, these turn even an integer into a float first.
_THROUGH_FLOATS = (round, math.ceil, math.floor, math.trunc)
#: This stands for any method. Those of a list or a `game` only hand numbers on.
_METHOD = object()


def _with_overflow_check(instruction: str) -> Body:
    def generate(
        context: BaseContext, builder: llvm.IRBuilder, signature: Signature, args: list[llvm.Value]
    ) -> llvm.Value:
        result = getattr(builder, instruction)(*args)
        with cgutils.if_unlikely(builder, builder.extract_value(result, 1)):
            context.call_conv.return_user_exc(builder, OverflowError, (_TOO_LARGE,))
        return builder.extract_value(result, 0)

    return intrinsic(lambda _, left, right: (INTEGER(INTEGER, INTEGER), generate))


_add = _with_overflow_check("sadd_with_overflow")
_sub = _with_overflow_check("ssub_with_overflow")
_mul = _with_overflow_check("smul_with_overflow")


def _power(base: int, exponent: int) -> int:
    if not 0 <= exponent <= 4096:
        raise OverflowError("a whole number's power is negative or huge")
    result = 1
    for _ in range(exponent):
        result = _mul(result, base)
    return result


def _shift_left(value: int, distance: int) -> int:
    if not 0 <= distance < 63:
        raise OverflowError(_TOO_LARGE)
    return int(_mul(value, 1 << distance))


def _shift_right(value: int, distance: int) -> int:
    if distance < 0:
        raise ValueError("negative shift count")
    return value >> min(distance, 63)


def _floor_divide(left: int, right: int) -> int:
    return int(_sub(0, left)) if right == -1 else left // right


def _bitboard_and(bits: Bitboard, mask: int) -> int:
    if mask < 0:
        raise OverflowError(_TOO_LARGE)
    return int(bitboards.low_word(bits)) & mask


_ON_INTEGERS: dict[Body, Body] = {
    operator.add: lambda left, right: _add(left, right),
    operator.sub: lambda left, right: _sub(left, right),
    operator.mul: lambda left, right: _mul(left, right),
    operator.pow: _power,
    operator.lshift: _shift_left,
    operator.rshift: _shift_right,
    operator.floordiv: _floor_divide,
}


@compilable
def _finite(value: float) -> float:
    if not abs(value) < math.inf:
        raise FloatingPointError("a number is NaN or infinite")
    return value


def _call_pow(
    context: BaseContext, builder: llvm.IRBuilder, signature: Signature, args: list[llvm.Value]
) -> llvm.Value:
    double = args[0].type
    kind = llvm.FunctionType(double, [double, double])
    power = cgutils.get_or_insert_function(builder.module, kind, "pow")
    power.attributes.add("nobuiltin")  # or LLVM swaps in forms that round otherwise
    return builder.call(power, args)


_c_pow = intrinsic(lambda _, base, exponent: (FLOAT(FLOAT, FLOAT), _call_pow))


@compilable
def _float_power(base: float, exponent: float) -> float:
    return _finite(_c_pow(base, exponent))


def _refuse_narrow_numbers(*operands: CompiledType) -> None:
    for operand in operands:
        number = types.unliteral(operand)
        if isinstance(number, types.Number | types.Array) and number not in (INTEGER, FLOAT):
            fault = "is not checked" if isinstance(number, types.Array) else "may overflow unseen"
            raise errors.TypingError(f"arithmetic on {number} {fault}")


def _unless_none(kind: CompiledType) -> CompiledType:
    """Compiled code raises on arithmetic with None, so the other type decides."""
    return kind.type if isinstance(kind, types.Optional) else kind


def _exact_operator(usual: Body, plain: Body) -> Body:
    """`usual` may be the in-place form of `plain`, which differs for a list."""

    @compiled_only
    def exact(left: CompiledType, right: CompiledType) -> Body:
        left, right = _unless_none(left), _unless_none(right)
        _refuse_narrow_numbers(left, right)
        if len({side.dtype for side in (left, right) if isinstance(side, types.List)}) > 1:
            raise errors.TypingError("it joins lists of two types, which would change one")
        whole = [isinstance(operand, types.Integer | types.Boolean) for operand in (left, right)]
        if all(whole) and plain in _ON_INTEGERS:
            return _ON_INTEGERS[plain]
        if isinstance(left, BitboardType) and whole[1] and plain is operator.rshift:
            return lambda left, right: bitboards.shift_right(left, right)
        if isinstance(left, BitboardType) and whole[1] and plain is operator.and_:
            return _bitboard_and
        if all(whole) and plain is operator.truediv:
            return lambda left, right: exact_float(left) / exact_float(right)
        if plain is operator.pow:
            return lambda left, right: checked_float(_float_power(left, right), left, right)
        if isinstance(left, types.Float) or isinstance(right, types.Float):
            if plain in (operator.add, operator.sub, operator.mul):  # as in `sign * math.inf`
                return lambda left, right: checked_float(plain(left, right), left, right)
            return lambda left, right: checked_float(_finite(plain(left, right)), left, right)
        return lambda left, right: usual(left, right)

    return exact


_ARITHMETIC = ("add", "sub", "mul", "pow", "lshift", "rshift", "floordiv", "truediv", "mod", "and")
_OPERATORS = {
    usual: _exact_operator(usual, getattr(operator, f"__{name}__"))
    for name in _ARITHMETIC
    for usual in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__"))
}


@compilable
def _order_of(bits: Bitboard, number: int) -> int:
    """Return the sign of `bits - number`."""
    if number == 0:
        return int(bool(bits))
    if bitboards.shift_right(bits, 63):
        return 1
    low = bitboards.low_word(bits)
    return int(low > number) - int(low < number)


def _exact_comparison(compare: Body) -> Body:
    @compiled_only
    def exact(left: CompiledType, right: CompiledType) -> Body:
        if {left, right} & {types.float32, types.uint64}:
            _refuse_narrow_numbers(left, right)
        if isinstance(left, BitboardType) and isinstance(right, types.Integer):
            return lambda left, right: compare(_order_of(left, right), 0)
        if isinstance(left, types.Integer) and isinstance(right, BitboardType):
            return lambda left, right: compare(0, _order_of(right, left))
        if isinstance(left, types.Integer) and isinstance(right, types.Float):
            return lambda left, right: compare(exact_float(left), right)
        if isinstance(left, types.Float) and isinstance(right, types.Integer):
            return lambda left, right: compare(left, exact_float(right))
        return lambda left, right: compare(left, right)

    return exact


_OPERATORS |= {
    compare: _exact_comparison(compare)
    for compare in (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)
}


@compiled_only
def _negated(value: CompiledType) -> Body:
    _refuse_narrow_numbers(value)
    if isinstance(value, types.Float):
        return lambda value: -value
    return lambda value: _sub(0, value)


@compiled_only
def _exact_sum(items: CompiledType) -> Body:
    if not isinstance(getattr(items, "dtype", None), types.Integer | types.Boolean):
        raise errors.TypingError("Python's sum of floats rounds otherwise; add them in a loop")
    _refuse_narrow_numbers(items.dtype)

    def total(items: Iterable[int]) -> int:
        result = 0
        for item in items:
            result = _add(result, item)
        return result

    return total


@compilable
def _check_float(value: float) -> None:
    if not abs(value) < EXACT_IN_FLOAT and abs(value) != math.inf:
        raise FloatingPointError("a number is NaN, or too large to be exact")


@compilable
def _check_integer(value: int) -> None:
    if value == -(2**63):  # which `abs` leaves negative
        raise OverflowError(_TOO_LARGE)


@compiled_only
def _checked_number(value: CompiledType, may_be_infinite: CompiledType) -> Body:
    def check_float(value: float, may_be_infinite: bool) -> None:
        _check_float(value if may_be_infinite else _finite(value))

    if isinstance(value, types.Float):
        return check_float
    if value == types.int64:
        return lambda value, may_be_infinite: _check_integer(value)
    return lambda value, may_be_infinite: None


@compiled_only
def _checked_result(
    callee: CompiledType, value: CompiledType, may_be_infinite: CompiledType
) -> Body:
    """A tuple that is called is an algorithm's `evaluate`, whose scores have been checked."""
    if isinstance(callee, types.BaseTuple):
        return lambda callee, value, may_be_infinite: None
    return lambda callee, value, may_be_infinite: _checked_number(value, may_be_infinite)


def _exact_extreme(choose: Callable[[float, float], float]) -> Body:
    """A search takes the higher or lower of two floats at each node, and that needs few checks."""

    def of_floats(left: float, right: float) -> float:
        if not (left == left) & (right == right):  # one test, and so one branch
            raise FloatingPointError("a number is NaN")
        return choose(left, right)

    def of_any(left: float, right: float) -> float:
        _checked_number(left, True)
        _checked_number(right, True)
        result = choose(left, right)
        _checked_number(result, True)
        return result

    @compiled_only
    def extreme(left: CompiledType, right: CompiledType) -> Body:
        _refuse_narrow_numbers(*{left, right} & {types.float32, types.uint64})
        return of_floats if left == right == FLOAT else of_any

    return extreme


_exact_max, _exact_min = _exact_extreme(max), _exact_extreme(min)


def _extreme_called(call: ir.Expr, named: dict[str, object]) -> Body | None:
    if call.kws or call.vararg or len(call.args) != 2:
        return None
    callee = named.get(call.func.name)
    return _exact_max if callee is max else _exact_min if callee is min else None


@compiler_pass
def _check_arithmetic(state: compiler.StateDict) -> None:
    named: dict[str, object] = {}  # the variables that hold a global, or one's attribute
    replace_statements(state.func_ir, lambda statement, scope: _rewritten(statement, scope, named))


def _rewritten(statement: ir.Stmt, scope: ir.Scope, named: dict[str, object]) -> list[ir.Stmt]:
    if not isinstance(statement, ir.Assign):
        return [statement]
    value, target, place = statement.value, statement.target, statement.loc
    statements: list[ir.Stmt] = []

    def variable(content: ir.Inst) -> ir.Var:
        statements.append(ir.Assign(content, scope.redefine("$exact", place), place))
        return statements[-1].target

    def call(function: Body, *arguments: ir.Var) -> ir.Expr:
        callee = variable(ir.Global(function.__name__, function, place))
        return ir.Expr.call(callee, arguments, (), place)

    kind = getattr(value, "op", None) if isinstance(value, ir.Expr) else None
    if isinstance(value, ir.Global | ir.FreeVar):
        if value.value is sum:
            statement.value = ir.Global("sum", _exact_sum, place)
        elif value.value is math.pow:
            statement.value = ir.Global("pow", _float_power, place)
        else:
            named[target.name] = _vetted(value.name, value.value)
    elif isinstance(value, ir.Var) and value.name in named:
        named[target.name] = named[value.name]
    elif isinstance(value, ir.Const):
        _vetted("a constant", value.value)
    elif kind == "getattr":
        owner = named.get(value.value.name)
        if owner is math and value.attr == "pow":
            statement.value = ir.Global("pow", _float_power, place)
        elif isinstance(owner, ModuleType):
            named[target.name] = _vetted(value.attr, getattr(owner, value.attr, None))
        else:
            named[target.name] = _METHOD
    elif kind in ("binop", "inplace_binop") and value.fn in _OPERATORS:
        statement.value = call(_OPERATORS[value.fn], value.lhs, value.rhs)
    elif kind == "unary" and value.fn is operator.neg:
        statement.value = call(_negated, value.value)
    elif kind == "call" and (extreme := _extreme_called(value, named)):
        statement.value = call(extreme, *value.args)
    elif (
        kind == "call"
        and not is_users(callee := named.get(value.func.name))
        and callee is not store
        and callee is not _METHOD
    ):
        is_lenient = any(callee is function for function in (float, max, min, abs, np.full))
        lenient = variable(ir.Const(is_lenient, place))
        for argument in value.args:
            variable(call(_checked_number, argument, lenient))
            if any(callee is function for function in _THROUGH_FLOATS):
                variable(call(exact_float, argument))
        statements.append(statement)
        variable(call(_checked_result, value.func, target, lenient))
        return statements
    return [*statements, statement]


def _vetted(name: str, value: object) -> object:
    if isinstance(value, float) and math.isnan(value):
        raise errors.TypingError(f"`{name}` would not act as it does in Python")
    if type(value) is int and not -(2**63) <= value < 2**63:
        raise errors.TypingError(_TOO_LARGE)
    return value


@compiler_pass
def _check_operations(state: compiler.StateDict) -> None:
    ands = [_OPERATORS[usual] for usual in (operator.and_, operator.iand)]
    signs = (operator.add, operator.iadd, operator.sub, operator.isub)
    check_operations(state, ands, [_OPERATORS[usual] for usual in signs])


class ExactCompiler(LinkedOnly):
    lowering = CheckConversions

    def define_pipelines(self) -> list[PassManager]:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(check_stores, untyped_passes.WithLifting)
        passes.add_pass_after(_check_arithmetic, untyped_passes.InlineClosureLikes)
        passes.add_pass_after(_check_operations, typed_passes.NopythonTypeInference)
        passes.finalize()
        return [passes]


def _shift_of_a_set(bits: CompiledType, cell: CompiledType) -> Body | None:
    if isinstance(bits, BitboardType) and isinstance(cell, types.Integer):
        return lambda bits, cell: bitboards.shift_right(bits, cell)
    return None


def _mask_of_a_set(bits: CompiledType, mask: CompiledType) -> Body | None:
    is_fit = isinstance(bits, BitboardType) and isinstance(mask, types.Integer)
    return _bitboard_and if is_fit else None


# Code that is marked `@numba.njit` keeps Numba's own operators, and tests a cell with these two.
compiled_by_types(_shift_of_a_set, {})(operator.rshift)
compiled_by_types(_mask_of_a_set, {})(operator.and_)


def _is_true(value: float | None) -> bool:
    return value is not None and value + 0 != 0


def _truth_of_optional(value: CompiledType) -> Body | None:
    return _is_true if isinstance(value, types.Optional) else None


# Numba cannot take the truth of a number that may be None, as in `limits.nodes or 1000`.
compiled_by_types(_truth_of_optional, {})(operator.truth)


@registered(extending.lower_builtin(bool, types.Optional))
def _lower_truth(
    context: BaseContext, builder: llvm.IRBuilder, signature: Signature, args: list[llvm.Value]
) -> llvm.Value:
    return context.compile_internal(builder, _is_true, signature, args)
