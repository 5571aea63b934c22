"""An engine's command runs a program, so it matters whether the user typed it or a file has it."""

import re
from collections.abc import Iterable, Iterator, Mapping

from experiments.config.composing.defaults_lists import Layer
from experiments.planning.cell import Cell
from search.agents.player_kinds import is_engine


def untyped_commands(
    cells: Iterable[Cell], typed: object, layers: Iterable[Layer]
) -> frozenset[str]:
    """Return the engines that stand neither in what was `typed`, nor in a file of plylab's own."""
    files = [layer.file for layer in layers if layer.file.path]
    if all(file.is_packaged for file in files):
        return frozenset()
    players = {agent.player for cell in cells for agent in cell.sides.values()}
    texts = list(_texts([typed, *(file.content for file in files if file.is_packaged)]))
    return frozenset(
        str(player)
        for player in filter(is_engine, players)
        if not any(re.search(rf"{re.escape(str(player))}\s*($|[,'\"\]}}])", text) for text in texts)
    )


def _texts(tree: object) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, Mapping | list):
        for item in tree.values() if isinstance(tree, Mapping) else tree:
            yield from _texts(item)
