"""Check one submission in this process, and put the result in a form that can be sent on."""

import dataclasses
import linecache
from collections.abc import Callable, Mapping
from typing import NamedTuple

from search import tracing
from search.game_types import State
from search.games.contract import Position
from search.homework import textbook
from search.homework.explaining import (
    nearest_search,
    number_text,
    parting,
    returned_value,
    visits_of,
)
from search.homework.marking import Homework, Marker
from search.homework.observing import Action, Conduct, Submission
from search.homework.problems import Problem, ProblemNode
from search.homework.textbook import Search
from search.plugins.sources import Plugin
from search.validation import InputError

LOAD, TIMEOUT, CONVENTION = "load", "timeout", "convention"
_RULES = {
    textbook.STRICT: "cuts off by > and <, and so not at a tie",
    textbook.NON_STRICT: "cuts off by >= and <=, and so at a tie too",
    textbook.FAIL_SOFT: "fails soft, and returns its best value even from outside the window",
    textbook.FAIL_HARD: "fails hard, and returns nothing from outside the window",
    textbook.MOVE: "returns its move",
}


class Act(NamedTuple):
    """One thing that the student's code did."""

    kind: str
    node: tracing.Node
    line: int | None  # its place in the example's `code`
    value: str = ""  # that it returned


class Example(NamedTuple):
    """The tree on which the code fails, as each search walks it. The two have one shape."""

    title: str
    textbook: tracing.Node
    students: tracing.Node
    acts: list[Act]
    code: list[str]


@dataclasses.dataclass(frozen=True)
class Verdict:
    """The result of a check. It is true if the code `passed`, and its text says why not.

    `fault` is `load`, `crash`, `timeout`, `leaves`, `value`, `move` or `convention`. `mistake`
    names the classic mistake that the code makes, if it acts exactly as one does.
    """

    passed: bool
    explanation: str
    fault: str | None = None
    mistake: str | None = None
    example: Example | None = dataclasses.field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def advice(self) -> str:
        return textbook.MISTAKES[self.mistake][1] if self.mistake else ""


def verdict_on(
    plugin: Plugin,
    options: Mapping[str, object],
    homework: Homework,
    on_call: Callable[[Problem], None] = lambda problem: None,
) -> Verdict:
    """Check a submission. `on_call` is told of each problem before the code is."""
    try:
        submission = Submission(plugin, options, on_call)
    except InputError as error:
        return Verdict(False, f"Your file cannot be used: {error}", LOAD)
    # A fault comes first, so that a right search is told only of the convention that it breaks.
    verdict = _verdict(Marker(dataclasses.replace(homework, required=()), submission), "")
    for convention in homework.required:
        if not verdict:
            break
        rule = f"Your search is right, but this homework requires that it {_RULES[convention]}. "
        if convention in (textbook.FAIL_SOFT, textbook.FAIL_HARD) and not submission.takes_window:
            return Verdict(False, f"{rule}So it must take alpha and beta.", CONVENTION)
        marker = Marker(dataclasses.replace(homework, required=(convention,)), submission)
        verdict = _verdict(marker, rule)
    return verdict


def _verdict(marker: Marker, rule: str) -> Verdict:
    like, problems = marker.homework.like, marker.homework.problems
    if not (problem := marker.smallest_failure()):
        trees = sum(problem.puzzle is not None for problem in problems)
        counts = f"{trees} generated trees and {len(problems) - trees} real positions"
        return Verdict(True, f"It does what {like} does, on {counts}.")
    conduct = marker.submission.conduct_on(problem, is_followed=True)
    if not (fault := marker.fault(problem, conduct)):
        text = "Your code went wrong on a tree, and was then right on the same tree. It must use "
        return Verdict(False, f"{text}no chance, and keep nothing between searches.", "value")
    explanation = rule + parting(marker, problem, conduct, fault)
    example = example_of(problem, nearest_search(marker, problem, conduct), conduct, like)
    if rule:
        return Verdict(False, explanation, CONVENTION, None, example)
    return Verdict(False, explanation, fault, marker.classic_mistake(problem), example)


def example_of(problem: Problem, search: Search, conduct: Conduct, like: str) -> Example:
    """Lay the textbook's search and the student's on one tree, to be drawn side by side."""
    visits = {visit.node: visit for visit in visits_of(search.root)}
    made = {problem.root, *(event.node for event in conduct.events)}
    students: dict[ProblemNode, tracing.Node] = {}

    def both(node: ProblemNode, share: float | None) -> tuple[tracing.Node, tracing.Node]:
        is_chance = bool(node.shares) or (like == textbook.EXPECTIMAX and not node.is_max)
        is_leaf = node.is_over or node.moves_made >= problem.depth
        ours, theirs = (
            tracing.Node(Position((), State(None)), node.name, node.is_max, is_chance, share)
            for _ in range(2)
        )
        children = [child for child in node.children.values() if not is_leaf or child in made]
        for rank, child in enumerate(children):
            even_share = 1 / len(node.children) if is_chance else None
            pair = both(child, node.shares[rank] if node.shares else even_share)
            for parent, traced in zip((ours, theirs), pair, strict=True):
                parent.children.append(traced)
        ours.fate = tracing.VISITED if node in visits else tracing.PRUNED
        theirs.fate = tracing.VISITED if node in made else tracing.PRUNED
        ours.value = theirs.value = node.score if is_leaf else None
        if node in visits:
            _copy_visit(visits[node], ours, like)
        if node in conduct.leaves:
            theirs.value = node.score
        students[node] = theirs
        return ours, theirs

    roots = both(problem.root, None)
    files = list(dict.fromkeys(event.line.file for event in conduct.events if event.line))
    lines = [
        (file, number) for file in files for number in range(1, len(linecache.getlines(file)) + 1)
    ]
    places = {line: place for place, line in enumerate(lines)}
    acts = [
        Act(event.kind, students[event.node], places.get(event.line or ("", 0)), _returned(event))
        for event in conduct.events
    ]
    where = f"{problem.game.name} at {problem.position}" if problem.position else "this tree"
    code = [linecache.getline(*line).rstrip().expandtabs(4) for line in lines]
    return Example(f"{where}, to depth {problem.depth}", *roots, acts, code)


def _returned(event: Action) -> str:
    return "" if (value := returned_value(event)) is None else number_text(value)


def _copy_visit(visit: textbook.Visit, node: tracing.Node, like: str) -> None:
    node.value = visit.value + 0.0
    if like == textbook.ALPHABETA:
        node.window = visit.window
        if visit.children:
            tracing.mark_bound(node)
