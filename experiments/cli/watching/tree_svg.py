"""Draw a traced search as SVG. MAX points up and MIN points down, as in a textbook."""

import itertools
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from analysis.replays.boards import Diagram, Illustration
from analysis.wording import printable
from experiments.cli.watching.tree_text import WINDOW_KEY, heading, level_of, value_of, window_of
from search.tracing import PRUNED, VISITED, Node, Pass

_INK, _GREY, _BEST = "#1d1d1f", "#a0a0a0", "#117733"
_LEVEL, _LETTER, _MARGIN, _RADIUS = 112, 7.2, 56, 12  # in pixels
_KEY = [
    "Values are from the root's view. The best line is green.",
    "Grey branches were never visited; a bar marks a cut-off.",
]


def _draw_board(page: ElementTree.Element, root: Illustration) -> float:
    """Draw the last picture at the top of the page, and return its height."""
    diagram, step = root.pictures[-1], 18
    assert isinstance(diagram, Diagram)
    assert root.board
    lines = [[name, *row] for name, row in zip(root.board.row_names, diagram.rows, strict=True)]
    for row, marks in enumerate([*lines, ["", *root.board.column_names]], 1):
        for col, mark in enumerate(marks, 1):
            ink = _INK if col > 1 and row <= len(lines) else _GREY
            _add(page, "text", mark, x=col * step, y=row * step, fill=ink, text_anchor="middle")
    return (len(lines) + 1.0) * step


def drawing(passes: list[Pass], order: str | None, root: Illustration | None = None) -> str:
    """Draw the passes one under another.

    With an `order`, each node shows its number in that order.
    """
    page = ElementTree.Element("svg", {"font-family": "sans-serif", "font-size": "12"})
    _add(page, "rect", width="100%", height="100%", fill="white")
    top, width = _draw_board(page, root) if root else 0.0, 440.0
    for one in passes:
        across: dict[Node, float] = {}
        width = max(width, _lay_out(one.root, _MARGIN, across) + 16, 8.5 * len(heading(one)))
        _add(page, "text", heading(one), x=12, y=top + 24, font_size=14, font_weight="bold")
        numbers = {node: n for n, node in enumerate(one.root.walk(order), 1)} if order else {}
        levels = list(_levels([one.root]))
        for ply, nodes in enumerate(levels):
            y = top + 62 + ply * _LEVEL
            if len(names := {level_of(node) for node in nodes}) == 1:
                _add(page, "text", names.pop(), x=12, y=y + 4, fill="#555")
            for node in nodes:
                for child in node.children:
                    _draw_edge(page, child, (across[node], y), (across[child], y + _LEVEL))
                _draw_node(page, node, across[node], y, numbers.get(node))
        top += len(levels) * _LEVEL + 8
    key = list(_KEY)
    if passes[0].root.window:
        key.append(f"{WINDOW_KEY}.")
    if order:
        key.append(f"The numbers in the nodes are in {order}-order.")
    for line in key:
        _add(page, "text", line, x=12, y=(top := top + 17), fill="#555")
    size = {"width": f"{width:.0f}", "height": f"{top + 14:.0f}"}
    page.attrib |= size | {"viewBox": "0 0 {width} {height}".format(**size)}
    page.set("xmlns", "http://www.w3.org/2000/svg")
    return ElementTree.tostring(page, encoding="unicode") + "\n"


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: Any) -> Any:
    plain = {
        key.strip("_").replace("_", "-"): f"{value:.1f}" if type(value) is float else str(value)
        for key, value in attributes.items()
    }
    element = ElementTree.SubElement(parent, tag, plain)
    element.text = printable(text)
    return element


def _levels(nodes: list[Node]) -> Iterator[list[Node]]:
    while nodes:
        yield nodes
        nodes = list(itertools.chain.from_iterable(node.children for node in nodes))


def _captions(node: Node) -> list[str]:
    """Return the lines that stand beside an inner node, or under a leaf."""
    window = window_of(node) if node.children or node.note else []
    return [value_of(node), *filter(None, [" ".join(window), node.note])]


def _lay_out(node: Node, left: float, across: dict[Node, float]) -> float:
    """Place a subtree from `left` on, and return its right edge."""
    room = _LETTER * max(map(len, [*_captions(node), node.move]))
    if not node.children:
        across[node] = left + (room := max(room + 8, 2.6 * _RADIUS)) / 2
        return left + room
    right = left
    for child in node.children:
        right = _lay_out(child, right, across)
    across[node] = (across[node.children[0]] + across[node.children[-1]]) / 2
    return max(right + 10, across[node] + _RADIUS + room + 8)


def _colour(node: Node) -> str:
    return _BEST if node.on_best_line else _INK if node.fate == VISITED else _GREY


def _label(page: ElementTree.Element, text: str, **attributes: Any) -> None:
    """Add text with a white edge, so that it can be read over a line."""
    _add(page, "text", text, stroke="white", stroke_width=4, paint_order="stroke", **attributes)


def _draw_edge(
    page: ElementTree.Element, child: Node, start: tuple[float, float], end: tuple[float, float]
) -> None:
    (x1, y1), (x2, y2), colour = start, end, _colour(child)
    y1, y2 = y1 + _RADIUS, y2 - _RADIUS
    style: dict[str, Any] = {"stroke": colour, "stroke_width": 3 if child.on_best_line else 1}
    _add(
        page,
        "line",
        x1=x1,
        y1=y1,
        x2=x2,
        y2=y2,
        stroke_dasharray="none" if child.fate == VISITED else "4 3",
        **style,
    )
    if child.fate == PRUNED:
        x, y = (x1 + x2) / 2, (y1 + y2) / 2
        _add(page, "line", x1=x - 5, y1=y + 3, x2=x + 5, y2=y - 3, stroke="#b0475a", stroke_width=2)
    _label(page, child.move, x=x2, y=y2 - 7, text_anchor="middle", font_style="italic", fill=colour)


def _draw_node(
    page: ElementTree.Element, node: Node, x: float, y: float, number: int | None
) -> None:
    group, colour = _add(page, "g", class_=node.fate.replace(" ", "-")), _colour(node)
    tip = -_RADIUS if node.is_max else _RADIUS
    corners = f"{x:.1f},{y + tip} {x - _RADIUS - 2:.1f},{y - tip} {x + _RADIUS + 2:.1f},{y - tip}"
    _add(group, "polygon", points=corners, fill="white", stroke=colour, stroke_width=1.5)
    if number:
        _add(
            group,
            "text",
            str(number),
            x=x,
            y=y + 3.5 - tip / 2.6,
            text_anchor="middle",
            font_size=9,
        )
    for line, text in enumerate(_captions(node)):
        style = {
            "fill": colour if line == 0 else "#555",
            "font_weight": "normal" if line else "bold",
        }
        if node.children:
            _label(group, text, x=x + _RADIUS + 5, y=y - 2 + 13 * line, **style)
        else:
            _label(group, text, x=x, y=y + _RADIUS + 15 + 13 * line, text_anchor="middle", **style)
