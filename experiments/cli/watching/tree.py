"""`plylab tree` shows the tree of one small search."""

import contextlib
import dataclasses
import sys
from pathlib import Path

from experiments.cli.watching.screen import Screen, save
from experiments.cli.watching.tree_svg import drawing
from experiments.cli.watching.tree_text import print_passes
from experiments.config.studies.single_trial import SingleSearch
from experiments.illustration import Illustrator
from search import Agent, InputError
from search.games.notation import BoardNotation
from search.settings import is_timed
from search.tracing import Pass, TooLarge, trace
from search.values import MAX_DEPTH


def show_tree(search: SingleSearch, order: str | None, svg: Path | None, most_nodes: int) -> None:
    with contextlib.redirect_stdout(sys.stderr):  # a plug-in may print
        if (passes := _passes(search, search.agent, most_nodes)) is None:
            raise InputError(
                f"the tree has more than {most_nodes:,} nodes, too many to read; "
                f"{_way_out(search, most_nodes)}, or raise --max-nodes"
            )
    screen, game, root = Screen(), search.game, passes[0].root.position
    # Where a position may be a board, its moves alone tell a reader little.
    shown = (
        Illustrator(game, root, True).illustration
        if isinstance(game.notation, BoardNotation)
        else None
    )
    if svg:  # first, since a pipe may close early
        save(svg, drawing(passes, order, shown))
    if shown:
        screen.position(shown, len(root.moves))
    print_passes(passes, order, screen)


def _passes(search: SingleSearch, agent: Agent, most_nodes: int) -> list[Pass] | None:
    root = search.game.position(search.position)
    try:
        return trace(agent, search.game, root, search.seed, most_nodes)[1]
    except TooLarge:
        return None


def _way_out(search: SingleSearch, most_nodes: int) -> str:
    agent = search.agent
    if is_timed(agent):  # what fits must not depend on the clock
        agent = dataclasses.replace(agent, time_ms=None, game_time_ms=None)
    depth = 0
    while depth < (agent.depth or MAX_DEPTH) and _passes(
        search, dataclasses.replace(agent, depth=depth + 1), most_nodes
    ):
        depth += 1
    return (
        f"agent.depth={depth} would fit"
        if depth
        else "no depth would fit: choose a position with fewer moves"
    )
