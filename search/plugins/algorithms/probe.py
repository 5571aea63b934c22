"""Run a user's algorithm on a few small trees, and record the calls that it makes."""

import contextlib
import dataclasses
import io
from collections.abc import Mapping
from typing import Any

from search.games.contract import Game, Random
from search.games.random_games import random_line
from search.plugins.algorithms.aiding import Unaided
from search.plugins.algorithms.definition import Definition
from search.plugins.algorithms.path import ITSELF, Path, begin_step, locate
from search.plugins.algorithms.recursion import Arguments, Call, Place, load_watched
from search.plugins.algorithms.views import Evaluate, GameView
from search.runtime.budget import set_limits, start_clock
from search.runtime.meter import Meter, start_counting
from search.techniques.transposition_table import NO_MOVE
from search.validation import PluginError

#: No score is like these, so they show where the window goes. They leave room for any score.
WINDOW = (-987654.321, 876543.21)
_DEPTHS, _POSITIONS, _NODES_A_MOVE, _LEAST_NODES, _MOST_CALLS = (0, 1, 2, 3), 4, 2, 40, 4000


@dataclasses.dataclass(eq=False)
class Seen:
    """One call. The first of a tree is at ply 1, as the root's calls are."""

    place: Place
    arguments: Arguments
    caller: "Seen | None"
    tree_depth: int  # that the first call was given
    plies: dict[str, int]  # of each argument that is a state
    made: set[str]  # the arguments that its caller made by a move
    result: Any = None  # None if it never returned
    plays: bool = False
    scores: list[float] = dataclasses.field(default_factory=list)  # that `evaluate` gave it


class Probe:
    """It stands as the `game`. An error only ends a tree: a real search will report it."""

    def __init__(self, definition: Definition, options: Mapping[str, Any], game: Game) -> None:
        self.calls: list[Seen] = []
        self.is_depth_first = True
        self.goes_past_depth = False
        self._definition, self._options, self._game = definition, options, game
        self._view = GameView(Meter(), Path(), game.rules, Random(0), Unaided(), ())
        self._evaluate, self._stack = Evaluate(self._view, Random(0)), list[Seen]()
        self._states: dict[int, tuple[Any, Seen | None]] = {}  # by id, with the call that made it
        self._depth = 0

    def run(self) -> "Probe":
        line = [self._game.position()]
        with contextlib.suppress(PluginError):
            line = random_line(self._game, 0)[:-1]
        stride = len(line) // _POSITIONS | 1  # odd, so that each side gets a turn
        for position in line[::stride][: _POSITIONS + 1]:
            for self._depth in _DEPTHS:
                with (
                    contextlib.suppress(Exception, SystemExit),
                    contextlib.redirect_stdout(io.StringIO()),
                ):
                    self._search(position.state)
        return self

    def _search(self, state: Any) -> None:
        view, self._stack = self._view, []
        self._states, self._room = {id(state): (state, None)}, _MOST_CALLS
        function = load_watched(self._definition.plugin, self._record)
        start_counting(view.meter)
        set_limits(view.meter, _LEAST_NODES + _NODES_A_MOVE * len(list(view.moves(state))))
        start_clock(view.meter)
        view.path.floor, view.path.moves_kept = 1, 0
        begin_step(view.path, 0, ~view.key(state), 0, False)
        begin_step(view.path, 1, view.key(state), self._depth, False)
        window = WINDOW if self._definition.takes_window else ()
        function(self, self.evaluate, state, self._depth, *window, **self._options)

    def _record(self, call: Call) -> Any:
        arguments = call.arguments | self._definition.options_for(call, self._options)
        if not self._states or not self._room:
            return call.make(arguments)
        self._room -= 1
        caller = self._stack[-1] if self._stack else None
        states = {name: own for name, own in arguments.items() if id(own) in self._states}
        plies = {name: ply for name, own in states.items() if (ply := self._ply_of(own))}
        made = {name for name in plies if caller and self._states[id(states[name])][1] is caller}
        self.calls.append(seen := Seen(call.place, arguments, caller, self._depth, plies, made))
        self._stack.append(seen)
        try:
            seen.result = call.make(arguments)
        finally:
            self._stack.pop()
        return seen.result

    def _ply_of(self, state: Any) -> int | None:
        ply, move = locate(self._view.path, self._view.key(state), True)
        return None if move == NO_MOVE else ply + (move != ITSELF)

    def _use(self, state: Any) -> int | None:
        ply = self._ply_of(state)
        self.is_depth_first &= ply is not None or id(state) not in self._states
        return ply

    def _made(self, child: Any) -> Any:
        self._states[id(child)] = child, self._stack[-1] if self._stack else None
        for seen in self._stack[-1:]:
            seen.plays = True
        return child

    def play(self, state: Any, move: int) -> Any:
        self._use(state)
        return self._made(self._view.play(state, move))

    def pass_turn(self, state: Any) -> Any:
        return self._made(self._view.pass_turn(state))

    def evaluate(self, state: Any) -> float:
        self.goes_past_depth |= (self._use(state) or 0) > self._depth + 1
        score = self._evaluate(state)
        for seen in self._stack[-1:]:
            seen.scores.append(score)
        return score

    def __getattr__(self, name: str) -> Any:
        return getattr(self._view, name)
