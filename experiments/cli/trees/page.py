"""The page that steps through a search, or sets it as an exercise."""

from typing import Any

from markupsafe import Markup

from analysis.replays.value_text import value_text
from analysis.report.templating import render
from experiments.cli.trees.drawing import Sheet, Style, all_nodes, node_ids
from experiments.cli.trees.listings import Listing
from experiments.cli.trees.steps import CUT, ENTER, LEAF, Step, caption_of, steps_of
from experiments.cli.trees.text import heading, level_of, window_text
from search.games.contract import Game
from search.tracing import PRUNED, Node, Pass


def page_of(
    title: str, game: Game, passes: list[Pass], listing: Listing, style: Style, task: str
) -> str:
    """Return one page that needs no other file. With a `task`, it opens as an exercise."""
    solved = Style(style.picture_of, style.order, has_steps=True)
    return render(
        "search.html",
        title=title,
        task=task,
        blank=drawn(passes[0], style) if task else None,
        drawings=[drawn(one, solved) for one in passes],
        passes=[_data(one, listing) for one in passes],
        listing=listing,
        are_leaves_given=game.is_written_out or bool(task),
    )


def drawn(one: Pass, style: Style) -> Markup:
    (sheet := Sheet()).draw(one, style)
    return Markup(sheet.text())  # in which all text has been escaped


def _data(one: Pass, listing: Listing) -> dict[str, Any]:
    steps = steps_data(one.root, steps_of(one), listing)
    return {"heading": heading(one), "paths": paths_of(one.root), "steps": steps}


def paths_of(root: Node) -> list[str]:
    """Name each node, in the order of their ids."""
    paths = {root: "the root"}
    for node in all_nodes(root):
        start = "" if node is root else f"{paths[node]}/"
        paths |= {child: start + child.move for child in node.children}
    return [node.name or paths[node] for node in all_nodes(root)]


def steps_data(
    root: Node, steps: list[Step], listing: Listing | None = None
) -> list[dict[str, Any]]:
    ids = node_ids(root)
    return [_step(step, ids, listing) for step in steps]


def _step(step: Step, ids: dict[Node, int], listing: Listing | None) -> dict[str, Any]:
    node, best = step.node, "" if step.best is None else value_text(step.best)
    skipped = [child for child in node.children if child.fate == PRUNED]
    skipped = skipped if step.kind in (CUT, LEAF) else []
    return {
        "kind": step.kind,
        "node": ids[node],
        "level": level_of(node),
        "window": window_text(*step.window) if step.window else [],
        "best": best,
        "caption": caption_of(step),
        "is_visit": step.kind in (ENTER, LEAF),
        "sentence": step.sentence,
        "lines": listing.running(step) if listing else [],
        "cut": [ids[child] for child in skipped],
        "unvisited": [ids[own] for child in skipped for own in all_nodes(child)],
    }
