"""Since 2018, Udacity's course has had agents with `get_action(state)`, which play through this.

Such an agent puts better and better actions on a queue until it is stopped. A cell's number counts
along rows of 13, of which the last 2 are off the board. The names are the course's.
"""

import copy
import enum
import math
import pickle
import random
import signal
import sys
import traceback
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from search.games.contract import Game
from search.players.player import Fault
from search.plugins.sources import Plugin
from search.validation import InputError

_COLS, _ROWS, _STRIDE = 11, 9, 13
_CELLS = [row * _STRIDE + col for row in range(_ROWS) for col in range(_COLS)]  # by our numbers
_BLANK_BOARD = sum(1 << cell for cell in _CELLS)
_STEPS = {"N": _STRIDE, "S": -_STRIDE, "W": 1, "E": -1}
_JUMPS = ("NNE", "ENE", "ESE", "SSE", "SSW", "WSW", "WNW", "NNW")
#: An agent is stopped so long before its time is up, since that takes a moment.
_MS_TO_STOP = 2

Action = enum.IntEnum("Action", {jump: sum(map(_STEPS.__getitem__, jump)) for jump in _JUMPS})  # type: ignore[misc]
_ACTIONS = list(Action)


class Isolation(NamedTuple):
    board: int = _BLANK_BOARD  # the set of open cells
    ply_count: int = 0
    locs: tuple[int | None, int | None] = (None, None)

    def player(self) -> int:
        return self.ply_count & 1

    def liberties(self, loc: int | None) -> list[int]:
        near = _CELLS if loc is None else [loc + jump for jump in _ACTIONS]
        return [cell for cell in near if cell >= 0 and self.board >> cell & 1]

    def actions(self) -> list[Any]:
        """A first move is a cell, and any later one is a jump."""
        if (at := self.locs[self.player()]) is None:
            return self.liberties(None)
        return [jump for jump in _ACTIONS if at + jump >= 0 and self.board >> at + jump & 1]

    def result(self, action: int) -> "Isolation":
        mover, at = self.player(), self.locs[self.player()]
        cell = int(action) + (at or 0)
        if (at is not None and action not in _ACTIONS) or cell < 0 or not self.board >> cell & 1:
            raise RuntimeError(f"{action!r} is not one of this state's actions")
        Adapter.results += 1
        locs = (self.locs[0], cell) if mover else (cell, self.locs[1])
        return Isolation(self.board & ~(1 << cell), self.ply_count + 1, locs)

    def terminal_test(self) -> bool:
        """The course ends a game a move early, if the side that is not to move is stuck."""
        return not all(map(self._has_liberties, (0, 1)))

    def utility(self, player_id: int) -> float:
        if not self.terminal_test():
            return 0
        winner = self.player() if self._has_liberties(self.player()) else 1 - self.player()
        return math.inf if player_id == winner else -math.inf

    def _has_liberties(self, player_id: int) -> bool:
        return bool(self.liberties(self.locs[player_id]))


class DebugState(Isolation):
    @classmethod
    def from_state(cls, state: Isolation) -> "DebugState":
        return cls(*state)

    @staticmethod
    def ind2xy(cell: int) -> tuple[int, int]:
        return cell % _STRIDE, cell // _STRIDE

    @property
    def bitboard_string(self) -> str:
        return format(self.board, "b")


class StopSearch(Exception):
    """`queue.put` raises this once the time is up."""


class _Interrupted(BaseException):
    """It stops an agent between two calls of `put`, and no `except` holds it up."""


class BasePlayer:
    def __init__(self, player_id: int) -> None:
        self.player_id = player_id
        self.timer = self.queue = self.context = self.data = None


class RandomPlayer(BasePlayer):
    def get_action(self: Any, state: Isolation) -> None:
        self.queue.put(random.choice(state.actions()))


class GreedyPlayer(BasePlayer):
    def get_action(self: Any, state: Isolation) -> None:
        self.queue.put(max(state.actions(), key=lambda own: self.score(state.result(own))))

    def score(self, state: Isolation) -> float:
        return len(state.liberties(state.locs[self.player_id]))


class MinimaxPlayer(BasePlayer):
    """It opens at random, and then looks three plies ahead."""

    def get_action(self: Any, state: Isolation) -> None:
        is_opening = state.ply_count < 2
        self.queue.put(random.choice(state.actions()) if is_opening else self.minimax(state, 3))

    def minimax(self, state: Isolation, depth: int) -> Any:
        def worth(own: Isolation, plies: int) -> float:
            if own.terminal_test():
                return own.utility(self.player_id)
            if plies <= 0:
                return self.score(own)
            best = max if own.player() == self.player_id else min
            return best(worth(own.result(action), plies - 1) for action in own.actions())

        return max(state.actions(), key=lambda action: worth(state.result(action), depth - 1))

    def score(self, state: Isolation) -> float:
        first, second = (len(state.liberties(cell)) for cell in state.locs)
        return second - first if self.player_id else first - second


def offer_state(plugin: Plugin) -> None:
    """Let an agent import the course's names from `isolation` and `sample_players`."""
    book = next((file.content for file in plugin.data if file.name == "data.pickle"), None)

    class DataPlayer(BasePlayer):
        def __init__(self, player_id: int) -> None:
            super().__init__(player_id)
            self.data = pickle.loads(book) if book else None  # in the player's own process

    sizes = {"_WIDTH": _COLS, "_HEIGHT": _ROWS, "_SIZE": _CELLS[-1] + 1, **_STEPS}
    classes = {cls.__name__: cls for cls in (Action, Isolation, DebugState, StopSearch)}
    constants = {"_BLANK_BOARD": _BLANK_BOARD, "_ACTIONSET": set(_ACTIONS)}
    vars(sys.modules["isolation"]).update(sizes | classes | constants)
    sys.modules["sample_players"] = module = ModuleType("sample_players")
    players = (BasePlayer, DataPlayer, RandomPlayer, GreedyPlayer, MinimaxPlayer)
    vars(module).update({cls.__name__: cls for cls in players})


class _Queue:
    def __init__(self, agent: Any, is_late: Callable[[], bool]) -> None:
        self._agent, self._is_late = agent, is_late
        self.last: tuple[Any, Any] | None = None  # an action, and the agent's context with it

    def put(self, action: Any, block: bool = True, timeout: float | None = None) -> None:
        if self._is_late():
            raise StopSearch
        self.last = action, getattr(self._agent, "context", None)

    put_nowait = put

    def qsize(self) -> int:
        return int(self.last is not None)

    def empty(self) -> bool:
        return self.last is None


class Adapter:
    """It makes the course's `get_action` a `choose`."""

    results = 0  # made by all states

    def __init__(self, cls: type, options: Mapping[str, Any], game: Game) -> None:
        if (game.name, dict(game.settings)) != ("isolation", {"rows": _ROWS, "cols": _COLS}):
            raise InputError(
                "a class with get_action needs game=isolation game.rows=9 game.cols=11"
            )
        self._agents = [cls(player_id=side, **options) for side in (0, 1)]

    def choose(self, game: Any, state: Any, limits: Any) -> Any:
        plies = len(_CELLS) - state.free.bit_count()
        mover, other = (_CELLS[own] if own < len(_CELLS) else None for own in state[1:])
        board = sum(1 << cell for ours, cell in enumerate(_CELLS) if state.free >> ours & 1)
        theirs = Isolation(board, plies, (other, mover) if plies & 1 else (mover, other))
        if theirs.terminal_test():  # any move wins, and the course would not ask
            return game.moves(state)[0]
        Adapter.results, original = 0, self._agents[plies & 1]
        # The course runs each move in a copy of the process, from which only `context` comes back.
        action, original.context = _last_action(copy.copy(original), theirs, limits.time_left_ms)
        game.plays = Adapter.results
        if action not in theirs.actions():
            return [action]  # which is no move of ours either
        return _CELLS.index(int(action) + (mover or 0))


def _last_action(agent: Any, state: Isolation, ms_left: Callable[[], float]) -> tuple[Any, Any]:
    agent.queue = queue = _Queue(agent, lambda: ms_left() <= _MS_TO_STOP)

    def stop_at_next_line(frame: Any, event: str, _: Any) -> Any:
        if event == "line":
            raise _Interrupted
        return stop_at_next_line

    def interrupt(_: int, at: Any) -> None:
        stack = [frame for frame, _ in traceback.walk_stack(at)]
        codes = [frame.f_code for frame in stack]
        is_in_agent = _last_action.__code__ in codes[1:] and codes[0] is not interrupt.__code__
        if is_in_agent and ms_left() <= _MS_TO_STOP:
            sys.settrace(lambda *_: None)  # so that even a bare `except` cannot go on
            for frame in stack[: codes.index(_last_action.__code__)]:
                frame.f_trace = stop_at_next_line
            raise _Interrupted

    signal.signal(signal.SIGALRM, interrupt)
    try:
        if ms_left() < math.inf:  # on a CPU clock the first alarm may be early, so it repeats
            signal.setitimer(signal.ITIMER_REAL, max(ms_left() - _MS_TO_STOP, 0.1) / 1e3, 1e-3)
        agent.get_action(state)
    except (StopSearch, _Interrupted):
        pass
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        sys.settrace(None)
    if queue.last is None:
        raise Fault("timeout", "it put no action on its queue in time")
    return queue.last
