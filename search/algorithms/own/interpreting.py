"""Run a user's algorithm as plain Python, and check all that it does."""

import inspect
import numbers
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

from search.algorithms.extra_turns import KernelFunction, Wrap
from search.algorithms.own.definition import Definition
from search.algorithms.own.nodes import linked, node, root
from search.algorithms.own.views import CallStack, Evaluate, GameView
from search.jit.users_code.ownership import signature_of
from search.plugins.sources import raised_in
from search.runtime.meter import LimitReached
from search.validation import InputError, PluginError
from search.values import INFINITY


class _WithLegalMoves:
    """An illegal move would give a state that no game can reach, and no error."""

    def __init__(self, view: GameView) -> None:
        self._view = view
        self.rules, self.meter, self.stack, self.options = view

    def play(self, state: Any, move: int) -> Any:
        if self.rules.is_over(state) or move not in self.rules.moves(state):
            raise ValueError(f"game.play was given {move!r}, which is not among game.moves(state)")
        return self.rules.play(state, move)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._view, name)


class Interpreted:
    """A kernel. It runs a copy of the user's file, in which calls go through `node`."""

    def __init__(
        self,
        definition: Definition,
        view: type[GameView],
        options: Mapping[str, Any],
        wrap: Wrap | None,
    ) -> None:
        self._definition, self._view, self._wrap = definition, view, wrap
        self._function = definition.plugin.load(afresh=True)
        self._signature = signature_of(self._function)
        # A default may be a table, which must be this copy's own.
        parameters = self._signature.parameters
        self._options = tuple(
            options.get(name, parameters[name].default) for name in definition.defaults
        )
        inner = inspect.unwrap(self._function)
        inner.__globals__[inner.__name__] = self._called_by_itself
        self._node = self._watched(linked(node, callee=self._checked))
        self._root = self._watched(
            linked(root, callee=self._node, TAKES_WINDOW=definition.takes_window)
        )
        self._was_stopped = False

    def __call__(self, *arguments: Any) -> float:
        rules, evaluator, _, meter, state, _, depth, alpha, beta, (stack, _) = arguments
        assert isinstance(stack, CallStack)
        game = _WithLegalMoves(self._view(rules, meter, stack, self._options))
        self._was_stopped = False
        try:
            value = self._root(
                game, Evaluate(rules, evaluator, meter, stack), state, depth, alpha, beta
            )
        except (LimitReached, InputError):
            raise
        except (Exception, SystemExit) as error:
            raise raised_in(self._definition.label, error) from error
        if self._was_stopped:  # and the algorithm caught the exception
            raise LimitReached
        return value

    def _called_by_itself(self, *arguments: Any, **named: Any) -> float:
        given = self._signature.bind_partial(*arguments, **named).arguments
        first = [
            given[name] if name in given else self._signature.bind(*arguments, **named).args[0]
            for name in self._signature.parameters
            if name not in self._definition.defaults
        ]
        first += [] if self._definition.takes_window else [-INFINITY, INFINITY]
        chosen = zip(self._definition.defaults, first[0].options, strict=True)
        try:
            return self._node(*first, tuple(given.get(name, value) for name, value in chosen))
        except LimitReached:
            self._was_stopped = True
            raise

    def _checked(self, *arguments: Any) -> float:
        definition = self._definition
        first = arguments[: 6 if definition.takes_window else 4]
        value = self._function(*first, **dict(zip(definition.defaults, arguments[6:], strict=True)))
        if not isinstance(value, numbers.Real) or value != value:
            raise PluginError(definition.label, f" returned {reprlib.repr(value)}, not a number")
        return float(value)

    def _watched(self, function: Callable[..., float]) -> Callable[..., float]:
        """Show each call to `wrap` as a call of a built-in kernel."""
        if not (wrap := self._wrap):
            return function

        def call(game: Any, evaluate: Any, state: Any, depth: int, *rest: Any) -> float:
            kernel: KernelFunction = wrap(lambda *_: function(game, evaluate, state, depth, *rest))
            window = rest[:2] if self._definition.takes_window else ()
            return kernel(game.rules, None, None, game.meter, state, None, depth, *window)

        return call
