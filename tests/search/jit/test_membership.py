import random

import numba
import pytest

from search.games.boards.cell_sets import cells
from search.jit.bitboards import Bitboard
from search.jit.membership import is_among


@pytest.mark.parametrize("size", [64, 128, 256])
def test_a_cell_is_found_as_python_finds_it(size):
    compiled = numba.njit(lambda bits, cell: is_among(cells(bits), cell))
    members = {0, size - 1, *random.Random(size).sample(range(size), size // 2)}
    for cell in [*range(-size - 2, 2 * size + 2), 2**62, -(2**63), 0.0, 0.5]:
        assert compiled(Bitboard.of(members, size), cell) == (cell in members)
