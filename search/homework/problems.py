"""A problem is a root and a depth. Its tree is unfolded as far as anyone looks, and only once."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from search.catalog import make_game
from search.game_types import State, UsersMove
from search.games.contract import Game
from search.games.random_games import random_line, turns_in
from search.homework.trees import HIGHEST_SCORE, Puzzle, Subtree, random_puzzle
from search.values import WIN, Value

FULL_WINDOW = (-math.inf, math.inf)
_TREES, _POSITIONS_A_GAME = 300, 3
_REAL_GAMES: list[tuple[str, dict[str, int], int]] = [  # each with its settings and a depth
    ("tictactoe", {}, 4),
    ("isolation", {"rows": 5, "cols": 5}, 4),
    ("connect4", {}, 3),
]
_REAL_GAMES_OF_CHANCE: list[tuple[str, dict[str, int], int]] = [("einstein", {}, 2)]
#: No two nodes share a state, so that no memory of a student's can confuse two trees.
_states = itertools.count(10**6)


@dataclasses.dataclass(eq=False)
class ProblemNode:
    """Its `score` is for the root's side, which is MAX. A move's key is the move itself."""

    state: State
    parent: "ProblemNode | None"
    name: str
    is_max: bool
    score: Value
    is_over: bool
    shares: tuple[float, ...]  # if dice are rolled here, the children's probabilities
    unfold: Callable[["ProblemNode"], dict[UsersMove, "ProblemNode"]]

    @functools.cached_property
    def moves_made(self) -> int:
        return self.parent.moves_made + (not self.parent.shares) if self.parent else 0

    @functools.cached_property
    def children(self) -> dict[UsersMove, "ProblemNode"]:
        return {} if self.is_over else self.unfold(self)

    @property
    def line(self) -> list["ProblemNode"]:
        """Return the nodes from the root to this one."""
        return [*(self.parent.line if self.parent else ()), self]

    @property
    def path(self) -> str:
        return "/".join(node.name for node in self.line[1:]) or "the root"


class Problem(NamedTuple):
    """One search that the student's code is set: of a generated tree, or of a real position."""

    game: Game
    root: ProblemNode
    depth: int
    puzzle: Puzzle | None = None
    position: str = ""  # if it is a real game's
    window: tuple[float, float] = FULL_WINDOW


@functools.cache
def problems_for(has_dice: bool, has_wins: bool) -> list[Problem]:
    """Return generated trees, the smallest first, and then positions of real games."""
    puzzles = (random_puzzle(seed, has_dice, has_wins) for seed in range(_TREES))
    by_size = sorted(puzzles, key=lambda puzzle: puzzle.tree.size)
    real = [
        problem
        for name, settings, depth in (_REAL_GAMES_OF_CHANCE if has_dice else _REAL_GAMES)
        for problem in _real_problems(make_game(name, **settings), depth, has_wins)
    ]
    return [*(problem_of(puzzle, has_dice) for puzzle in by_size), *real]


@functools.cache
def _any_tree() -> Game:
    return make_game("tree")


def problem_of(puzzle: Puzzle, has_dice: bool) -> Problem:
    """With dice a win is worth 1, so the scores are scaled to lie below that."""

    def node_of(tree: Subtree, parent: ProblemNode | None, name: str, is_max: bool) -> ProblemNode:
        def unfold(node: ProblemNode) -> dict[UsersMove, ProblemNode]:
            children = tree.children or (Subtree(-tree.score or 1),)  # play goes on past the limit
            side = is_max == bool(tree.shares)  # a roll belongs to the side that moves next
            return {
                move: node_of(child, node, str(move + 1), side)
                for move, child in enumerate(children)
            }

        score = min(max(tree.score / (HIGHEST_SCORE + 1), -1), 1) if has_dice else tree.score
        state = State(next(_states))
        return ProblemNode(
            state, parent, name, is_max, float(score), tree.is_over, tree.shares, unfold
        )

    return Problem(_any_tree(), node_of(puzzle.tree, None, "", True), puzzle.depth, puzzle)


def puzzle_of(problem: Problem, has_dice: bool) -> Puzzle:
    """Write a real position out as a tree, which can then be made smaller."""

    def tree_of(node: ProblemNode) -> Subtree:
        score = node.score
        if has_dice:
            score *= WIN if node.is_over else HIGHEST_SCORE + 1
        if node.moves_made == problem.depth:
            return Subtree(score, (), (1.0,) * bool(node.shares), node.is_over)
        return Subtree(
            score, tuple(map(tree_of, node.children.values())), node.shares, node.is_over
        )

    return problem.puzzle or Puzzle(tree_of(problem.root), problem.depth)


def _real_problems(game: Game, depth: int, has_wins: bool) -> Iterator[Problem]:
    rules, evaluator = game.rules, game.default_evaluator()

    def node_of(state: State, parent: ProblemNode | None, name: str, is_max: bool) -> ProblemNode:
        is_over = game.is_over(state)
        score = rules.final_value(state) if is_over else evaluator.score(rules, state)
        shares = tuple(share for _, share in game.chances(state))
        score = float(score if is_max else -score)
        return ProblemNode(state, parent, name, is_max, score, is_over, shares, unfold)

    def unfold(node: ProblemNode) -> dict[UsersMove, ProblemNode]:
        children = {}
        for move in game.choices(node.state):
            number = rules.number_of(node.state, move)
            state, (name,) = rules.play(node.state, number), game.names(node.state, [number])
            children[move] = node_of(state, node, name, node.is_max == rules.moved_again(state))
        return children

    def sees_a_win(node: ProblemNode) -> bool:
        below = node.children.values() if node.moves_made < depth else ()
        return abs(node.score) == WIN or any(map(sees_a_win, below))

    for seed in range(_POSITIONS_A_GAME):
        turns = turns_in(game, random_line(game, seed))
        position = turns[max(len(turns) * (seed + 1) // _POSITIONS_A_GAME - 2, 2)]
        root = node_of(position.state, None, "", True)
        if has_wins or not sees_a_win(root):
            yield Problem(game, root, depth, position=game.text_of(position))
