"""Python's `in`, for every kind of collection that a game's `moves` may return."""

from collections.abc import Collection

from numba import types

from search.jit.bitboards import CellsType, has_cell
from search.jit.border import Body, CompiledType
from search.jit.functions import compiled_by_types


def _look_at_each(moves: Collection[object], move: object) -> bool:
    for listed in moves:  # noqa: SIM110, since Numba has no `any`
        if listed == move:
            return True
    return False


def _choose(moves: CompiledType, move: CompiledType) -> Body:
    if isinstance(moves, CellsType) and isinstance(move, types.Integer):
        return lambda moves, move: has_cell(moves, move)
    return _look_at_each


@compiled_by_types(_choose)
def is_among(moves: Collection[object], move: object) -> bool:
    """Say whether `move` is one of `moves`. For a set of cells, that tests one bit."""
    return move in moves
