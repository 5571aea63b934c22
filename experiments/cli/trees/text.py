"""Print a traced search as text."""

import math
from collections.abc import Iterator
from fractions import Fraction

from analysis.replays.value_text import value_text
from analysis.wording import plural
from experiments.cli.screen import Screen, aligned
from search.tracing import VISITED, Node, Pass
from search.values import MAX_DEPTH

ALPHA = "\N{GREEK SMALL LETTER ALPHA}"
KEY = "Values are from the root's view; * marks the best line"
WINDOW_KEY = f"{ALPHA} and β are as the node received them"


def value_of(node: Node) -> str:
    """Write a node's value, as in `3` or `≤ 2`. A node that a limit interrupted has none."""
    if node.value is None:
        return "?" if node.fate == VISITED else ""
    return f"{node.relation} {value_text(node.value)}".removeprefix("= ")


def level_of(node: Node) -> str:
    """Say who decides at a node."""
    return "CHANCE" if node.is_chance else "MAX" if node.is_max else "MIN"


def move_of(node: Node) -> str:
    """Write the move that led to a node; or the outcome, with its probability."""
    return (
        node.move if node.probability is None else f"{node.move} ({share_text(node.probability)})"
    )


def share_text(probability: float) -> str:
    """Write a short decimal, or else a simple fraction, as in 0.25 and 1/6."""
    fraction = Fraction(probability).limit_denominator(1000)
    if math.isclose(round(probability, 3), probability) or not math.isclose(fraction, probability):
        return f"{probability:.3g}"
    return str(fraction)


def window_of(node: Node) -> list[str]:
    """Write the window that a node received, if it had one."""
    return window_text(*node.window) if node.window else []


def window_text(low: float, high: float) -> list[str]:
    """Write alpha and beta. A null window's other end is too close to show, and gets a + or a -."""
    alpha, beta = value_text(low), value_text(high)
    if math.nextafter(low, math.inf) == high:
        is_above_low = len(repr(abs(low))) <= len(repr(abs(high)))  # the plainer end is a value
        alpha, beta = (alpha, f"{alpha}+") if is_above_low else (f"{beta}-", beta)
    return [f"{ALPHA}={alpha}", f"β={beta}"]


def heading(one: Pass) -> str:
    depth = "to the end" if one.depth == MAX_DEPTH else f"depth {one.depth}"
    visited = list(one.root.walk())
    line = " ".join(node.move for node in visited[1:] if node.on_best_line)
    outcome = "abandoned" if one.root.value is None else f"value {value_of(one.root)}"
    size = plural(len(visited), "node")
    return ", ".join(filter(None, [f"{depth}: {outcome}", line and f"best line {line}", size]))


def print_passes(passes: list[Pass], order: str | None, screen: Screen) -> None:
    for one in passes:
        screen.say((heading(one), "bold"))
        rows = list(_listed(one.root, order) if order else branches(one.root))
        lines = aligned([name, *_columns(node)] for name, node in rows)
        for (_, node), line in zip(rows, lines, strict=True):
            screen.say(
                (line, "green" if node.on_best_line else "" if node.fate == VISITED else "dim")
            )
        screen.say()
    screen.say((f"{KEY}; {WINDOW_KEY}." if passes[0].root.window else f"{KEY}.", "dim"))


def print_blank(root: Node, screen: Screen) -> None:
    """Print an exercise: the whole tree, with only its leaves' values."""
    rows = (
        (name, level_of(node) if node.children else value_of(node)) for name, node in branches(root)
    )
    for line in aligned(rows):
        screen.say(line)


def _columns(node: Node) -> list[str]:
    is_inner = bool(node.children) or node.note == "from the table"
    window = (window_of(node) if is_inner else []) or ["", ""]
    note = node.note if node.fate == VISITED else node.fate
    star, level = "*" if node.on_best_line else "", level_of(node) if is_inner else ""
    return [star, level, value_of(node), *window, note]


def branches(node: Node, twig: str = "", trunk: str = "") -> Iterator[tuple[str, Node]]:
    """Yield each node in pre-order, with its line of a tree drawn in text."""
    yield twig + (" ".join(filter(None, [move_of(node), node.name])) or "root"), node
    for child in node.children:
        fork, stem = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from branches(child, trunk + fork, trunk + stem)


def paths_of(node: Node, path: str = "") -> dict[Node, str]:
    """Return the moves that lead to each node, joined by slashes."""
    paths = {node: path}
    for child in node.children:
        paths |= paths_of(child, f"{path}/{child.move}" if path else child.move)
    return paths


def _listed(root: Node, order: str) -> Iterator[tuple[str, Node]]:
    paths = paths_of(root)
    for number, node in enumerate(root.walk(order), 1):
        yield f"{number:>3}  {paths[node] or 'root'}", node
