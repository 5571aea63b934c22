"""Decide whether a search's conduct is right, find the smallest tree on which it is not, and
see whether it is that of a classic mistake."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator

from search.game_types import UsersMove
from search.homework import textbook
from search.homework.observing import Conduct, Submission
from search.homework.problems import (
    FULL_WINDOW,
    Problem,
    ProblemNode,
    problem_of,
    problems_for,
    puzzle_of,
)
from search.homework.textbook import ALPHABETA, EXPECTIMAX, FAIL_HARD, FAIL_SOFT, Search, Variant
from search.homework.trees import HIGHEST_SCORE, simpler
from search.validation import InputError, one_of
from search.values import WIN

CRASH, LEAVES, VALUE, MOVE = "crash", "leaves", "value", "move"
_FAILURES_TO_SHRINK, _PROBLEMS_TO_MATCH = 6, 160
_NARROW_WINDOWS = [(-1.5, 1.5), (0.5, 3.5), (-4.5, -0.5)]
_OPPOSITES = [(textbook.STRICT, textbook.NON_STRICT), (FAIL_SOFT, FAIL_HARD)]


@dataclasses.dataclass(frozen=True)
class Homework:
    """What the student was asked for."""

    like: str
    has_dice: bool = False
    required: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        one_of("--like", self.like, textbook.REFERENCES, "search")
        for convention in self.required:
            one_of("--require", convention, textbook.CONVENTIONS, "convention")
            if convention != textbook.MOVE and self.like != ALPHABETA:
                raise InputError(f"--require {convention} is a convention of alphabeta alone")
        for one, other in (pair for pair in _OPPOSITES if set(pair) <= set(self.required)):
            raise InputError(f"no code is both {one} and {other}; require one of them")

    @functools.cached_property
    def problems(self) -> list[Problem]:
        """An average of wins depends on what a win is worth, which only dice fix."""
        problems = problems_for(self.has_dice, self.has_dice or self.like != EXPECTIMAX)
        if not {FAIL_SOFT, FAIL_HARD} & set(self.required):
            return problems
        # The two differ only in what they return from outside a window.
        unit = HIGHEST_SCORE + 1 if self.has_dice else 1
        windows = itertools.cycle((low / unit, high / unit) for low, high in _NARROW_WINDOWS)
        return [*problems, *(problem._replace(window=next(windows)) for problem in problems[:150])]


class Marker:
    def __init__(self, homework: Homework, submission: Submission) -> None:
        self.homework, self.submission = homework, submission
        self._styles = [
            textbook.styles_for(homework.like, homework.required, has_own_wins)
            for has_own_wins in (False, True)
        ]

    def smallest_failure(self) -> Problem | None:
        failures = list(itertools.islice(self._failures(), _FAILURES_TO_SHRINK))
        smallest = [self._shrunk(problem) for problem in failures]
        return min(smallest, key=_intricacy, default=None)

    def _failures(self) -> Iterator[Problem]:
        return (problem for problem in self.homework.problems if self._fails(problem))

    def _fails(self, problem: Problem) -> bool:
        return self.fault(problem, self.submission.conduct_on(problem)) is not None

    def _shrunk(self, problem: Problem) -> Problem:
        has_dice = self.homework.has_dice
        puzzles, seen = iter([puzzle_of(problem, has_dice)]), set()
        while puzzle := next(puzzles, None):
            if puzzle in seen:
                continue
            seen.add(puzzle)
            if self._fails(smaller := problem_of(puzzle, has_dice)._replace(window=problem.window)):
                problem, puzzles = smaller, simpler(puzzle)
        return problem

    def fault(self, problem: Problem, conduct: Conduct) -> str | None:
        """Name the first thing that is wrong, if anything is."""
        if conduct.error:
            return CRASH
        if self.submission.is_whole and conduct.value is None and not conduct.leaves:
            children = list(problem.root.children.values())
            if children == [chosen(problem, conduct.move)]:  # the only move needs no search
                return None
        if conduct.is_stopped or not (search := self._with_same_leaves(problem, conduct)):
            return LEAVES
        if conduct.value is not None and not is_same_value(
            conduct, self.value_due(problem, search)
        ):
            return VALUE
        if problem.window != FULL_WINDOW:  # outside which no move is the best
            return None
        if conduct.has_move or textbook.MOVE in self.homework.required:
            return None if chosen(problem, conduct.move) in self.best_moves(problem) else MOVE
        return None

    def value_due(self, problem: Problem, search: Search) -> float:
        low, high = problem.window
        is_hard = FAIL_HARD in self.homework.required
        return min(max(search.value, low), high) if is_hard else search.value

    def best_moves(self, problem: Problem) -> list[ProblemNode]:
        root = self.unpruned(problem).root
        return [
            visit.node
            for visit in root.children
            if math.isclose(visit.value, root.value, abs_tol=1e-9)
        ]

    def unpruned(self, problem: Problem) -> Search:
        like = self.homework.like
        return reference(problem, textbook.MINIMAX if like == ALPHABETA else like, Variant())

    def searches(self, problem: Problem, conduct: Conduct) -> Iterator[Search]:
        """Yield the search in each style that is right."""
        for style in self._styles[conduct.has_own_wins]:
            yield reference(problem, self.homework.like, style)

    def _with_same_leaves(self, problem: Problem, conduct: Conduct) -> Search | None:
        leaves, styles = conduct.leaves, self._styles[conduct.has_own_wins]
        for style in styles:
            if (search := reference(problem, self.homework.like, style)).leaves == leaves:
                return search
            if self.submission.is_whole and (last := self._deepening(problem, style, leaves)):
                return last
        return None

    def _deepening(
        self, problem: Problem, style: Variant, leaves: list[ProblemNode]
    ) -> Search | None:
        """A whole search may deepen, and may then stop at a proof."""
        so_far: list[ProblemNode] = []
        for depth in range(1, problem.depth + 1):
            search = Search(problem, self.homework.like, style, depth)
            so_far += search.leaves
            if so_far == leaves and (depth == problem.depth or abs(search.value) >= WIN):
                return search
            if so_far != leaves[: len(so_far)]:
                break
        return None

    def classic_mistake(self, failure: Problem) -> str | None:
        """Name the first mistake, if there is one, that does exactly what the code does."""
        like, problems = self.homework.like, self.homework.problems[:_PROBLEMS_TO_MATCH]
        styles = list(dict.fromkeys(textbook.mistaken_styles(like)))
        for problem in [failure, *problems[::-1]]:
            conduct = self.submission.conduct_on(problem)
            styles = [
                style
                for style in styles
                if _is_like(conduct, problem, Search(problem, like, style))
            ]
            if not styles:
                return None
        return styles[0].mistake


def _intricacy(problem: Problem) -> tuple[float, int]:
    """A line that ends early saves a node or two, but makes a tree harder to read."""
    if not problem.puzzle:
        return math.inf, 0
    return problem.puzzle.tree.endings, problem.puzzle.tree.size


@functools.lru_cache(maxsize=2**12)
def reference(problem: Problem, like: str, style: Variant) -> Search:
    """Return the textbook's search of a problem, which is made only once."""
    return Search(problem, like, style)


def chosen(problem: Problem, move: UsersMove) -> ProblemNode | None:
    """Return the child that a move, or its name, leads to."""
    for legal, child in problem.root.children.items():
        if move == child.name if isinstance(move, str) else isinstance(move, int) and move == legal:
            return child
    return None


def is_same_value(conduct: Conduct, value: float) -> bool:
    """Code may have its own number for a win, if that is more than any score."""
    assert conduct.value is not None
    if conduct.has_own_wins and abs(value) >= WIN:
        scores = (abs(leaf.score) for leaf in conduct.leaves if not leaf.is_over)
        return conduct.value * math.copysign(1, value) > max(scores, default=0)
    return conduct.value == value or math.isclose(conduct.value, value, rel_tol=1e-12, abs_tol=1e-9)


def _is_like(conduct: Conduct, problem: Problem, search: Search) -> bool:
    if conduct.error or conduct.leaves != search.leaves:
        return False
    if conduct.has_move and search.move and chosen(problem, conduct.move) is not search.move:
        return False
    return conduct.value is None or is_same_value(conduct, search.value)
