"""Small trees on which to try a search: drawn at random, and made smaller step by step."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from search.values import WIN

#: Shares of a power of two keep every average exact, so that no tie depends on rounding.
_SHARES: dict[int, list[tuple[float, ...]]] = {
    1: [(1.0,)],
    2: [(0.5, 0.5), (0.75, 0.25), (0.25, 0.75)],
    3: [(0.25, 0.25, 0.5)],
}
HIGHEST_SCORE = 7


class Subtree(NamedTuple):
    """A node with no children, if the game goes on, lies at the depth limit."""

    score: float  # the evaluator's, or the game's result, for the root's side
    children: tuple["Subtree", ...] = ()
    shares: tuple[float, ...] = ()  # if dice are rolled here, the children's probabilities
    is_over: bool = False

    @property
    def size(self) -> int:
        return 1 + sum(child.size for child in self.children)

    @property
    def endings(self) -> int:
        return self.is_over + sum(child.endings for child in self.children)

    def scores(self) -> Iterator[float]:
        """Yield those of its leaves."""
        for child in self.children:
            yield from child.scores()
        if not self.children:
            yield self.score


class Puzzle(NamedTuple):
    tree: Subtree
    depth: int


def random_puzzle(seed: int, has_dice: bool, has_wins: bool) -> Puzzle:
    """Some have few different scores, and so many ties. Some have fractions, or early ends."""
    draw = random.Random(seed)
    depth, widest = draw.choice([(1, 3), (2, 2), (2, 3), (3, 2), (3, 3), (4, 2), (4, 3), (5, 2)])
    depth = min(depth, 3) if has_dice else depth
    lowest = draw.randint(-HIGHEST_SCORE, 2) if draw.random() < 0.5 else -HIGHEST_SCORE
    highest = draw.choice([lowest + 2, lowest + 4, HIGHEST_SCORE, HIGHEST_SCORE])
    endings, unit = draw.choice([0, 0, 0.15, 0.4]), draw.choice([1, 1, 0.25])

    def grow(left: int, may_roll: bool, is_root: bool = False) -> Subtree:
        if not is_root and draw.random() < endings:
            return Subtree(draw.choice([WIN, 0, -WIN]) * has_wins, is_over=True)
        score, count = unit * draw.randint(lowest, highest), draw.choice([1, 2, 2, *[widest] * 3])
        rolls = may_roll and draw.random() < 0.5
        if not left:
            return Subtree(score, shares=(1.0,) * rolls)
        if rolls:
            outcomes = tuple(grow(left, False) for _ in range(count))
            return Subtree(score, outcomes, draw.choice(_SHARES[count]))
        return Subtree(score, tuple(grow(left - 1, has_dice) for _ in range(count)))

    return Puzzle(grow(depth, False, is_root=True), depth)


def simpler(puzzle: Puzzle) -> Iterator[Puzzle]:
    """Yield puzzles that are each a little smaller, or have fewer endings, or plainer scores."""
    tree, depth = puzzle
    for child in tree.children:
        for start in child.children if child.shares else [child]:
            if start.children:
                yield Puzzle(_negated(start), depth - 1)
                yield from (
                    Puzzle(below, depth - 2) for below in start.children if _is_a_turn(below)
                )
    if depth > 1:
        yield from (Puzzle(_cut_at(tree, depth - 1, place), depth - 1) for place in (0, -1))
    yield from (Puzzle(smaller, depth) for smaller in _with_less(tree, depth))
    ranks = sorted({score for score in tree.scores() if abs(score) < WIN})
    if ranks != list(range(1, len(ranks) + 1)) and len(ranks) <= HIGHEST_SCORE:
        yield Puzzle(_rescored(tree, {score: rank for rank, score in enumerate(ranks, 1)}), depth)


def _is_a_turn(tree: Subtree) -> bool:
    return bool(tree.children) and not tree.shares


def _negated(tree: Subtree) -> Subtree:
    return tree._replace(score=-tree.score, children=tuple(map(_negated, tree.children)))


def _rescored(tree: Subtree, scores: dict[float, int]) -> Subtree:
    children = tuple(_rescored(child, scores) for child in tree.children)
    score = tree.score if tree.is_over else scores.get(tree.score, tree.score)
    return tree._replace(score=score, children=children)


def _cut_at(tree: Subtree, depth: int, place: int) -> Subtree:
    """Each new leaf takes the score of its first or its last old one."""
    if tree.children and not depth:
        score = list(tree.scores())[place]
        return Subtree(score, is_over=abs(score) == WIN)
    left = depth - (not tree.shares)
    return tree._replace(children=tuple(_cut_at(child, left, place) for child in tree.children))


def _with_less(tree: Subtree, depth: int) -> Iterator[Subtree]:
    """Yield the tree without one of its branches, or one of its rolls, or one of its endings."""
    children, shares = tree.children, tree.shares
    if not children and (shares or tree.is_over):
        line = Subtree(min(max(tree.score, -HIGHEST_SCORE), HIGHEST_SCORE))
        for _ in range(depth):
            line = Subtree(0, (line,))
        yield line
    if shares:
        yield from children
    for place in range(len(children)) if len(children) > 1 + bool(shares) else ():
        rest = children[:place] + children[place + 1 :]
        yield tree._replace(children=rest, shares=(0.75, 0.25) if shares else ())
    for place, child in enumerate(children):
        for smaller in _with_less(child, depth - (not shares)):
            yield tree._replace(children=(*children[:place], smaller, *children[place + 1 :]))
