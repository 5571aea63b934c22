"""A tag stands for one of a position's moves in a few bits, and tags rise in the order of play.

In general the tag is the move's rank, so the moves themselves may be any numbers in any order.
Cells come in rising order and are small, so each is its own tag, which saves looking it up.
"""

from collections.abc import Iterable

from numba import types

from search.jit.bitboards import CellsType
from search.jit.border import Body, CompiledType
from search.jit.functions import compiled_by_types

TAG_BITS = 10


def _are_their_own_tags(moves: CompiledType) -> bool:
    return isinstance(moves, CellsType) and moves.width <= 2**TAG_BITS


def _choose_move_of_rank(moves: CompiledType, _: CompiledType) -> Body:
    if isinstance(moves, types.RangeType):
        return lambda moves, rank: moves.start + rank * moves.step
    return move_of_rank


def _choose_tag_of(moves: CompiledType, *_: CompiledType) -> Body:
    return (lambda moves, rank, move: move) if _are_their_own_tags(moves) else tag_of


def _choose_tagged_move(moves: CompiledType, _: CompiledType) -> Body:
    return (lambda moves, tag: tag) if _are_their_own_tags(moves) else tagged_move


@compiled_by_types(_choose_move_of_rank)
def move_of_rank(moves: Iterable[int], rank: int) -> int:
    """Return `moves[rank]`. Compiled, moves cannot be indexed."""
    for place, move in enumerate(moves):
        if place == rank:
            return move
    raise IndexError("no move has this rank")


@compiled_by_types(_choose_tag_of)
def tag_of(moves: Iterable[int], rank: int, move: int) -> int:
    """Return the tag of the move that has this rank."""
    return rank


@compiled_by_types(_choose_tagged_move)
def tagged_move(moves: Iterable[int], tag: int) -> int:
    """Return the move that has this tag."""
    return move_of_rank(moves, tag)
