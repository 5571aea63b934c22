import collections
import dataclasses
import enum

import pytest

from search.games.state_keys import state_key


def with_attribute(base, content, last):
    state = type("State", (base,), {})(content)
    state.last = last
    return state


@dataclasses.dataclass
class Forgetful:
    heap: int
    last: int

    def __getstate__(self):
        return {"heap": self.heap}


@dataclasses.dataclass(slots=True)
class Knight:
    cell: int


@dataclasses.dataclass(slots=True)
class Bishop:
    cell: int


Side = enum.Enum("Side", "WHITE BLACK")


@pytest.mark.parametrize(
    "make",
    [
        *(
            lambda n, base=base: with_attribute(base, [5], n)
            for base in (list, tuple, set, frozenset, collections.deque)
        ),
        lambda n: with_attribute(int, 5, n),
        lambda n: with_attribute(str, "xo", n),
        lambda n: with_attribute(dict, {1: 2}, n),
        lambda n: Forgetful(5, n),
        lambda n: (Knight, Bishop)[n](5),
        Knight,
        lambda n: list(Side)[n],
        lambda n: collections.OrderedDict.fromkeys([n, 1 - n]),
        lambda n: (5, lambda: n),
    ],
)
def test_a_key_covers_all_of_a_state(make):
    assert state_key(make(0)) == state_key(make(0)) != state_key(make(1))


@pytest.mark.parametrize("hidden", [object(), iter([1])])
def test_a_state_whose_content_is_hidden_has_no_key(hidden):
    with pytest.raises(TypeError, match="hidden"):
        state_key((1, hidden))
