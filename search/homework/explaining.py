"""Say where a student's search and the textbook's part, and at which line of the student's."""

import itertools
import math
import numbers
import reprlib
from collections.abc import Iterator

from search.homework import marking
from search.homework.marking import Marker, chosen
from search.homework.observing import PLAY, RETURN, SCORE, Action, Conduct
from search.homework.problems import FULL_WINDOW, Problem, ProblemNode
from search.homework.textbook import Search, Visit
from search.values import WIN

_ALPHA = "\N{GREEK SMALL LETTER ALPHA}"


def number_text(value: float) -> str:
    if math.isinf(value):
        return "+∞" if value > 0 else "-∞"
    if WIN <= abs(value) <= WIN + 1000:
        return "a win" if value > 0 else "a loss"
    return f"{value + 0.0:.6g}"


def visits_of(visit: Visit) -> Iterator[Visit]:
    """Yield each after its children."""
    for child in visit.children:
        yield from visits_of(child)
    yield visit


def nearest_search(marker: Marker, problem: Problem, conduct: Conduct) -> Search:
    """Return the right search that keeps with the student's for longest."""
    searches = marker.searches(problem, conduct)
    return max(
        searches,
        key=lambda search: (search.leaves == conduct.leaves, _leaves_alike(search, conduct)),
    )


def parting(marker: Marker, problem: Problem, conduct: Conduct, fault: str) -> str:
    """`conduct` must have been followed."""
    if fault == marking.CRASH:
        return f"Your code fails: {conduct.error}."
    search = nearest_search(marker, problem, conduct)
    if fault == marking.LEAVES:
        return _parting_of_leaves(problem, conduct, search)
    if fault == marking.VALUE:
        return _parting_of_values(conduct, search, marker.value_due(problem, search))
    at = _line(conduct, RETURN, problem.root, last=True)
    if not conduct.has_move:
        return f"Your code returns a value alone, and must return (value, move){at}."
    if not (child := chosen(problem, conduct.move)):
        return f"Your code returns {reprlib.repr(conduct.move)}, which is not a legal move{at}."
    values = {
        visit.node: number_text(visit.value) for visit in marker.unpruned(problem).root.children
    }
    best = marker.best_moves(problem)[0]
    return (
        f"The best move is {best.name}, which is worth {values[best]}. Your code chooses "
        f"{child.name}, which is worth {values[child]}{at}."
    )


def _leaves_alike(search: Search, conduct: Conduct) -> int:
    pairs = zip(search.leaves, conduct.leaves, strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] is pair[1], pairs)))


def _line(conduct: Conduct, kind: str, node: ProblemNode, *, last: bool = False) -> str:
    lines = [event.line for event in conduct.events if event.kind == kind and event.node is node]
    return f", at {lines[-last]}" if lines and lines[-last] else ""


def _parting_of_leaves(problem: Problem, conduct: Conduct, search: Search) -> str:
    visits = {visit.node: visit for visit in visits_of(search.root)}
    alike = _leaves_alike(search, conduct)
    due, scored = (next(iter(walk.leaves[alike:]), None) for walk in (search, conduct))
    if conduct.is_stopped and not scored:
        scored = [event.node for event in conduct.events if event.kind == PLAY][-1]
    if scored in conduct.leaves[:alike]:
        assert scored
        at = _line(conduct, SCORE, scored, last=True)
        return f"Your code scores {scored.path} a second time{at}."
    if scored and scored in visits and visits[scored].children:
        return (
            f"At {scored.path} the depth is not used up, so the search must go on. Your code "
            f"scores it as a leaf{_line(conduct, SCORE, scored)}."
        )
    if scored and scored not in visits:
        extra = next(node for node in scored.line if node not in visits)
        assert extra.parent
        visit, at = visits[extra.parent], _line(conduct, PLAY, extra)
        if not visit.children:
            return f"At {visit.node.path} the depth is used up. Your code plays on{at}."
        if due is None or _place(scored) < _place(due):
            return f"{_why_cut(visit)} Your code goes on to {extra.path}{at}."
    assert due
    if scored and due in conduct.leaves:
        return (
            f"The next leaf, from left to right, is {due.path}. Your code scores {scored.path} "
            f"first{_line(conduct, SCORE, scored)}."
        )
    if due.is_over and any(event.node is due for event in conduct.events):
        at = _line(conduct, PLAY, due)
        return f"At {due.path} the game is over. Your code gets there{at}, and does not score it."
    reached = {node for leaf in conduct.leaves for node in leaf.line}
    missed = next(node for node in due.line if node not in reached)
    made = {event.node for event in conduct.events if event.kind == PLAY}
    if not missed.parent or missed in made:
        at = _line(conduct, RETURN, missed) or _line(conduct, PLAY, missed)
        return f"The next leaf is {due.path}. Your code scores nothing under {missed.path}{at}."
    return (
        f"At {missed.parent.path} nothing allows a cut-off yet, so the search goes on to "
        f"{missed.path}. Your code leaves without it{_line(conduct, RETURN, missed.parent)}."
    )


def _place(node: ProblemNode) -> list[int]:
    """Return a key that puts nodes in order from left to right."""
    return [list(step.parent.children.values()).index(step) for step in node.line if step.parent]


def _why_cut(visit: Visit) -> str:
    (alpha, beta), last = map(number_text, visit.window), visit.children[-1]
    bound = f"≥ β = {beta}" if visit.node.is_max else f"≤ {_ALPHA} = {alpha}"
    return (
        f"At {visit.node.path} the search cuts off after {last.node.path}, since "
        f"{number_text(last.value)} {bound}."
    )


def _parting_of_values(conduct: Conduct, search: Search, due: float) -> str:
    assert conduct.value is not None
    text = f"The root is worth {number_text(due)}, and your code gives {number_text(conduct.value)}"
    if search.root.window != FULL_WINDOW:
        low, high = map(number_text, search.root.window)
        text = f"In the window from {low} to {high}, it must return {number_text(due)}, and gives "
        text += number_text(conduct.value)
    visits = {visit.node: visit for visit in visits_of(search.root)}
    for event in (
        event for event in conduct.events if event.kind == RETURN and event.node in visits
    ):
        visit, value = visits[event.node], returned_value(event)
        clamped = min(max(visit.value, visit.window[0]), visit.window[1])
        # A function may work in either side's view, so only a value's size can be judged.
        sizes = (abs(visit.value), abs(clamped))
        is_judged = value is not None and event.node.parent and abs(visit.value) < WIN
        if is_judged and not any(
            math.isclose(abs(value or 0), size, abs_tol=1e-9) for size in sizes
        ):
            return (
                f"{text}. They first differ at {event.node.path}, which is worth "
                f"{number_text(visit.value)} to MAX. Your code returns {number_text(value or 0)} "
                f"there, at {event.line}."
            )
    firsts: dict[object, str] = {}  # the first thing that each line returns
    for event in (event for event in conduct.events if event.kind == RETURN):
        if (value := returned_value(event)) is not None:
            told = f"{number_text(value)} from {event.node.path} at {event.line}"
            firsts.setdefault(event.line, told)
    return f"{text}. It returns {'; then '.join(firsts.values())}." if firsts else f"{text}."


def returned_value(event: Action) -> float | None:
    value = event.value[0] if isinstance(event.value, tuple) and event.value else event.value
    return float(value) if isinstance(value, numbers.Real) and not isinstance(value, bool) else None
