"""Run a user's algorithm as plain Python, and check all that it does."""

import numbers
import reprlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from search.algorithms.extra_turns import KernelFunction, Wrap
from search.plugins.algorithms.any_order import AnyOrderGame
from search.plugins.algorithms.design import Design
from search.plugins.algorithms.nodes import call, linked, node, root
from search.plugins.algorithms.recursion import Call, load_watched
from search.plugins.algorithms.roles import Roles
from search.plugins.algorithms.views import CANNOT_PASS, Evaluate
from search.plugins.errors import raised_in
from search.runtime.meter import LimitReached, visit
from search.validation import InputError, PluginError
from search.values import INFINITY

_NOT_CALLED = object()


class _WithLegalMoves:
    """An illegal move would give a state that no game can reach, and no error."""

    def __init__(self, game: Any) -> None:
        self._game, self._rules = game, game.rules
        for name in ("meter", "path", "aids", "moves", "is_over"):  # the rest are seldom asked for
            setattr(self, name, getattr(game, name))

    def play(self, state: Any, move: int) -> Any:
        if self._rules.is_over(state) or move not in self._rules.moves(state):
            raise ValueError(f"game.play was given {move!r}, which is not among game.moves(state)")
        return self._game.play(state, move)

    def pass_turn(self, state: Any) -> Any:
        if not self._rules.can_pass(state):
            raise ValueError(CANNOT_PASS)
        return self._game.pass_turn(state)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)


class Interpreted:
    """A kernel. It runs a fresh copy of the user's files, whose calls go through `call`.

    `built_in` is the search that answers for quiescence, and `wrap` is shown each node.
    """

    def __init__(
        self,
        design: Design,
        options: Mapping[str, Any],
        built_in: KernelFunction | None,
        wrap: Wrap | None,
    ) -> None:
        self._design, self._options, self._built_in = design, options, built_in
        self._tracer = _Tracer(wrap) if wrap else None
        self._game: Any = None  # the files may call their functions as they are loaded
        roles = dict(design.roles) if design.is_depth_first else {}
        self._calls = {place: (own, self._linked_call(own)) for place, own in roles.items()}
        self._function = load_watched(design.definition.plugin, self._handle)
        self._root = linked(root, function=self._first_call, **design.constants())

    def __call__(self, *arguments: Any) -> float:
        rules, evaluator, hooks, meter, state, _, depth, alpha, beta, (path, _) = arguments
        design = self._design
        view = design.view(meter, path, rules, evaluator, design.aids(hooks), ())
        self._game, self._evaluate, path.watcher = view, Evaluate(view, evaluator), self._tracer
        if not design.is_depth_first:
            self._game = AnyOrderGame(view, state)
            self._evaluate = self._game.evaluate
        self._users_game = _WithLegalMoves(self._game)

        def search() -> float:
            return float(self._root(self._game, state, depth, alpha, beta))

        try:
            window = (alpha, beta) if design.definition.takes_window else ()
            value = (
                self._tracer.show(view, state, depth, window, search) if self._tracer else search()
            )
        except (LimitReached, InputError):
            raise
        except (Exception, SystemExit) as error:
            raise raised_in(design.definition.label, error) from error
        if meter.is_stopped[0]:  # and the algorithm caught the exception
            raise LimitReached
        return value

    def _first_call(self, game: Any, state: Any, depth: int, *window: float) -> float:
        window = window if self._design.definition.takes_window else ()
        first = (self._users_game, self._evaluate, state, depth, *window)
        return self._number(self._function(*first, **self._options))

    def _handle(self, made: Call) -> Any:
        arguments = made.arguments | self._design.definition.options_for(made, self._options)
        known = self._calls.get(made.place) if self._game else None
        if not known or not arguments.keys() >= known[0].names:
            return made.make(arguments)
        roles, linked_call = known
        results: list[Any] = [_NOT_CALLED]

        def function(depth: Any, *window: float) -> float:
            given = {roles.depth: depth} if roles.depth else {}
            results[0] = made.make(
                arguments | given | dict(zip(roles.window, window, strict=False))
            )
            if not roles.is_understood:
                return 0.0
            return self._number(
                results[0] if roles.value_at is None else results[0][roles.value_at]
            )

        window = [arguments[name] for name in roles.window] or [-INFINITY, INFINITY]
        depth = arguments[roles.depth] if roles.depth else 0
        value = linked_call(self._game, arguments[roles.state], depth, *window, function)
        if not roles.is_understood:
            return results[0]
        return value if roles.value_at is None else _with_value(results[0], roles, value)

    def _linked_call(self, roles: Roles) -> Any:
        names = self._design.constants(roles)
        names["function"] = lambda game, state, depth, alpha, beta, own: own(depth, alpha, beta)
        in_node = linked(node, **names)
        if self._tracer:
            in_node = self._tracer.around(in_node, roles)
        return linked(call, in_node=in_node, quiescence=self._quiescence, **names)

    def _quiescence(self, game: Any, state: Any, ply: int, alpha: float, beta: float) -> float:
        assert self._built_in
        first = (game.rules, game.evaluator, game.aids.hooks, game.meter)
        return self._built_in(*first, state, ply, 0, alpha, beta)

    def _number(self, value: Any) -> float:
        if not isinstance(value, numbers.Real) or value != value:
            label = self._design.definition.label
            raise PluginError(label, f" returned {reprlib.repr(value)}, not a number")
        return float(value)


def _with_value(result: Any, roles: Roles, value: float) -> Any:
    """Put a value in the tuple that a function returns. If the aids answered, it has no move."""
    parts = [None] * roles.length if result is _NOT_CALLED else list(result)
    parts[roles.value_at or 0] = value
    return getattr(roles.result_type, "_make", tuple)(parts)


class _Tracer:
    """It shows each node to `wrap`, as a call of a built-in kernel."""

    def __init__(self, wrap: Wrap) -> None:
        self._wrap = wrap
        self._leaves: dict[int, list[tuple[Any, float]]] = defaultdict(list)  # scored, by ply

    def show(
        self, game: Any, state: Any, depth: int, window: Any, search: Callable[[], float]
    ) -> float:
        kernel = self._wrap(lambda *_: search())
        return kernel(game.rules, None, None, game.meter, state, None, depth, *window)

    def around(self, in_node: Any, roles: Roles) -> Any:
        def shown(game: Any, state: Any, key: int, ply: int, depth: int, *rest: Any) -> float:
            window = rest[:2] if roles.window else ()
            self._leaves[ply + 1].clear()
            return self.show(
                game, state, depth, window, lambda: in_node(game, state, key, ply, depth, *rest)
            )

        return shown

    def keep_leaf(self, ply: int, state: Any, value: float) -> None:
        self._leaves[ply].append((state, value))

    def visit_leaf(self, game: Any, ply: int, index: int) -> None:
        if len(self._leaves[ply]) < -index:  # the code scored it in a way of its own
            visit(game.meter, ply)
            return
        state, value = self._leaves[ply][index]

        def search() -> float:
            visit(game.meter, ply)
            return value

        self.show(game, state, 0, (), search)
