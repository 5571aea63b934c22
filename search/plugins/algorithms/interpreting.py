"""Run a user's algorithm as plain Python, and check all that it does."""

import contextlib
import functools
import numbers
import random
import reprlib
from collections.abc import Iterator, Mapping

import numpy as np

from search.algorithms.extra_turns import KernelFunction
from search.game_types import State, UsersMove
from search.games.contract import Evaluator, Game, Rules
from search.plugins.algorithms.aiding import Memory
from search.plugins.algorithms.checked_game import CheckedGame
from search.plugins.algorithms.design import Design
from search.plugins.algorithms.functions import functions_of
from search.plugins.algorithms.limits import limits_of
from search.plugins.algorithms.nodes import call, linked, node
from search.plugins.algorithms.shapes import Shape
from search.plugins.algorithms.showing import NodeSearch, Observer, TooLarge
from search.plugins.algorithms.views import GameView
from search.plugins.algorithms.watching import Call, load_watched
from search.plugins.errors import raised_in
from search.plugins.tallies import tallies_of
from search.runtime.meter import LimitReached, Meter
from search.techniques.node_hooks import Aids
from search.validation import PluginError
from search.values import INFINITY, Value


class Interpreted:
    """A kernel. It runs a fresh copy of the user's files, whose calls go through `call`.

    `built_in` is the search that answers for quiescence.
    """

    def __init__(
        self,
        design: Design,
        game: Game,
        options: Mapping[str, object],
        observer: Observer | None,
        built_in: KernelFunction | None = None,
    ) -> None:
        self._design, self._game, self._options, self._built_in = design, game, options, built_in
        self._definition = definition = design.definition
        self._observer, self._is_observed = observer or Observer(), bool(observer)
        self._functions = functions_of(definition.plugin)
        self._tallies = tallies_of(definition.plugin, True)
        self._states: list[State] = []  # on the path. The files may make calls as they are loaded
        self._calls = {place: (shape, self._linked_call(shape)) for place, shape in design.shapes}
        watched = {definition.place, *self._calls}
        self._function = load_watched(definition.plugin, watched, self._handle)
        self._root = design.root(self._first_call)

    def __call__(
        self,
        rules: Rules,
        evaluator: Evaluator,
        hooks: Aids,
        meter: Meter,
        state: State,
        ply: int,
        depth: int,
        alpha: Value,
        beta: Value,
        memory: Memory,
    ) -> Value:
        ledger, options, limits = memory
        design = self._design
        view = design.view(meter, ledger, rules, evaluator, design.aids(hooks), options, limits)
        self._view, self._states = view, [state]
        self._users_game = CheckedGame(self._game, view, state, self._tallies, self._observer)
        run = functools.partial(self._root, view, state, depth, alpha, beta)
        window = (alpha, beta) if self._definition.takes_window else ()
        try:
            with _seeded(ledger.seed + meter.passes):
                value = self._observer.around_root(NodeSearch(view, state, depth, window, run))
        except (LimitReached, PluginError, TooLarge):
            raise
        except (Exception, SystemExit) as error:
            raise raised_in(self._definition.label, error) from error
        if meter.is_stopped[0]:  # and the algorithm caught the exception
            raise LimitReached
        return float(value)

    def _result_for(self, state: State, depth: int, window: tuple[Value, ...]) -> object:
        game = self._users_game
        if self._definition.is_whole:
            return self._function(game, state, limits_of(self._view), **self._options)
        window = window if self._definition.takes_window else ()
        return self._function(game, game.evaluate, state, depth, *window, **self._options)

    def _first_call(self, view: GameView, state: State, depth: int, *window: Value) -> Value:
        result = self._result_for(state, depth, window)
        self._observer.note_result(state, result)
        if not self._design.has_the_root:
            return self._number(result)
        value, move = (0.0, result) if self._definition.is_whole else self._pair(result)
        if view.meter.is_stopped[0]:
            raise LimitReached
        try:
            if move is None and self._definition.is_whole:
                raise ValueError("returned None; a whole search returns its move")
            view.choose(self._users_game.at_root(move, "returned"))
        except ValueError as error:
            raise PluginError(self._definition.label, f" {error}") from None
        return value

    def _handle(self, made: Call) -> object:
        arguments = made.arguments | self._definition.options_for(made, self._options)
        known = self._calls.get(made.place) if self._states else None
        if not known or not arguments.keys() >= known[0].names:
            return made.make(arguments)
        shape, linked_call = known
        state = State(arguments[shape.state])
        if state is self._states[-1] or not self._view.ledger.plays:  # so it is the same node
            return made.make(arguments)
        # If a technique answers, there is no move.
        moves: list[UsersMove] = [None] * bool(self._functions[made.place].tuples_returned)

        def function(depth: int, *window: float) -> float:
            given = {shape.depth: depth} if shape.depth else {}
            result = made.make(arguments | given | dict(zip(shape.window, window, strict=False)))
            if isinstance(result, tuple) and len(result) > 1:
                moves[:] = result[1:]
                return self._pair(result[:2])[0]
            moves.clear()
            return self._number(result)

        window = [arguments[name] for name in shape.window] or [-INFINITY, INFINITY]
        depth = arguments[shape.depth] if shape.depth else 0
        self._states.append(state)
        try:
            value = linked_call(self._view, state, depth, *window, function)
        finally:
            self._states.pop()
        return (value, *moves) if moves else value

    def _linked_call(self, shape: Shape) -> KernelFunction:
        """Its last argument is the function that searches the node, given a depth and a window."""
        names = self._design.constants(shape)
        names["function"] = lambda game, state, depth, alpha, beta, run: run(depth, alpha, beta)
        plain = linked(node, **names)

        def observed(game: GameView, state: State, ply: int, depth: int, *rest: Value) -> Value:
            run = functools.partial(plain, game, state, ply, depth, *rest)
            window = rest[: len(shape.window)]
            search = NodeSearch(game, state, depth if shape.depth else None, window, run)
            return self._observer.around_child(search)

        in_node = observed if self._is_observed else plain
        return linked(call, in_node=in_node, quiescence=self._quiescence, **names)

    def _quiescence(
        self, game: GameView, state: State, ply: int, alpha: float, beta: float
    ) -> float:
        assert self._built_in
        self._observer.note_searched(state)
        first = (game.rules, game.evaluator, game.aids.hooks, game.meter)
        return self._built_in(*first, state, ply, 0, alpha, beta)

    def _pair(self, result: object) -> tuple[Value, UsersMove]:
        if not isinstance(result, tuple) or len(result) != 2 or isinstance(result[1], float):
            fault = f" returned {reprlib.repr(result)}, not (value, move)"
            raise PluginError(self._definition.label, fault)
        return self._number(result[0]), result[1]

    def _number(self, value: object) -> float:
        if not isinstance(value, numbers.Real) or value != value:
            fault = f" returned {reprlib.repr(value)}, not a number"
            raise PluginError(self._definition.label, fault)
        return float(value)


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed Python's and NumPy's own generators for a search, and then give them back."""
    before = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
