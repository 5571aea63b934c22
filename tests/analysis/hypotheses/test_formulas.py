from fractions import Fraction

import numpy as np
import pytest

from analysis.hypotheses.formulas import Formula

ROW = {"b": np.int64(35), "agent_depth": 13, "gap": None, "name": "3"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("b ** agent.depth", 35**13),
        ("(b ** (agent_depth + 1) - 1) / (b - 1)", sum(35**ply for ply in range(14))),
        ("b ** ceil(agent_depth / 2) + b ** floor(agent_depth / 2) - 1", 35**7 + 35**6 - 1),
        ("max(-b, 0.1) * 3", Fraction(3, 10)),
        ("sqrt(b + 1) % 4 // 1", 2),
    ],
)
def test_arithmetic_is_exact(text, value):
    assert Formula(text).value(ROW) == value


@pytest.mark.parametrize(
    "text",
    ["9**9**9**9", "2**999 * 2**999", "b / 0", "log(0)", "(-1) ** 0.5", "gap + 1", "name", "1e999"],
)
def test_a_formula_without_a_value_gives_none(text):
    assert Formula(text).value(ROW) is None


@pytest.mark.parametrize(
    "text",
    [
        *(
            "__import__('os').system('true')",
            "open('x')",
            "[1] * 10**9",
            "'a' * 9",
            "b if b else 1",
        ),
        *("(lambda: 1)()", "b[0]", "abs(b).real", "1 << 99", "b ^ 2", "b +", "", "max(1)", "\0"),
        *("(" * 99 + "1", "1+" * 200 + "1"),
    ],
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(ValueError, match=r"formula|power"):
        Formula(text)
