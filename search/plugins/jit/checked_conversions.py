"""Raise where compiled code would round an integer that Python keeps whole.

A variable, a list or a result that may hold a float has that type throughout, so Numba converts
each integer that is put there. Any whole float up to 2^53 may therefore stand for an integer.
"""

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, compiler_machinery

from search.jit.border import Body, Builder, CompiledType, Llvm
from search.jit.freeing import FreeingLower, FreeOnError
from search.jit.functions import compilable
from search.jit.signatures import FLOAT, INTEGER, is_same_type
from search.plugins.jit.extending import compiled_only

#: A float holds every integer up to this.
EXACT_IN_FLOAT = 2**53
_INEXACT = "an integer is too large to be exact as a float"


@compilable
def exact_float(value: float) -> float:
    """Python compares and divides whole numbers exactly, where compiled code converts them."""
    if not -EXACT_IN_FLOAT <= value <= EXACT_IN_FLOAT:
        raise OverflowError(_INEXACT)
    return value


@compiled_only
def _is_large_integer(value: CompiledType) -> Body:
    if isinstance(value, types.Integer):
        return lambda value: not -EXACT_IN_FLOAT <= value <= EXACT_IN_FLOAT
    return lambda value: False


@compiled_only
def _may_be_integer(value: CompiledType) -> Body:
    if isinstance(value, types.Float):
        return lambda value: abs(value) <= EXACT_IN_FLOAT and value == int(value)
    return lambda value: True


@compilable
def checked_float(result: float, left: float, right: float) -> float:
    """Return an operator's result, unless it is NaN or Python might not have rounded it."""
    if not abs(result) < EXACT_IN_FLOAT or _is_large_integer(left) or _is_large_integer(right):
        if result != result:
            raise FloatingPointError("a number is NaN")
        if _may_be_integer(left) and _may_be_integer(right):
            raise OverflowError(_INEXACT)
    return result


class _CheckingLower(FreeingLower):
    def init(self) -> None:
        super().init()
        # Each function is lowered with its own copy of the context.
        self.context.cast = self._checked_cast

    def _checked_cast(
        self, builder: Builder, value: Llvm, source: CompiledType, target: CompiledType
    ) -> Llvm:
        is_users_code = builder is getattr(self, "builder", None)
        if is_users_code and is_same_type(source, INTEGER) and target == FLOAT:
            shifted = builder.add(value, llvm.Constant(value.type, EXACT_IN_FLOAT))
            is_inexact = builder.icmp_unsigned(">", shifted, value.type(2 * EXACT_IN_FLOAT))
            with cgutils.if_unlikely(builder, is_inexact):
                self.call_conv.return_user_exc(builder, OverflowError, (_INEXACT,))
        return type(self.context).cast(self.context, builder, value, source, target)


class CheckConversions(FreeOnError):
    _name = "plylab_check_conversions"
    lowering_class = _CheckingLower


compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)(CheckConversions)
