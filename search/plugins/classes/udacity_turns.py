"""A move of an agent with `get_action` is made as Udacity's course makes it.

The agent runs in a copy of its process, which is killed when its time is up. Each action that it
queues is sent back at once, with its `context`, so nothing that it then does can lose that.
"""

import contextlib
import math
import multiprocessing
import os
import random
import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import NoReturn, Protocol, cast

import numpy as np

from search.game_types import State, UsersMove
from search.games.contract import Game
from search.players.outside import CPU_PATIENCE
from search.players.player import Fault
from search.plugins.classes import udacity_actions as course
from search.plugins.classes.counted_game import CountedGame, PlayerLimits
from search.plugins.classes.replies import Relayed, failure_of
from search.plugins.classes.udacity import free_mover_other
from search.plugins.folders import Folder
from search.plugins.jit.ownership import UsersFunction
from search.settings import Settings
from search.validation import InputError


class _QueueingAgent(Protocol):
    queue: "_Queue"
    context: object

    def get_action(self, state: course.UdacityState) -> None: ...


class _Queue:
    def __init__(
        self, agent: _QueueingAgent, pipe: Connection, is_late: Callable[[], bool]
    ) -> None:
        self._agent, self._pipe, self._is_late, self._size = agent, pipe, is_late, 0

    def put(self, action: object, block: bool = True, timeout: float | None = None) -> None:
        if self._is_late():
            raise course.StopSearch
        self._pipe.send(("put", action, getattr(self._agent, "context", None)))
        self._size = 1

    put_nowait = put

    def qsize(self) -> int:
        return self._size

    def empty(self) -> bool:
        return not self._size


class GetActionPlayer:
    """It makes the course's `get_action` a `choose`."""

    def __init__(self, cls: UsersFunction, settings: Settings, game: Game, folder: Folder) -> None:
        size = {"rows": course.ROWS, "cols": course.COLS}
        if (game.name, dict(game.settings)) != ("isolation", size):
            raise InputError(
                "a class with get_action needs game=isolation game.rows=9 game.cols=11"
            )
        self._agents = [
            cast(_QueueingAgent, cls(player_id=side, **settings.options)) for side in (0, 1)
        ]
        self._on_the_cpu, self._folder = settings.clock == "cpu", folder

    def choose(self, game: CountedGame, state: State, limits: PlayerLimits) -> UsersMove:
        cells, (free, *knights) = course.CELLS, free_mover_other(state)
        plies = len(cells) - free.bit_count()
        mover, other = (cells[cell] if cell < len(cells) else None for cell in knights)
        board = sum(1 << cell for ours, cell in enumerate(cells) if free >> ours & 1)
        theirs = course.UdacityState(board, plies, (other, mover) if plies & 1 else (mover, other))
        if theirs.terminal_test():  # any move wins, and the course would not ask
            return game.moves(state)[0]
        agent, course.results_made[0] = self._agents[plies & 1], 0
        action, agent.context = self._last_queued(agent, theirs, limits)
        game.plays = course.results_made[0]
        if action not in theirs.actions():
            return [action]  # which is no move of ours either
        return cells.index(int(action) + (mover or 0))

    def _last_queued(
        self, agent: _QueueingAgent, state: course.UdacityState, limits: PlayerLimits
    ) -> tuple[int, object]:
        seconds, queued = limits.time_left_ms() / 1e3, None
        receiver, sender = multiprocessing.Pipe(duplex=False)
        if not (child := os.fork()):
            self._act(agent, state, limits, seconds, sender)
        sender.close()
        with receiver, contextlib.suppress(EOFError, OSError):  # it may die in mid-message
            try:
                receiver.recv()  # its clock has started
                deadline = time.monotonic() + seconds * (CPU_PATIENCE if self._on_the_cpu else 1)
                while receiver.poll(None if seconds == math.inf else deadline - time.monotonic()):
                    verb, *told = receiver.recv()
                    if verb == "failed":
                        raise Relayed(*told)
                    if verb == "done":
                        break
                    queued = told[0], told[1]
            finally:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
        if queued is None:
            raise Fault("timeout", "it put no action on its queue in time")
        return queued

    def _act(
        self,
        agent: _QueueingAgent,
        state: course.UdacityState,
        limits: PlayerLimits,
        seconds: float,
        pipe: Connection,
    ) -> NoReturn:
        try:
            random.seed(limits.seed)
            np.random.seed(limits.seed % 2**32)
            course.most_results = limits.nodes_left()
            now = time.process_time if self._on_the_cpu else time.perf_counter
            deadline = now() + seconds
            pipe.send("started")
            if self._on_the_cpu and seconds < math.inf:  # its signal ends the process
                signal.setitimer(signal.ITIMER_PROF, max(seconds, 1e-6))
            agent.queue = _Queue(agent, pipe, lambda: now() > deadline)
            with contextlib.suppress(course.StopSearch):
                agent.get_action(state)
            self._folder.check()
            sys.stdout.flush()
            pipe.send(["done"])
        except BaseException as error:
            pipe.send(("failed", failure_of(error, self._folder, None)))
        finally:
            os._exit(0)
