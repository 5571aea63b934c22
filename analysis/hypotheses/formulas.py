"""A formula is arithmetic over columns. It may come from anyone, so it is never run as code."""

import ast
import math
import operator
import warnings
from collections.abc import Callable
from fractions import Fraction

from analysis.row_types import Row

MAX_LENGTH = 200
#: No step may give a number with more binary digits, so each takes microseconds.
_MAX_BITS = 1000


_Function = Callable[..., Fraction | float]


def _power(base: Fraction, exponent: Fraction) -> Fraction | float:
    if exponent.denominator == 1 and abs(exponent) * _bits(base) <= 2 * _MAX_BITS:
        return base**exponent.numerator
    return math.pow(base, exponent)


_OPERATORS: dict[type, _Function] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
#: Each function is given with its number of arguments.
_FUNCTIONS: dict[str, tuple[_Function, int]] = {
    "abs": (abs, 1),
    "ceil": (math.ceil, 1),
    "floor": (math.floor, 1),
    "sqrt": (math.sqrt, 1),
    "log": (math.log, 1),
    "log2": (math.log2, 1),
    "min": (min, 2),
    "max": (max, 2),
}
_ALLOWED = (
    "a formula has numbers, columns, + - * / // % **, and "
    f"{', '.join(_FUNCTIONS)}; min and max take two arguments, and the others one"
)

_Term = Callable[[Row], Fraction]


class Formula:
    """Whole numbers and fractions stay exact. Making one raises ValueError if it is no formula."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"a formula has at most {MAX_LENGTH} characters")
        if "^" in text:
            raise ValueError("write a power with **, not ^")
        self.text = " ".join(text.split())
        self.columns: list[str] = []
        try:
            with warnings.catch_warnings(action="error"):
                tree = ast.parse(self.text, mode="eval")
        except (SyntaxError, ValueError, MemoryError):
            raise ValueError(f"cannot read {self.text!r}; {_ALLOWED}") from None
        self._term = self._read(tree.body)

    def value(self, row: Row) -> Fraction | None:
        """Return None if there is none, as with a gap, a division by zero, or a huge number."""
        try:
            return self._term(row)
        except (ArithmeticError, ValueError, TypeError):
            return None

    def _read(self, node: ast.expr) -> _Term:
        match node:
            case ast.Constant(value=int() | float() as number):
                return lambda _: _exact(number)
            case ast.Name() | ast.Attribute() if (
                column := ast.unparse(node).replace(".", "_")
            ).isidentifier():
                if column not in self.columns:
                    self.columns.append(column)
                return lambda row: _exact(row[column])
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return self._applying(_OPERATORS[type(sign)], [left, right])
            case ast.UnaryOp(unary_sign, operand) if type(unary_sign) in _OPERATORS:
                return self._applying(_OPERATORS[type(unary_sign)], [operand])
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                function, count = _FUNCTIONS[name]
                if len(arguments) == count:
                    return self._applying(function, arguments)
        raise ValueError(f"{ast.unparse(node)} is not allowed; {_ALLOWED}")

    def _applying(self, function: _Function, nodes: list[ast.expr]) -> _Term:
        terms = list(map(self._read, nodes))
        return lambda row: _exact(function(*(term(row) for term in terms)))


def _exact(value: object) -> Fraction:
    value = value.item() if hasattr(value, "item") else value  # NumPy's integers wrap around
    if not isinstance(value, int | float | Fraction):
        raise TypeError("it is no number")
    number = Fraction(repr(value) if isinstance(value, float) else value)  # 0.1 is a tenth
    if _bits(number) > _MAX_BITS:
        raise OverflowError
    return number


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())
