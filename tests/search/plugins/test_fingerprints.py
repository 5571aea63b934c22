"""A fingerprint changes with all that compiled code would freeze, or else there is none."""

import sys
from types import ModuleType

import numpy as np
import pytest

from search.plugins.jit.fingerprints import fingerprint
from search.plugins.jit.ownership import MODULE_PREFIX


def function_of(source, generation=0, **values):
    names = {"__name__": f"{MODULE_PREFIX}0123456789ab{generation}_0", **values}
    exec(source, names)
    return names["score"]


def module_with(weight):
    module = ModuleType("installed")
    module.weight = weight
    return module


GLOBAL = "def score(): return DATA"
SOURCES = [
    GLOBAL,
    "def score(weight=DATA): return weight",
    "def helper(): return DATA\ndef score(): return helper()",
    "def score(): return [DATA for _ in range(2)]",
    "def make(weight): return lambda: weight\nscore = make(DATA)",
    "import collections\nPair = collections.namedtuple('Pair', 'a', defaults=[DATA])\n"
    "def score(): return Pair().a",
]


@pytest.mark.parametrize("source", SOURCES)
def test_it_follows_the_data_and_not_the_generation(source):
    one = fingerprint(function_of(source, DATA=1))
    assert one is not None
    assert fingerprint(function_of(source, generation=12, DATA=1)) == one
    assert fingerprint(function_of(source, DATA=2)) not in (one, None)


def test_values_that_python_calls_equal_are_told_apart():
    arrays = [np.zeros(2), np.zeros(2, int), np.zeros((1, 2)), np.float64(0)]
    values = [0, 0.0, -0.0, False, "0", b"0", (0,), ((0,),), None, 10**5000, *arrays]
    found = {fingerprint(function_of(GLOBAL, DATA=value)) for value in values}
    assert len(found - {None}) == len(values)


def test_it_follows_a_module_into_the_function_that_reads_it():
    source = "def read(module): return module.weight\ndef score(): return read(DATA)"
    found = {fingerprint(function_of(source, DATA=module_with(weight))) for weight in (1, 1, 2)}
    assert len(found - {None}) == 2


@pytest.mark.parametrize("value", [object(), {}, np.array([None]), sys.stdout, pytest.approx])
def test_what_it_does_not_understand_has_none(value):
    assert fingerprint(function_of(GLOBAL, DATA=value)) is None


def test_data_that_has_changed_in_this_process_never_has_one_again():
    score = function_of(GLOBAL, DATA=(data := np.zeros(2)))
    assert fingerprint(score) is not None
    data[0] = 1
    assert fingerprint(score) is None
    data[0] = 0
    assert fingerprint(score) is None
