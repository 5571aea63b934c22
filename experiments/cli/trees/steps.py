"""Tell a traced search as steps, each with one sentence and the lines of code that it runs."""

from collections.abc import Iterator
from typing import NamedTuple

from analysis.replays.value_text import value_text
from analysis.wording import plural
from experiments.cli.trees.text import ALPHA, level_of, share_text, value_of, window_text
from search.tracing import PROBE, PRUNED, VISITED, Node, Pass
from search.values import MAX_DEPTH

ENTER, LEAF, UPDATE, CUT, RETURN, STOP = "enter", "leaf", "update", "cut", "return", "stop"


class TraceStep(NamedTuple):
    kind: str
    node: Node
    sentence: str
    window: tuple[float, float] | None  # as the node has narrowed it so far
    best: float | None = None
    tried: int = 0  # of its children, by now
    has_narrowed: bool = False  # the window, in this step


def steps_of(one: Pass, opening: str = "") -> list[TraceStep]:
    """Return a pass's steps. `opening` is the first sentence, if not the usual one."""
    depth = "to the end" if one.depth == MAX_DEPTH else f"to depth {one.depth}"
    opening = opening or f"The search starts at {one.root.name or 'the root'}, and looks {depth}."
    return list(_steps(one.root, opening))


def caption_of(step: TraceStep) -> str:
    """Return what stands beside the node after this step."""
    if step.kind in (LEAF, RETURN):
        return value_of(step.node)
    return "" if step.best is None else value_text(step.best)


def _steps(node: Node, arrival: str) -> Iterator[TraceStep]:
    window, best, level = node.window, None, level_of(node)
    visited = [child for child in node.children if child.fate == VISITED]
    if not visited and node.value is not None:
        what = "The table already has its value," if "table" in node.note else "It is a leaf, worth"
        yield TraceStep(
            LEAF, node, f"{arrival} {what} {value_text(node.value)}.", window, node.value
        )
        return
    given = f" with {' and '.join(window_text(*window))}" if window else ""
    if node.is_chance:
        yield TraceStep(ENTER, node, f"{arrival} Chance decides here{given}.", window)
        yield from _steps_of_chance(node, visited)
        return
    yield TraceStep(ENTER, node, f"{arrival} {level} is to move{given}.", window)
    for tried, (child, following) in enumerate(zip(visited, [*visited[1:], None], strict=True), 1):
        again = " again, to find its exact value" if child.note == "searched again" else ""
        goal = f", to {child.name}" * bool(child.name)
        yield from _steps(child, f"{level} tries move {child.move}{goal}{again}.")
        if child.value is None:
            break
        value, before = value_text(child.value), window
        sentence = f"Move {child.move} returns {value}"
        if following and following.note == "searched again" and following.move == child.move:
            sentence += ", which is only a bound."
        elif best is not None and not _is_better(node, child.value, best):
            sentence += f", no better for {level} than {value_text(best)}."
        else:
            best, narrowed = child.value, _narrowed(node, window, child.value, following)
            sentence += f", the best for {level} so far"
            if narrowed != window:
                sentence += f", so {ALPHA} rises to" if node.is_max else ", so β falls to"
                sentence += f" {value}"
            window, sentence = narrowed, f"{sentence}."
        yield TraceStep(UPDATE, node, sentence, window, best, tried, window != before)
    if node.value is None:
        yield TraceStep(
            STOP, node, "A limit has ended the search here.", window, best, len(visited)
        )
        return
    if skipped := sum(child.fate == PRUNED for child in node.children):
        yield TraceStep(CUT, node, _why_cut(node, skipped), window, best, len(visited))
    yield TraceStep(RETURN, node, _what_it_returns(node), window, node.value, len(visited))


def _steps_of_chance(node: Node, visited: list[Node]) -> Iterator[TraceStep]:
    total = None
    for tried, child in enumerate(visited, 1):
        share = share_text(child.probability or 0)
        verb = "probes" if child.note == PROBE else "looks at"
        yield from _steps(child, f"The search {verb} outcome {child.move}, of probability {share}.")
        if child.value is None:
            break
        sentence = f"Outcome {child.move} is worth {value_of(child)}"
        if child.relation == "=" and child.note != PROBE:
            total = (total or 0) + (child.probability or 0) * child.value
            sentence += f", which times {share} brings the sum to {value_text(round(total, 9))}"
        yield TraceStep(UPDATE, node, f"{sentence}.", node.window, total, tried)
    if node.value is None:
        yield TraceStep(
            STOP, node, "A limit has ended the search here.", node.window, total, len(visited)
        )
        return
    if any(child.fate == PRUNED for child in node.children):
        why = f"Whatever the other outcomes are worth, the average is {value_of(node)}"
        why += ", so they are cut off."
        yield TraceStep(CUT, node, why, node.window, total, len(visited))
    sentence = f"The average is {value_of(node)}."
    yield TraceStep(RETURN, node, sentence, node.window, node.value, len(visited))


def _is_better(node: Node, value: float, than: float) -> bool:
    return value > than if node.is_max else value < than


def _narrowed(
    node: Node, window: tuple[float, float] | None, value: float, following: Node | None
) -> tuple[float, float] | None:
    """Narrow the window as the textbook does, unless the next call shows that the code did not."""
    if not window or not window[0] < value < window[1]:
        return window
    if following and following.window == window:
        return window
    return (value, window[1]) if node.is_max else (window[0], value)


def _why_cut(node: Node, skipped: int) -> str:
    rest = "the other move" if skipped == 1 else f"the other {plural(skipped, 'move')}"
    if node.note == PROBE:
        return f"A probe tries one move alone, and leaves {rest} for later."
    if not (node.is_cut_off and node.window):
        return f"The algorithm leaves {rest} untried, though the window is still open."
    alpha, beta = (text.replace("=", " = ") for text in window_text(*node.window))
    value, so = value_text(node.value), f"so {rest} {'is' if skipped == 1 else 'are'} cut off"
    if node.is_max:
        why = f"{value} ≥ {beta}: MAX gets at least {value} here, and MIN can do as well elsewhere"
    else:
        why = f"{value} ≤ {alpha}: MIN gives at most {value} here, and MAX can do as well elsewhere"
    return f"{why}, {so}."


def _what_it_returns(node: Node) -> str:
    sentence = f"{level_of(node)} returns {value_text(node.value)}"
    if node.relation != "=":
        return f"{sentence}. Its true value may be {'higher' if node.relation == '≥' else 'lower'}."
    chosen = [child.move for child in node.children if child.on_best_line]
    return f"{sentence}, by move {chosen[-1]}." if chosen and not node.move else f"{sentence}."
