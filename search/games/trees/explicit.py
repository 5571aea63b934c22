"""A tree written out by hand, as nested lists of leaf scores from the root's view."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from search.game_types import Move, State
from search.games.contract import Game, as_rules, game_rules
from search.games.notation import ChildNumbers
from search.jit.lookup_tables import LookupTable, part_of
from search.validation import InputError, Key, number, one_of
from search.values import (
    LEAST_PROBABILITY,
    MAX_BRANCHING,
    MAX_DEPTH,
    MAX_SCORE,
    PROBABILITY_TOLERANCE,
    Value,
)

MAX_NODES = 10**6
MAX, MIN, CHANCE = "max", "min", "chance"


@game_rules(scores=float)
class WrittenTree(NamedTuple):
    """A state is a node's number, in breadth-first order."""

    first_child: LookupTable[int]
    child_count: LookupTable[int]
    leaf_score: LookupTable[float]  # for the side to move at that leaf
    # Only `TreeWithLevels` reads the rest.
    sign: LookupTable[int]  # 1 at a node of the root's side, and else -1
    is_again: LookupTable[int]
    outcome_count: LookupTable[int]  # 0 where no dice are rolled
    shares: LookupTable[float]  # of each node whose parent is a chance node
    lowest: Value  # for the root's side
    highest: Value

    def moves(self, state: int) -> Collection[Move]:
        return range(self.child_count[state])

    def play(self, state: int, move: Move) -> int:
        return self.first_child[state] + move

    def is_over(self, state: int) -> bool:
        return self.child_count[state] == 0

    def final_value(self, state: int) -> Value:
        return self.leaf_score[state]

    def key(self, state: int) -> int:
        return state


@game_rules(scores=float)
class TreeWithLevels(WrittenTree):
    """In this one, dice may be rolled at a level, and a side may have two levels in a row."""

    __slots__ = ()

    def moved_again(self, state: int) -> bool:
        return self.is_again[state] == 1

    def is_chance(self, state: int) -> bool:
        return self.outcome_count[state] > 0

    def outcomes(self, state: int) -> Collection[Move]:
        return range(self.outcome_count[state])

    def probabilities(self, state: int) -> Sequence[float]:
        return part_of(self.shares, self.first_child[state], self.outcome_count[state])

    def value_range(self, state: int) -> tuple[Value, Value]:
        if self.sign[state] > 0:
            return self.lowest, self.highest
        return -self.highest, -self.lowest


def tree(
    leaves: Sequence[object] = ((3, 5), (2, 6)),
    *,
    levels: Sequence[str] = (),
    probabilities: Sequence[float] = (),
) -> Game:
    """The tree is given as nested lists of scores, written from the root's view."""
    nodes = _nodes_of(leaves)
    plies = 1 + max(node.ply for node in nodes)
    kinds = _kinds_by_ply(levels, plies)
    # A roll belongs to the side that moves next.
    signs = [
        1 if next(kind for kind in kinds[ply:] if kind != CHANCE) == MAX else -1
        for ply in range(plies)
    ]
    rolls = [node.children if kinds[node.ply] == CHANCE else 0 for node in nodes]
    shares = _checked_probabilities(probabilities, set(rolls) - {0})
    is_again = [ply > 0 and signs[ply] == signs[ply - 1] for ply in range(plies)]
    scores = [node.score for node in nodes]  # with 0, which an evaluator may give
    rules = (TreeWithLevels if any(rolls) or any(is_again) else WrittenTree)(
        first_child=LookupTable(node.first_child for node in nodes),
        child_count=LookupTable(node.children for node in nodes),
        leaf_score=LookupTable(signs[node.ply] * node.score for node in nodes),
        sign=LookupTable(signs[node.ply] for node in nodes),
        is_again=LookupTable(int(is_again[node.ply]) for node in nodes),
        outcome_count=LookupTable(rolls),
        shares=LookupTable([1.0, *(p for node in nodes for p in _shares_below(node, shares))]),
        lowest=min(scores),
        highest=max(scores),
    )
    return Game(
        rules=as_rules(rules),
        start=State(0),
        notation=ChildNumbers(),
        move_numbers=max(node.children for node in nodes),
        has_winner=False,
        is_written_out=True,
    )


class _WrittenNode(NamedTuple):
    ply: int
    first_child: int
    children: int
    score: float  # of a leaf, for the root's side


def _nodes_of(leaves: Sequence[object]) -> list[_WrittenNode]:
    if not isinstance(leaves, list | tuple):
        raise InputError(
            Key("game.leaves"), f"={leaves!r} must be nested lists, such as [[3,5],[2,6]]"
        )
    nodes = []
    written: list[tuple[object, int]] = [(leaves, 0)]
    for item, ply in written:  # grows as it is read
        if not isinstance(item, list | tuple):
            nodes.append(
                _WrittenNode(ply, 0, 0, number("game.leaves", item, -MAX_SCORE, MAX_SCORE))
            )
            continue
        if not 1 <= len(item) <= MAX_BRANCHING:
            raise InputError(
                Key("game.leaves"),
                f" has a list of {len(item)} items; each must have from 1 to {MAX_BRANCHING:,}",
            )
        if ply >= MAX_DEPTH or len(written) > MAX_NODES:
            raise InputError(
                Key("game.leaves"), f" must have at most {MAX_DEPTH} levels and {MAX_NODES:,} nodes"
            )
        nodes.append(_WrittenNode(ply, len(written), len(item), 0.0))
        written.extend((child, ply + 1) for child in item)
    return nodes


def _kinds_by_ply(levels: Sequence[str], plies: int) -> list[str]:
    """The levels repeat. The list goes on past the leaves, to a level that is a player's."""
    if not isinstance(levels, list | tuple):
        raise InputError(
            Key("game.levels"), f"={levels!r} must be a list, such as [max,chance,min]"
        )
    kinds = [one_of("game.levels", level, (MAX, MIN, CHANCE), "level") for level in levels]
    if kinds and kinds[0] != MAX:
        raise InputError(Key("game.levels"), " must start with max, the side that has to choose")
    if len(kinds) > plies - 1:
        fault = f" has {len(kinds)} levels, and the tree has {plies - 1} above its leaves"
        raise InputError(Key("game.levels"), fault)
    return (kinds or [MAX, MIN]) * (plies + 1)


def _checked_probabilities(probabilities: Sequence[float], sizes: set[int]) -> list[float]:
    """`sizes` has the numbers of outcomes at the tree's chance nodes."""
    key = Key("game.probabilities")
    if not isinstance(probabilities, list | tuple):
        raise InputError(key, f"={probabilities!r} must be a list, such as [0.9,0.1]")
    shares = [number(key, share, LEAST_PROBABILITY, 1) for share in probabilities]
    if shares and not sizes:
        raise InputError(
            key, " needs a chance level; set ", Key("game.levels"), "=[max,chance,min]"
        )
    if shares and (others := sizes - {len(shares)}):
        raise InputError(key, f" has {len(shares)}, and a chance node has {min(others)} outcomes")
    if shares and abs((total := math.fsum(shares)) - 1) > PROBABILITY_TOLERANCE:
        raise InputError(key, f" must add up to 1, and not to {total:.9g}")
    return [share / math.fsum(shares) for share in shares]


def _shares_below(node: _WrittenNode, given: list[float]) -> list[float]:
    return given if len(given) == node.children else [1 / max(node.children, 1)] * node.children
