"""A tree written out by hand, as nested lists of leaf scores from the root's view."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from search.games.contract import Game, game_rules, zero
from search.games.notation import ChildNumbers
from search.jit.lookup_tables import LookupTable
from search.validation import InputError, Key, number
from search.values import MAX_BRANCHING, MAX_DEPTH, MAX_SCORE

MAX_NODES = 10**6


@game_rules(scores=float)
class Tree(NamedTuple):
    """A state is a node's number, in breadth-first order."""

    first_child: LookupTable[int]
    child_count: LookupTable[int]
    leaf_score: LookupTable[float]  # for the side to move at that leaf

    def moves(self, state: int) -> Iterable[int]:
        return range(self.child_count[state])

    def play(self, state: int, move: int) -> int:
        return self.first_child[state] + move

    def is_over(self, state: int) -> bool:
        return self.child_count[state] == 0

    def final_value(self, state: int) -> float:
        return self.leaf_score[state]

    def key(self, state: int) -> int:
        return state


def tree(leaves: Sequence[Any] = ((3, 5), (2, 6))) -> Game:
    """The tree is given as nested lists of scores, written from the root's view."""
    if not isinstance(leaves, list | tuple):
        raise InputError(
            Key("game.leaves"), f"={leaves!r} must be nested lists, such as [[3,5],[2,6]]"
        )
    first_child, child_count, leaf_score = [], [], []
    nodes: list[tuple[Any, int]] = [(leaves, 0)]
    for node, ply in nodes:  # grows as it is read
        first_child.append(len(nodes))
        if isinstance(node, list | tuple):
            if not 1 <= len(node) <= MAX_BRANCHING:
                raise InputError(
                    Key("game.leaves"),
                    f" has a list of {len(node)} items; each must have from 1 to {MAX_BRANCHING:,}",
                )
            if ply >= MAX_DEPTH or len(nodes) > MAX_NODES:
                raise InputError(
                    Key("game.leaves"),
                    f" must have at most {MAX_DEPTH} levels and {MAX_NODES:,} nodes",
                )
            nodes.extend((child, ply + 1) for child in node)
            child_count.append(len(node))
            leaf_score.append(0.0)
        else:
            child_count.append(0)
            leaf_score.append((-1) ** ply * number("game.leaves", node, -MAX_SCORE, MAX_SCORE))
    return Game(
        rules=Tree(LookupTable(first_child), LookupTable(child_count), LookupTable(leaf_score)),
        start=0,
        notation=ChildNumbers(),
        evaluators={"zero": zero},
        move_numbers=max(*child_count, 1),
        has_winner=False,
        is_written_out=True,
    )
