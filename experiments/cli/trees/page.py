"""The page that steps through a search, or sets it as an exercise."""

from markupsafe import Markup

from analysis.replays.value_text import value_text
from analysis.report.templating import render
from analysis.row_types import Json
from experiments.cli.trees.drawing import Sheet, Style, all_nodes, node_ids
from experiments.cli.trees.listings import Listing
from experiments.cli.trees.steps import CUT, ENTER, LEAF, TraceStep, caption_of, steps_of
from experiments.cli.trees.text import heading, level_of, paths_of, window_text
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
        passes=[pass_data(one, listing) for one in passes],
        listing=listing,
        are_leaves_given=game.is_written_out or bool(task),
    )


def drawn(one: Pass, style: Style) -> Markup:
    """Return a pass as SVG, for a page."""
    (sheet := Sheet()).draw(one, style)
    return Markup(sheet.text())  # in which all text has been escaped


def pass_data(one: Pass, listing: Listing | None = None, opening: str = "") -> dict[str, Json]:
    """Return what the page's script needs to step through a pass."""
    ids = node_ids(one.root)
    steps = [_step(step, ids, listing) for step in steps_of(one, opening)]
    return {"heading": heading(one), "paths": node_names(one.root), "steps": steps}


def node_names(root: Node) -> list[str]:
    """Name each node, in the order of their ids."""
    paths = paths_of(root)
    return [node.name or paths[node] or "the root" for node in all_nodes(root)]


def _step(step: TraceStep, ids: dict[Node, int], listing: Listing | None) -> dict[str, Json]:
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
        "unvisited": [ids[below] for child in skipped for below in all_nodes(child)],
    }
