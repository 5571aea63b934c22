"""`plylab tree` shows the tree of one small search."""

import contextlib
import dataclasses
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from experiments.cli.trees.drawing import Picture, Sheet, Style
from experiments.cli.trees.exercises import leaves_for, task_of, wants_a_seeds_tree
from experiments.cli.trees.listings import Listing, Textbook, UsersCode
from experiments.cli.trees.text import WINDOW_KEY, heading, print_blank, print_passes
from experiments.cli.watching.screen import Screen, save
from experiments.config.composing.overrides import parse_overrides
from experiments.config.studies.single_trial import SingleSearch, load_single_search
from experiments.illustration import Illustrator
from experiments.progress import note
from search import Agent, InputError
from search.catalog import algorithm_of
from search.games.notation import BoardNotation
from search.plugins.algorithms.showing import TooLarge
from search.plugins.sources import looks_like_plugin
from search.settings import is_timed
from search.tracing import Node, Pass, fill_in, trace
from search.values import MAX_DEPTH

_KEY = [
    "Values are from the root's view. The best line is green.",
    "Grey branches were never visited; a bar marks a cut-off.",
]
#: A game's own picture stands in each node if it has no more lines, and no longer ones.
_PICTURE_LINES, _PICTURE_LETTERS = 10, 30
_SMALLEST_SCALE = 0.6  # on a slide, at which text has 7 points


class Wishes(NamedTuple):
    order: str | None
    is_exercise: bool
    most_nodes: int
    svg: Path | None
    pdf: Path | None
    html: Path | None


def show_tree(words: list[str], config_dirs: Iterable[Path], wishes: Wishes, trust: bool) -> None:
    if wishes.is_exercise and wishes.order:
        raise InputError("--order would give the answers of --exercise away; drop one")
    search, title = _search_of(words, config_dirs, wishes.is_exercise, trust)
    game, root = search.game, search.game.position(search.position)
    with contextlib.redirect_stdout(sys.stderr):  # a plug-in may print
        if (passes := _passes(search, search.agent, wishes)) is None:
            raise InputError(
                f"the tree has more than {wishes.most_nodes:,} nodes, too many to read; "
                f"{_way_out(search, wishes)}, or raise --max-nodes"
            )
        task = task_of(passes, search.agent) if wishes.is_exercise else ""
        illustrator = Illustrator(game, root, True)

        def picture_of(node: Node) -> Picture:
            picture = illustrator.picture_at(node.position, is_same_mover=node.is_max)
            lines = picture.splitlines() if isinstance(picture, str) else [""]
            is_small = 0 < len(lines) <= _PICTURE_LINES and max(map(len, lines)) <= _PICTURE_LETTERS
            return picture if is_small else None

        # The files come first, since a pipe may close early.
        style = Style(picture_of, wishes.order, is_blank=wishes.is_exercise)
        _save_files(search, title, passes, style, task, wishes)
    screen = Screen()
    # Where a position may be a board, its moves alone tell a reader little.
    if isinstance(game.notation, BoardNotation):
        screen.position(illustrator.illustration, len(root.moves))
    if task:
        for line in textwrap.wrap(task, 88):
            screen.say(line)
        print_blank(passes[0].root, screen)
    else:
        print_passes(passes, wishes.order, screen)


def _search_of(
    words: list[str], config_dirs: Iterable[Path], is_exercise: bool, trust: bool
) -> tuple[SingleSearch, str]:
    """Return the search, and a title that gives none of its answers away."""
    search, keys = load_single_search(words, config_dirs, trust), list(parse_overrides(words))
    where = " ".join([search.game.name, search.position]).strip()
    if wants_a_seeds_tree(keys):
        tree = ["game=tree", f"game.leaves={leaves_for(search.seed)}"]
        search, where = (
            load_single_search([*tree, *words], config_dirs, trust),
            f"tree {search.seed}",
        )
    elif is_exercise and search.game.is_written_out and "seed" in keys:
        raise InputError("seed does not change a tree that is written out; drop it, or else game")
    return search, f"{search.agent.algorithm} on {where}"


def _save_files(
    search: SingleSearch, title: str, passes: list[Pass], style: Style, task: str, wishes: Wishes
) -> None:
    key = textwrap.wrap(task, 96) or [*_KEY, *[f"{WINDOW_KEY}."] * bool(passes[0].root.window)]
    key += [f"The numbers in the nodes are in {style.order}-order."] * bool(style.order)

    def sheet_of(some: list[Pass]) -> Sheet:
        sheet = Sheet()
        for one in some:
            sheet.write(f"Exercise: {title}" if task else heading(one), is_heading=True)
            sheet.draw(one, style)
        for line in key:
            sheet.write(line)
        return sheet

    if wishes.svg:
        save(wishes.svg, sheet_of(passes).text())
    if wishes.pdf:
        from experiments.cli.trees.slides import as_pdf, scale_of  # matplotlib is slow to import

        save(wishes.pdf, as_pdf(sheets := [sheet_of([one]) for one in passes]))
        if min(map(scale_of, sheets)) < _SMALLEST_SCALE:
            note("note: this tree is too wide to be read on a slide; --html can be scrolled")
    if wishes.html:
        from experiments.cli.trees.page import page_of

        listing = _listing(search.agent, passes)
        save(wishes.html, page_of(title, search.game, passes, listing, style, task))


def _listing(agent: Agent, passes: list[Pass]) -> Listing:
    if looks_like_plugin(agent.algorithm):
        return UsersCode(agent.algorithm, passes)
    algorithm = algorithm_of(agent)
    has_null_windows = algorithm.prunes and not (algorithm.is_textbook or algorithm.null_windows)
    return Textbook(agent.algorithm, algorithm.prunes, has_null_windows, passes)


def _passes(search: SingleSearch, agent: Agent, wishes: Wishes) -> list[Pass] | None:
    game = search.game
    try:
        passes = trace(agent, game, game.position(search.position), search.seed, wishes.most_nodes)[
            1
        ]
        if wishes.is_exercise and len(passes) == 1:
            fill_in(passes[0], agent, game, wishes.most_nodes)
    except TooLarge:
        return None
    return passes


def _way_out(search: SingleSearch, wishes: Wishes) -> str:
    agent = search.agent
    if is_timed(agent):  # what fits must not depend on the clock
        agent = dataclasses.replace(agent, time_ms=None, game_time_ms=None)
    depth = 0
    while depth < (agent.depth or MAX_DEPTH) and _passes(
        search, dataclasses.replace(agent, depth=depth + 1), wishes
    ):
        depth += 1
    return (
        f"agent.depth={depth} would fit"
        if depth
        else "no depth would fit: choose a position with fewer moves"
    )
