"""Try each plug-in once before a run, to see which files it imports and opens.

That happens in another process, and a fault there is ignored: the trials will meet it again.
"""

import contextlib
import dataclasses
import functools
import itertools
import math
import signal
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from multiprocessing.connection import Connection
from typing import NamedTuple

from experiments.child_processes import Fork
from experiments.planning.cell import Cell, GameSpec
from search import Agent, InputError
from search.agents.agent import make_player
from search.agents.searcher import Searcher
from search.catalog import algorithm_of, make_evaluator
from search.games.contract import Game, Position
from search.games.random_games import random_positions, turns_in
from search.players import processes
from search.players.player import search_once
from search.plugins.adapters import exercise
from search.plugins.bundles import Bundle
from search.plugins.scratch import Gathering, names_within
from search.plugins.sources import Plugin

SECONDS_TO_LOAD = 10
#: The functions share so much time, beyond one position each. A player gets as much to itself.
_SECONDS_TO_TRY = 1.0
_PLAYERS_POSITIONS, _PLAYERS_MS, _NODES = 4, 50, 100


class Use(NamedTuple):
    """An agent at a game. Those that differ only in limits are taken to need the same files."""

    game: GameSpec
    agent: Agent

    @property
    def name(self) -> str:
        return repr([self.game, *self.plugins_and_settings[1:]])

    @property
    def plugins_and_settings(self) -> list[tuple[str | None, Mapping[str, object]]]:
        agent = self.agent
        return [
            (self.game.name, dict(self.game.settings)),
            (agent.evaluator, agent.params),
            (agent.player or agent.algorithm, agent.options),
            *[(agent.policy, agent.options)] * bool(agent.policy),
        ]

    @property
    def has_plugins(self) -> bool:
        return any(isinstance(name, Plugin) for name, _ in self.plugins_and_settings)

    def begin(self) -> bool:
        """Lay what its plug-ins fetch from now on to this use. Say if any is being gathered."""
        is_gathering = False
        for plugin, settings in self.plugins_and_settings:
            if isinstance(plugin, Plugin) and isinstance(plugin.code, Gathering):
                plugin.code.use, is_gathering = self.name, True
                for value in (value for value in settings.values() if isinstance(value, str)):
                    plugin.code.add(value)
        return is_gathering


def uses_in(cells: Iterable[Cell]) -> dict[str, Use]:
    """Return the uses of plug-ins in these cells, by name."""
    uses = (
        Use(cell.game, agent) for cell in cells if cell.plugins for agent in cell.sides.values()
    )
    return {use.name: use for use in uses}


def bundles_of(
    gatherings: Mapping[str, Gathering], cells: Iterable[Cell], hang_seconds: float
) -> dict[str, Bundle]:
    """Try the plug-ins as these cells use them, and return the bundle of each file."""
    uses = [use for use in uses_in(cells).values() if use.begin()]
    _try_functions(
        [use for use in uses if not use.agent.player], min(hang_seconds, SECONDS_TO_LOAD)
    )
    for use in (use for use in uses if use.agent.player):
        _try_player(use, hang_seconds)
    processes.end_all()
    within = functools.cache(names_within)  # a class's single files all lie in one folder
    bundles = {}
    for file, gathering in gatherings.items():
        bundles[file] = gathering.bundle(within(tuple(gathering.origins)))
    for gathering in gatherings.values():
        gathering.remove()
    return bundles


def _positions(game: Game) -> list[Position]:
    """Return those of a random game, the opening's first, and then back from the end."""
    line: list[Position] = []
    with contextlib.suppress(InputError):
        for position in random_positions(game, 0):
            line.append(position)
    return line[:1] + line[:0:-1]


def _until(seconds: float, positions: Sequence[Position]) -> Iterator[Position]:
    deadline = time.monotonic() + seconds
    yield from positions[:1]
    yield from itertools.takewhile(lambda _: time.monotonic() < deadline, positions[1:])


def _try_player(use: Use, hang_seconds: float) -> None:
    use.begin()
    game, player = use.game.build(), use.agent.player
    agent = dataclasses.replace(
        use.agent,
        game_time_ms=None,
        increment_ms=None,
        time_ms=_PLAYERS_MS,
        margin_ms=1e3 * _SECONDS_TO_TRY,
        clock="wall",
    )
    if isinstance(player, Plugin) and player.code.is_submission:  # any of the many may hang
        hang_seconds = min(hang_seconds, SECONDS_TO_LOAD)
    line = sorted(turns_in(game, _positions(game)), key=lambda position: len(position.moves))
    spread = line[:-1][:: max(math.ceil(len(line) / (_PLAYERS_POSITIONS - 1)), 1)] + line[-1:]
    with (
        contextlib.suppress(InputError),
        contextlib.closing(make_player(agent, game, hang_seconds=hang_seconds)) as tried,
    ):
        tried.start_game(0)
        for position in _until(_SECONDS_TO_TRY, spread):
            tried.choose(position)


def _try_functions(uses: list[Use], patience: float) -> None:
    """One process tries them all. If one crashes or hangs, another goes on with the next."""
    seconds_each = _SECONDS_TO_TRY / max(len(uses), 1)

    def try_each(parent: Connection) -> None:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        for use in uses:
            signal.alarm(math.ceil(2 * patience + seconds_each))  # in case the parent is killed
            with contextlib.suppress(Exception):
                _try_search(use, seconds_each)
            parent.send("tried")

    while uses:
        child = Fork(try_each)
        try:
            with contextlib.suppress(EOFError):
                while uses and child.connection.poll(patience + seconds_each):
                    child.connection.recv()
                    uses = uses[1:]
        finally:
            child.end()
        uses = uses[1:]


def _try_search(use: Use, seconds: float) -> None:
    use.begin()
    game, agent, searcher = use.game.build(), use.agent, None
    evaluator = make_evaluator(game, agent.evaluator, agent.params)
    if algorithm_of(agent).bind:
        searcher = Searcher(dataclasses.replace(agent, nodes=_NODES), game, compiled=False)
    for position in _until(seconds, _positions(game)):
        with contextlib.suppress(InputError):
            exercise(game, evaluator, position, with_children=False)
            if searcher:
                search_once(searcher, position)
            if game.picture:
                game.picture(position.state)
