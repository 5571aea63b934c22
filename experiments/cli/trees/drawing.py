"""Draw one pass of a search as SVG. MAX points up, MIN points down, and chance is a circle."""

import dataclasses
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element, SubElement, tostring

from analysis.replays.boards import BLOCKED, EMPTY, Diagram
from analysis.wording import printable
from experiments.cli.trees.steps import steps_of
from experiments.cli.trees.text import level_of, move_of, value_of, window_of, window_text
from search.tracing import PRUNED, VISITED, Node, Pass

INK, GREY, DIM, BEST, _CUT = "#1d1d1f", "#a0a0a0", "#555555", "#117733", "#b0475a"
CURRENT = "#ffb938"
_LEVEL, _LETTER, _MARGIN, _RADIUS, _LINE = 112, 7.8, 56, 12, 13  # in pixels
_BOX, _BOARD = (44, 22), 72  # for an answer; the side of a board, if its cells can be that small
_FOR_A_TICK = 42  # so that a finger can tell the moves to two leaves apart
# The selector after the black pawn keeps it from being drawn as an emoji.
_PIECES = dict(zip("KQRBNPkqrbnp", [*"♔♕♖♗♘♙♚♛♜♝♞", "♟\ufe0e"], strict=True))

Picture = Diagram | str | None


@dataclasses.dataclass(frozen=True)
class Style:
    """What a drawing shows of each node."""

    picture_of: Callable[[Node], Picture]
    order: str | None = None  # in which the nodes are numbered
    is_blank: bool = False  # an exercise, with only its leaves' values
    has_steps: bool = False  # so that it needs room for each window that a node has


def add(parent: Element, tag: str, text: str = "", /, **attributes: object) -> Element:
    plain = {
        key.strip("_").replace("_", "-"): f"{value:.1f}" if type(value) is float else str(value)
        for key, value in attributes.items()
    }
    element = SubElement(parent, tag, plain)
    element.text = printable(text)
    return element


def node_ids(root: Node) -> dict[Node, int]:
    """Return the number by which a drawing and its steps refer to each node."""
    return {node: number for number, node in enumerate(all_nodes(root))}


def all_nodes(root: Node) -> Iterator[Node]:
    """Yield the nodes in pre-order, visited or not. A node's id is its place in this."""
    yield root
    for child in root.children:
        yield from all_nodes(child)


class Sheet:
    """An SVG that grows downwards."""

    def __init__(self) -> None:
        self.svg = Element("svg", {"font-family": "sans-serif", "font-size": "12"})
        add(self.svg, "rect", width="100%", height="100%", fill="white")
        self.width = self.height = 0.0

    def write(self, line: str, is_heading: bool = False) -> None:
        self.height += 24 if is_heading else 17
        style = {"font_size": 14, "font_weight": "bold"} if is_heading else {"fill": DIM}
        add(self.svg, "text", line, x=12, y=self.height, **style)
        self.width = max(self.width, 24 + len(line) * (9.2 if is_heading else 6.6))

    def draw(self, one: Pass, style: Style) -> None:
        tree = _TreeDrawing(self.svg, one, style, self.height + 38)
        self.width, self.height = max(self.width, tree.right + 16), tree.bottom

    def text(self) -> str:
        size = {"width": f"{self.width:.0f}", "height": f"{self.height + 14:.0f}"}
        self.svg.attrib |= size | {"viewBox": "0 0 {width} {height}".format(**size)}
        self.svg.set("xmlns", "http://www.w3.org/2000/svg")
        return tostring(self.svg, encoding="unicode") + "\n"


class _TreeDrawing:
    def __init__(self, svg: Element, one: Pass, style: Style, top: float) -> None:
        self._svg, self._style = svg, style
        self._ids = node_ids(one.root)
        self._pictures = {node: style.picture_of(node) for node in self._ids}
        numbered = one.root.walk(style.order) if style.order else ()
        self._numbers = {node: number for number, node in enumerate(numbered, 1)}
        self._longest_window: dict[Node, int] = {}
        for step in steps_of(one) if style.has_steps else ():
            length = len(" ".join(window_text(*step.window))) if step.window else 0
            self._longest_window[step.node] = max(length, self._longest_window.get(step.node, 0))
        self._across: dict[Node, float] = {}
        has_chance = any(node.is_chance for node in self._ids)
        self.right = self._lay_out(one.root, _MARGIN + 16 * has_chance)
        nodes, y = [one.root], top
        while nodes:
            below = _RADIUS + max(_size(self._pictures[node])[1] for node in nodes)
            self._draw_level(nodes, y, below)
            self.bottom = y + below + 48
            nodes, y = [child for node in nodes for child in node.children], y + below + _LEVEL - 12

    def _captions(self, node: Node) -> dict[str, str]:
        """Return the lines that stand beside an inner node, or under a leaf."""
        if self._style.is_blank:
            return {} if node.children else {"value": value_of(node)}
        window = window_of(node) if node.children or node.note else []
        others = {"window": " ".join(window), "note": node.note}
        return {"value": value_of(node)} | {name: text for name, text in others.items() if text}

    def _lay_out(self, node: Node, left: float) -> float:
        """Place a subtree from `left` on, and return its right edge."""
        letters = max(map(len, [*self._captions(node).values(), move_of(node)]))
        board = _size(self._pictures[node])[0]
        left += _LETTER * len(node.name) * (len(node.children) < 2)
        if not node.children:
            room = max(
                _LETTER * letters + 8, 2.6 * _RADIUS, board + 8, _FOR_A_TICK * self._style.is_blank
            )
            self._across[node] = left + room / 2
            return left + room
        right = left
        for child in node.children:
            right = self._lay_out(child, right)
        first, last = (self._across[node.children[place]] for place in (0, -1))
        self._across[node] = middle = (first + last) / 2
        room = _LETTER * max(letters, self._longest_window.get(node, 0))
        room = max(room, _BOX[0] * self._style.is_blank)
        return max(right + 10, middle + _RADIUS + room + 8)

    def _colour(self, node: Node) -> str:
        if self._style.is_blank:
            return INK
        return BEST if node.on_best_line else INK if node.fate == VISITED else GREY

    def _draw_level(self, nodes: list[Node], y: float, below: float) -> None:
        names = {level_of(node) for node in nodes}
        are_scored_unrolled = any(node.is_chance and not node.children for node in nodes)
        if len(names) == 1 and not are_scored_unrolled:
            add(self._svg, "text", names.pop(), x=12, y=y + 4, fill=DIM)
        for node in nodes:
            for child in node.children:
                self._draw_edge(node, child, y + below)
            self._draw_node(node, self._across[node], y, below)

    def _draw_edge(self, node: Node, child: Node, top: float) -> None:
        x1, x2, bottom = self._across[node], self._across[child], top + _LEVEL - 2 * _RADIUS
        is_blank, colour, edge = self._style.is_blank, self._colour(child), self._ids[child]
        width = 3 if colour == BEST else 1
        dashes = "none" if child.fate == VISITED or is_blank else "4 3"
        ends = {"x1": x1, "y1": top, "x2": x2, "y2": bottom, "stroke_dasharray": dashes}
        add(self._svg, "line", data_edge=edge, stroke=colour, stroke_width=width, **ends)
        if node.is_cut_off and child.fate == PRUNED and not is_blank:
            x, y = (x1 + x2) / 2, (top + bottom) / 2
            bar = {"x1": x - 7, "y1": y + 4, "x2": x + 7, "y2": y - 4, "data_edge": edge}
            add(self._svg, "line", class_="cut", stroke=_CUT, stroke_width=3, **bar)
        place = {"x": x2, "y": bottom - 7, "text_anchor": "middle", "data_edge": edge}
        _label(self._svg, move_of(child), font_style="italic", fill=colour, **place)

    def _draw_node(self, node: Node, x: float, y: float, below: float) -> None:
        fate = "blank" if self._style.is_blank else node.fate.replace(" ", "-")
        group = add(self._svg, "g", class_=fate, data_node=self._ids[node])
        colour = self._colour(node)
        tip, half = -_RADIUS if node.is_max else _RADIUS, _RADIUS + 2
        corners = f"{x:.1f},{y + tip:.1f} {x - half:.1f},{y - tip:.1f} {x + half:.1f},{y - tip:.1f}"
        outline = {"class_": "shape", "fill": "white", "stroke": colour, "stroke_width": 1.5}
        if node.is_chance and node.children:
            add(group, "circle", cx=x, cy=y, r=_RADIUS, **outline)
        else:
            add(group, "polygon", points=corners, **outline)
        if node.name:
            place = {"x": x - half - 2, "y": y + 4, "text_anchor": "end", "font_weight": "bold"}
            _label(group, node.name, class_="name", fill=colour, **place)
        if number := self._numbers.get(node):
            place = {"x": x, "y": y + 3.5 - tip / 2.6, "text_anchor": "middle"}
            add(group, "text", str(number), font_size=9, **place)
        _draw_picture(group, self._pictures[node], x, y + _RADIUS + 3)
        if self._style.is_blank and node.children:
            box = {"x": x + half + 3, "y": y - _BOX[1] / 2, "width": _BOX[0], "height": _BOX[1]}
            add(group, "rect", class_="answer", fill="white", stroke=GREY, **box)
        for line, (name, text) in enumerate(self._captions(node).items()):
            style = {"fill": DIM} if line else {"fill": colour, "font_weight": "bold"}
            place = {"x": x, "y": y + below + 15 + _LINE * line, "text_anchor": "middle"}
            if node.children:
                place = {"x": x + _RADIUS + 5, "y": y - 2 + _LINE * line}
            _label(group, text, class_=name, **style, **place)


def _label(parent: Element, text: str, **attributes: object) -> None:
    """Add text with a white edge, so that it can be read over a line."""
    add(parent, "text", text, stroke="white", stroke_width=4, paint_order="stroke", **attributes)


def _cell(diagram: Diagram) -> float:
    return min(max(_BOARD / max(len(diagram.rows), len(diagram.rows[0])), 11.0), 15.0)


def _size(picture: Picture) -> tuple[float, float]:
    if not picture:
        return 0, 0
    if isinstance(picture, str):
        lines = picture.splitlines()
        return 6.1 * max(map(len, lines)), 11 * len(lines) + 6
    return _cell(picture) * len(picture.rows[0]), _cell(picture) * len(picture.rows) + 5


def _draw_picture(group: Element, picture: Picture, middle: float, top: float) -> None:
    left = middle - _size(picture)[0] / 2
    if isinstance(picture, str):
        for row, line in enumerate(picture.splitlines(), 1):
            place = {"x": left, "y": top + 11 * row, "font_family": "monospace", "font_size": 10}
            add(group, "text", line.replace(" ", "\N{NO-BREAK SPACE}"), **place)
    elif picture:
        side = _cell(picture)
        for row, marks in enumerate(picture.rows):
            for col, mark in enumerate(marks):
                x, y = left + col * side, top + row * side
                fill = "#c9c9c9" if mark == BLOCKED else "white"
                fill = "#fdeec2" if (row, col) == picture.last else fill
                cell = {"x": x, "y": y, "width": side, "height": side, "stroke_width": 0.5}
                add(group, "rect", fill=fill, stroke=GREY, **cell)
                if mark not in (EMPTY, BLOCKED):
                    place = {"x": x + side / 2, "y": y + 0.82 * side, "text_anchor": "middle"}
                    add(group, "text", _PIECES.get(mark, mark), font_size=0.9 * side, **place)
