"""Since 2018, Udacity's course has had agents with `get_action(state)`, which get these classes.

Such an agent puts better and better actions on a queue until it is stopped. A cell's number counts
along rows of 13, of which the last 2 are off the board. The names are the course's.
"""

import enum
import math
import mmap
import os
import pickle
import random
import sys
from collections.abc import MutableSequence, Sequence
from types import ModuleType
from typing import NamedTuple, Protocol

from search.plugins.folders import Folder

COLS, ROWS, _STRIDE = 11, 9, 13
CELLS = [row * _STRIDE + col for row in range(ROWS) for col in range(COLS)]  # by our numbers
_BLANK_BOARD = sum(1 << cell for cell in CELLS)
_STEPS = {"N": _STRIDE, "S": -_STRIDE, "W": 1, "E": -1}
_JUMPS = ("NNE", "ENE", "ESE", "SSE", "SSW", "WSW", "WNW", "NNW")
#: The calls of `result` in this move. The count outlives the process that makes them.
results_made: MutableSequence[int] | memoryview = [0]
most_results = math.inf

Action = enum.IntEnum("Action", {jump: sum(map(_STEPS.__getitem__, jump)) for jump in _JUMPS})  # type: ignore[misc]
_ACTIONS = list(Action)


class UdacityState(NamedTuple):
    """An agent imports it as `Isolation`."""

    board: int = _BLANK_BOARD  # the set of open cells
    ply_count: int = 0
    locs: tuple[int | None, int | None] = (None, None)

    def player(self) -> int:
        return self.ply_count & 1

    def liberties(self, loc: int | None) -> list[int]:
        near = CELLS if loc is None else [loc + jump for jump in _ACTIONS]
        return [cell for cell in near if cell >= 0 and self.board >> cell & 1]

    def actions(self) -> Sequence[int]:
        """A first move is a cell, and any later one is a jump."""
        if (at := self.locs[self.player()]) is None:
            return self.liberties(None)
        return [jump for jump in _ACTIONS if at + jump >= 0 and self.board >> at + jump & 1]

    def result(self, action: int) -> "UdacityState":
        mover, at = self.player(), self.locs[self.player()]
        cell = int(action) + (at or 0)
        if (at is not None and action not in _ACTIONS) or cell < 0 or not self.board >> cell & 1:
            raise RuntimeError(f"{action!r} is not one of this state's actions")
        if results_made[0] >= most_results:  # a node limit cuts it off, as its time limit does
            os._exit(0)
        results_made[0] += 1
        locs = (self.locs[0], cell) if mover else (cell, self.locs[1])
        return UdacityState(self.board & ~(1 << cell), self.ply_count + 1, locs)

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


UdacityState.__name__ = "Isolation"  # for an opening book whose keys are the text of states


class DebugState(UdacityState):
    @classmethod
    def from_state(cls, state: UdacityState) -> "DebugState":
        return cls(*state)

    @staticmethod
    def ind2xy(cell: int) -> tuple[int, int]:
        return cell % _STRIDE, cell // _STRIDE

    @property
    def bitboard_string(self) -> str:
        return format(self.board, "b")


class StopSearch(Exception):
    """`queue.put` raises this once the time is up."""


class _ActionSink(Protocol):
    def put(self, action: object) -> None: ...


class BasePlayer:
    queue: _ActionSink  # from its first move on

    def __init__(self, player_id: int) -> None:
        self.player_id = player_id
        vars(self).update(timer=None, queue=None, context=None, data=None)


class RandomPlayer(BasePlayer):
    def get_action(self, state: UdacityState) -> None:
        self.queue.put(random.choice(state.actions()))


class GreedyPlayer(BasePlayer):
    def get_action(self, state: UdacityState) -> None:
        self.queue.put(max(state.actions(), key=lambda jump: self.score(state.result(jump))))

    def score(self, state: UdacityState) -> float:
        return len(state.liberties(state.locs[self.player_id]))


class MinimaxPlayer(BasePlayer):
    """It opens at random, and then looks three plies ahead."""

    def get_action(self, state: UdacityState) -> None:
        is_opening = state.ply_count < 2
        self.queue.put(random.choice(state.actions()) if is_opening else self.minimax(state, 3))

    def minimax(self, state: UdacityState, depth: int) -> int:
        def worth(position: UdacityState, plies: int) -> float:
            if position.terminal_test():
                return position.utility(self.player_id)
            if plies <= 0:
                return self.score(position)
            best = max if position.player() == self.player_id else min
            return best(worth(position.result(action), plies - 1) for action in position.actions())

        return max(state.actions(), key=lambda action: worth(state.result(action), depth - 1))

    def score(self, state: UdacityState) -> float:
        first, second = (len(state.liberties(cell)) for cell in state.locs)
        return second - first if self.player_id else first - second


def offer_state(folder: Folder) -> None:
    """Let an agent import the course's names from `isolation` and `sample_players`."""

    class DataPlayer(BasePlayer):
        def __init__(self, player_id: int) -> None:
            super().__init__(player_id)
            books = (place / "data.pickle" for place in folder.module_folders())
            if book := next((path.read_bytes() for path in books if path.is_file()), None):
                self.data = pickle.loads(book)  # in the player's own process

    global results_made
    results_made = memoryview(mmap.mmap(-1, 8)).cast("q")  # shared with this process's children

    sizes = {"_WIDTH": COLS, "_HEIGHT": ROWS, "_SIZE": CELLS[-1] + 1, **_STEPS}
    classes = {cls.__name__: cls for cls in (Action, UdacityState, DebugState, StopSearch)}
    constants = {"_BLANK_BOARD": _BLANK_BOARD, "_ACTIONSET": set(_ACTIONS)}
    vars(sys.modules["isolation"]).update(sizes | classes | constants)
    sys.modules["sample_players"] = module = ModuleType("sample_players")
    players = (BasePlayer, DataPlayer, RandomPlayer, GreedyPlayer, MinimaxPlayer)
    vars(module).update({cls.__name__: cls for cls in players})
