"""Load each file of a tournament once before any game, and say who was entered."""

import contextlib
from collections.abc import Iterator

from analysis.wording import plural
from experiments.planning.cell import Cell
from experiments.planning.study import Study
from search import Agent
from search.agents.agent import make_player
from search.players import processes
from search.players.player import Fault
from search.plugins.sources import Plugin

_SECONDS_TO_LOAD = 10


def roll_call(study: Study, hang_seconds: float) -> Iterator[str]:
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
        yield f"  {name:<{width}}  {str(entries[name][0].player).rpartition(':')[0]}"
        if fault := _load_fault(*entries[name], min(hang_seconds, _SECONDS_TO_LOAD)):
            failures.append(f"warning: {name} failed to load: {fault}")
    yield from failures


def _load_fault(agent: Agent, cell: Cell, seconds: float) -> Fault | None:
    with contextlib.closing(make_player(agent, cell.game.build(), hang_seconds=seconds)) as player:
        try:
            player.start_game(0)
        except Fault as fault:
            return fault
        finally:
            processes.stalled_starts.clear()  # its games may wait for longer
    return None
