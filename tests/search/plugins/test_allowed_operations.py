"""Each operation that a compiled plug-in may use gives Python's result, or else raises."""

import contextlib
import itertools
import math
import random

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

from search.jit.bitboards import Bitboard
from search.plugins.jit import allowed_operations as allowed
from search.plugins.jit.copies import compiled_exactly
from search.plugins.jit.ownership import MODULE_PREFIX

CHANCE = random.Random(0)
EDGES = [0, 1, 2, 3, 7, 10, 62, 63, 64, 2**31, 2**53, 2**53 + 1, 2**62, 2**63 - 1]
NUMBERS = {
    "i": [*EDGES, *(-n for n in EDGES), -(2**63), *(CHANCE.randint(-99, 99) for _ in range(10))],
    "f": [
        *(0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.0, 2.5, 3.0, 0.1, 1e-320, 2.0**53, 1e308),
        *(math.inf, -math.inf, *(CHANCE.uniform(-9, 9) for _ in range(60))),
    ],
    "b": [False, True],
}

OF_ONE = [
    f"{'math.' if function.__module__ == 'math' else ''}{function.__name__}(a)"
    for function, most in allowed.FUNCTIONS.items()
    if most == 1 and function not in (len, list, sorted, np.argmax, np.argmin)
]
OF_ONE += ["-a", "not a", "a ** 2", "a ** 3", "a ** 0.5", "2.0 ** a", "10.0 ** a", "a / 3"]
ARITHMETIC = [f"a {sign} b" for sign in "+ - * / // % ** < <= == != >= >".split()]  # noqa: SIM905
ARITHMETIC += ["min(a, b)", "max(a, b)", "math.pow(a, b)", "divmod(a, b)"]
ON_BITS = [f"a {sign} b" for sign in ("&", "|", "^", "<<", ">>")]
ON_INTEGERS = [
    *(
        "~a",
        "math.gcd(a, b)",
        "sum([a, b, a])",
        "sorted([a, b, 1])",
        "a in (b, 1)",
        "a is None",
        "a is not None",
    ),
    *("list(range(a % 9, b % 9 - 4, -2))", "len(range(a % 9, b % 9))", "max([a, b, 3])"),
    *("[i + x for i, x in enumerate((a, b), 5)]", "[x - y for x, y in zip((a, b), [b, 1, 2])]"),
    *("[1, 2, 3][a]", "[1, 2, 3][a:b]", "(1, 2, 3)[a]", "(a, b) < (b, a)", "[a] + [b] * 2"),
    *("c.append(a) or c", "c.count(a)", "c.extend([a, b]) or c", "c.index(a)", "c.pop(a)"),
    *("c.insert(a, b) or c", "c.reverse() or c", "c.sort() or c"),
    *(f"np.{name}(np.full(3, a) if b else np.ones(2, np.int64))" for name in ("argmax", "argmin")),
]
CASES = [
    *itertools.product(OF_ONE, ["ib", "fb"]),
    *itertools.product(ARITHMETIC, ["ii", "if", "fi", "ff"]),
    *itertools.product([*ON_BITS, "a + b", "a - b", "a * b", "max(a, b)"], ["bb", "bi"]),
    *itertools.product([*ON_BITS, *ON_INTEGERS], ["ii"]),
]


def both_forms(body):
    names = {"__name__": MODULE_PREFIX, "math": math, "TABLE": np.arange(3)} | (
        {"np": np} if "np." in body else {}
    )
    exec(f"def function(a, b):\n    {body}", names)
    function = compiled_exactly(names["function"])
    return function, numba.njit(lambda a, b: function(a, b))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("expression", "kinds"), CASES)
def test_compiled_code_agrees_with_python_or_raises(expression, kinds):
    start = "c = [3, b, 1]; " if expression.startswith("c.") else ""
    python, compiled = both_forms(f"{start}return {expression}")
    compared = 0
    for arguments in itertools.product(*(NUMBERS[kind] for kind in kinds)):
        try:
            result = compiled(*arguments)
        except (ArithmeticError, ValueError, IndexError):
            continue
        assert result == python(*arguments), arguments
        compared += 1
    assert compared


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "body",
    [
        "c = a if b else 0.5; return c",
        "c = [0.5]; c.append(a); return c[b]",
        "c = [0.5, 0.5]; c[b] = a; return c[b]",
        "c = (a, 1) if b else (0.5, 1); return c[0]",
        "c = a % 2**40 if b else 0.5; return c * c % 1000",
        "c = a % 2**40 if b else 0.5; return c * c - (c * c - 1)",
        "c = a % 2**20 if b else 0.5; return c**3 - (c**3 - 1)",
        "c = -(2**53) if b else 0.5; return a + c",
        "c = 7 if b else 0.5; return a // c",
        "c = [0.5]; c.extend([a]); return c[b]",
        "c = [0.5]; c.insert(1, a); return c[b]",
        "c = [a if i else 0.5 for i in range(2)]; return c[b]",
        "return max(a, -math.inf)",
        "\n    if b: return a\n    return 0.5",
    ],
)
def test_an_integer_that_shares_a_place_with_floats_stays_whole_or_raises(body):
    """If the error in a list's method frees the list twice, this aborts, on Numba 0.61."""
    python, compiled = both_forms(body)
    compared = 0
    for number in [*NUMBERS["i"], 2**40 - 1]:
        with contextlib.suppress(ArithmeticError):
            assert compiled(number, 1) == python(number, 1)
            compared += 1
    assert compared > 10


@pytest.mark.parametrize("body", ["c = c + [a]", "c += [a]", "c[b:] = [a]"])
def test_a_list_of_integers_is_not_joined_to_one_of_floats(body):
    _, compiled = both_forms(f"c = [0.5, 0.5]; {body}; return c")
    with pytest.raises(TypingError, match="which would change"):
        compiled(1, 1)


def test_the_comparison_leaves_out_nothing_that_is_allowed():
    tried = " ".join(expression for expression, _ in CASES)
    names = [function.__name__ for function in allowed.FUNCTIONS if function is not slice]
    assert [name for name in [*names, *allowed.LIST_METHODS] if f"{name}(" not in tried] == []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "body",
    [
        "return round(a / b, 3)",
        "return math.hypot(a, b)",
        "return np.mean(TABLE)",
        "return TABLE.sum()",
        "return np.int8(a)",
        "return hash(a)",
        "return [x for x in {a, b}][0]",
        "return ~(a > b)",
        "return a is b",
        "return a in (0.5, 1.0)",
        "return (TABLE[0] < a) + (TABLE[1] < a)",
        "return sorted([a, b], reverse=True)[0]",
        "try: return a * b\n    except Exception: return 0",
    ],
)
def test_anything_else_is_not_compiled(body):
    with pytest.raises(TypingError, match="not known to act as it does in Python"):
        both_forms(body)[1](1, 2)


def test_the_complement_of_a_set_of_cells_may_only_be_masked():
    full, one = Bitboard.of(range(64), 64), Bitboard.of([0], 64)
    assert both_forms("c = ~b; return bool(a & c & ~b)")[1](full, one) is True
    with pytest.raises(TypingError, match="outside `&`"):
        both_forms("return bool(~a & ~b)")[1](full, one)


@pytest.mark.parametrize("sign", ["==", "!=", "<", ">="])
def test_a_set_of_cells_compares_with_a_number_as_in_python(sign):
    python, compiled = both_forms(f"return a {sign} b, b {sign} a")
    for cells, number in itertools.product([[], [0], [0, 2], [62], [63], [1, 70]], NUMBERS["i"]):
        bits = Bitboard.of(cells, 128)
        assert compiled(bits, number) == python(bits, number)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "kind", ["int8", *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("int64", "bool_"))]
)
def test_a_number_is_stored_in_an_array_as_numpy_stores_it_or_else_raises(kind):
    python, compiled = both_forms(f"c = np.zeros(2, np.{kind}); c[b] = a; return c")
    stored = 0
    for number in NUMBERS["i"] + NUMBERS["f"]:
        with contextlib.suppress(ArithmeticError):
            assert compiled(number, 1).tolist() == python(number, 1).tolist()
            stored += 1
    assert stored > 60
    with pytest.raises(IndexError):
        compiled(0, 2)
