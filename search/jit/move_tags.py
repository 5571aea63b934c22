"""A tag stands for one of a position's moves in a few bits, and tags rise in the order of play.

In general the tag is the move's rank, so the moves themselves may be any numbers in any order.
Cells come in rising order and are small, so each is its own tag, which saves looking it up.
"""

from collections.abc import Iterable
from typing import Any

from numba import types

from search.jit.bitboards import CellsType
from search.jit.functions import compiled_by_types

TAG_BITS = 10


def _are_their_own_tags(moves: Any) -> bool:
    return isinstance(moves, CellsType) and moves.width <= 2**TAG_BITS


def _choose_tag_of(moves: Any, rank: Any, move: Any) -> Any:
    return (lambda moves, rank, move: move) if _are_their_own_tags(moves) else tag_of


def _choose_tagged_move(moves: Any, tag: Any) -> Any:
    if _are_their_own_tags(moves):
        return lambda moves, tag: tag
    if isinstance(moves, types.RangeType):
        return lambda moves, tag: moves.start + tag * moves.step
    return tagged_move


@compiled_by_types(_choose_tag_of)
def tag_of(moves: Iterable[int], rank: int, move: int) -> int:
    return rank


@compiled_by_types(_choose_tagged_move)
def tagged_move(moves: Iterable[int], tag: int) -> int:
    for rank, move in enumerate(moves):
        if rank == tag:
            return move
    raise IndexError("no move has this tag")
