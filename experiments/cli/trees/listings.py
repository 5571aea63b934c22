"""The code that a page shows beside a search, and the lines of it that each step runs."""

import ast
import linecache
import math

from experiments.cli.trees.steps import CUT, ENTER, LEAF, RETURN, UPDATE, TraceStep
from experiments.cli.trees.text import ALPHA, level_of
from search.tracing import Line, Node, Pass

_NARROW = "narrow"


class Textbook:
    """A built-in search, written with a function for each side, as the page's values are."""

    def __init__(self, name: str, prunes: bool, has_null_windows: bool, passes: list[Pass]) -> None:
        self.title, self.lines = name, list[str]()
        self._places: dict[tuple[str, str], list[int]] = {}
        inner = [node for one in passes for node in one.root.walk() if node.children]
        has_chance = any(node.is_chance for node in inner)
        functions = {
            level: _function(level == "MAX", prunes, has_null_windows, has_chance)
            for level in ("MAX", "MIN")
            if not has_chance or level in map(level_of, inner)
        }
        if has_chance:
            functions["CHANCE"] = _chance_function(prunes, inner)
        for level, lines in functions.items():
            self.lines += [""] * bool(self.lines)
            for kind, text in lines:
                self._places.setdefault((level, kind), []).append(len(self.lines))
                self.lines.append(text)

    def running(self, step: TraceStep) -> list[int]:
        """Return the places in `lines` of those that this step runs."""
        kinds = [step.kind, *[_NARROW] * step.has_narrowed]
        level = level_of(step.node)
        return [place for kind in kinds for place in self._places.get((level, kind), [])]


def _chance_function(prunes: bool, nodes: list[Node]) -> list[tuple[str, str]]:
    is_star = any(
        child.window not in (None, (-math.inf, math.inf))
        for node in nodes
        for child in node.children * node.is_chance
    )
    window = ", the window in which it matters" if is_star else ", -∞, +∞" * prunes
    return [
        (ENTER, f"def chance_value(node{f', {ALPHA}, β' * prunes}):"),
        (LEAF, "  if node is a leaf: return its value"),
        (ENTER, "  total = 0"),
        ("", "  for child, p in node's outcomes:"),
        (UPDATE, f"    total += p * value(child{window})"),
        *[(CUT, f"    if the average can no longer lie between {ALPHA} and β: break")] * is_star,
        (RETURN, "  return total" + ", or its bound" * is_star),
    ]


def _function(
    is_max: bool, prunes: bool, has_null_windows: bool, has_chance: bool
) -> list[tuple[str, str]]:
    better, other = ("max", "min") if is_max else ("min", "max")
    window = f", {ALPHA}, β" if prunes else ""
    near, far, reaches = (ALPHA, "β", "≥") if is_max else ("β", ALPHA, "≤")
    callee = "value" if has_chance else f"{other}_value"  # with chance, a child may be of any kind
    search = [f"v = {callee}(child{window})"]
    if has_null_windows:
        search = [
            f"v = {other}_value(child, a null window at {near})",
            f"if first or {ALPHA} < v < β: {search[0]}",
        ]
    return [
        (ENTER, f"def {better}_value(node{window}):"),
        (LEAF, "  if node is a leaf: return its value"),
        (ENTER, f"  best = {'-∞' if is_max else '+∞'}"),
        ("", "  for child in node's children:"),
        *((UPDATE, f"    {line}") for line in [*search, f"best = {better}(best, v)"]),
        *[(CUT, f"    if best {reaches} {far}: break")] * prunes,
        *[(_NARROW, f"    {near} = {better}({near}, best)")] * prunes,
        (RETURN, "  return best"),
    ]


class UsersCode:
    """The functions of a user's algorithm that ran, as its file has them."""

    def __init__(self, name: str, passes: list[Pass]) -> None:
        nodes = (node for one in passes for node in one.root.walk())
        ran = {line for node in nodes for lines in node.lines.values() for line in lines}
        shown = sorted(
            {line for file in {line.file for line in ran} for line in _around(file, ran)}
        )
        self.title, self._places = name, {line: place for place, line in enumerate(shown)}
        self.lines = [linecache.getline(*line).rstrip().expandtabs(4) for line in shown]

    def running(self, step: TraceStep) -> list[int]:
        lines = step.node.lines.get(step.tried, [])
        if step.kind == RETURN:
            lines = lines[-1:]
        elif step.kind in (UPDATE, CUT):
            # These run from the child's call down to where the loop starts again, or is left.
            after = step.node.lines.get(step.tried - 1, [])[-1:]
            for line in lines:
                if after and line < after[-1]:
                    break
                after.append(line)
            has_left = bool(lines) and after[-1] == lines[-1]
            after = after[:-1] if has_left and len(after) > 1 else after
            lines = after[-2:] if step.kind == CUT else after
        return sorted({self._places[line] for line in lines if line in self._places})


Listing = Textbook | UsersCode


def _around(file: str, ran: set[Line]) -> list[Line]:
    """List the lines of each function or class at the top of a file, of which any ran."""
    parts = ast.parse("".join(linecache.getlines(file))).body
    spans = (range(part.lineno, (part.end_lineno or 0) + 1) for part in parts)
    return [
        Line(file, number)
        for span in spans
        if any(Line(file, number) in ran for number in span)
        for number in span
    ]
