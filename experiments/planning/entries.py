"""Load each file of a tournament once before any game, and say who was entered."""

import contextlib
from collections.abc import Iterator

from analysis.wording import listed, plural
from experiments.planning.cell import Cell
from experiments.planning.study import Study
from experiments.planning.trying import SECONDS_TO_LOAD
from search import Agent
from search.agents.agent import make_player
from search.players import processes
from search.players.player import Fault
from search.plugins.bundles import Bundle
from search.plugins.folders import Unavailable
from search.plugins.sources import Plugin

_FILES_NAMED = 6


def roll_call(study: Study, hang_seconds: float) -> Iterator[str]:
    """Yield a line for each file that is entered, and a warning for each that does not load."""
    entries = {
        name: (agent, cell)
        for cell in study.cells
        for name, agent in zip(cell.names, cell.sides.values(), strict=False)
        if isinstance(agent.player, Plugin)
    }
    if not entries:
        return
    names = [name for name in study.agents if name in entries]
    yield f"Entered in {study.name}, {plural(len(names), 'file')}:"
    width, failures = max(map(len, names)), []
    for name in names:
        player = entries[name][0].player
        assert isinstance(player, Plugin)
        yield f"  {name:<{width}}  {player.file}{beside(player.bundle)}"
        if fault := _load_fault(*entries[name], min(hang_seconds, SECONDS_TO_LOAD)):
            failures.append(f"warning: {name} failed to load: {fault}")
    yield from failures


def beside(bundle: Bundle) -> str:
    """Name the files that are saved with a plug-in's own. The run's manifest has them all."""
    names = sorted(set(bundle.saved_files) - {bundle.entry})
    if len(names) > _FILES_NAMED + 1:
        names = [*names[:_FILES_NAMED], f"{len(names) - _FILES_NAMED:,} more"]
    return f", with {listed(names)}" if names else ""


def _load_fault(agent: Agent, cell: Cell, seconds: float) -> Exception | None:
    with contextlib.closing(make_player(agent, cell.game.build(), hang_seconds=seconds)) as player:
        try:
            player.start_game(0)
        except (Fault, Unavailable) as fault:
            return fault
        finally:
            processes.stalled_starts.clear()  # its games may wait for longer
    return None
