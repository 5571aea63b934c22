"""Draw each step of a search on a sheet of its own, as the page that steps would show it."""

import copy
import dataclasses
import textwrap
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from experiments.cli.trees.drawing import BEST, CURRENT, GREY, INK, Sheet, Style, node_ids
from experiments.cli.trees.steps import CUT, LEAF, RETURN, TraceStep, caption_of, steps_of
from experiments.cli.trees.text import window_text
from search.tracing import PRUNED, Pass

_LETTERS_A_LINE, _LINES = 72, 3


def frames_of(one: Pass, style: Style, are_leaves_given: bool) -> Iterator[Sheet]:
    """Every sheet has one size, so that the tree stands still."""
    blank = Sheet()
    for _ in range(_LINES):
        blank.write(" " * _LETTERS_A_LINE, is_heading=True)
    blank.draw(one, dataclasses.replace(style, has_steps=True))
    ids = node_ids(one.root)
    nodes, steps = list(ids), steps_of(one)
    latest: dict[int, TraceStep] = {}
    cut: set[int] = set()
    for step in steps:
        latest[here := ids[step.node]] = step
        if step.kind == CUT:
            cut |= {ids[child] for child in step.node.children if child.fate == PRUNED}
        sheet = copy.deepcopy(blank)
        lines = textwrap.wrap(step.sentence, _LETTERS_A_LINE, max_lines=_LINES)
        for heading, line in zip(sheet.svg.findall("text"), lines, strict=False):
            heading.text = line
        for part in list(sheet.svg):
            if (place := part.get("data-node", part.get("data-edge"))) is None:
                continue
            if part.get("class") == "cut":
                if int(place) not in cut:
                    sheet.svg.remove(part)
            elif step is not steps[-1]:
                is_given = are_leaves_given and not nodes[int(place)].children
                _show_as_at(part, latest.get(int(place)), int(place) == here, is_given)
        yield sheet


def _show_as_at(part: Element, step: TraceStep | None, is_current: bool, is_given: bool) -> None:
    """`step` is the latest at this node, if the search has been there."""
    for shape in part.iter():
        for paint in ("stroke", "fill"):
            if shape.get(paint) in (INK, GREY, BEST):
                shape.set(paint, INK if step else GREY)
        if shape.tag == "line":
            is_open = step is not None and step.kind not in (LEAF, RETURN)
            shape.attrib |= {"stroke-dasharray": "none", "stroke-width": "3" if is_open else "1"}
        elif shape.get("class") == "shape" and is_current:
            shape.set("fill", CURRENT)
        elif shape.get("class") == "value" and not is_given:
            shape.text = caption_of(step) if step else ""
        elif shape.get("class") == "window":
            shape.text = " ".join(window_text(*step.window)) if step and step.window else ""
        elif shape.get("class") == "note" and not step:
            shape.text = ""
