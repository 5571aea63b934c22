"""Bind a user's algorithm to a game, and compile it if that changes nothing it does."""

import contextlib
from typing import Any

from search.algorithms.bound_kernel import BoundKernel, Kernel
from search.algorithms.extra_turns import KernelFunction, Wrap
from search.algorithms.own.compiling import compiled_or_reason
from search.algorithms.own.definition import Definition
from search.algorithms.own.interpreting import Interpreted
from search.algorithms.own.views import CallStack, GameView, OrderedGameView
from search.games.contract import Evaluator, Game, Position
from search.games.random_games import random_line
from search.jit.signatures import FLOAT, argument_types
from search.jit.users_code.copies import frozen, is_typed
from search.plugins.compilable_copies import NotCompilable
from search.plugins.compiling import checked_copies, is_plugged_in
from search.runtime.budget import set_limits, start_clock
from search.runtime.meter import LimitReached
from search.settings import Settings
from search.validation import PluginError
from search.values import INFINITY

_SAMPLE_POSITIONS, _SAMPLE_NODES, _SAMPLE_DEPTH = 4, 1500, 12
_differences: dict[Any, str | None] = {}


class OwnKernel(BoundKernel):
    def __init__(
        self,
        definition: Definition,
        kernel: Kernel,
        game: Game,
        evaluator: Evaluator,
        settings: Settings,
        *,
        why_interpreted: str | None = None,
        wrap: Wrap | None = None,
        **_: Any,
    ) -> None:
        self._definition, self._evaluator, self._agent = definition, evaluator, settings
        self._view = GameView if settings.ordering == "none" else OrderedGameView
        self._stack = CallStack(is_shuffled=settings.ties == "random")
        options = tuple(map(frozen, definition.options(settings.options).values()))
        super().__init__(
            kernel,
            game,
            evaluator,
            settings,
            aided=False,
            ordering=0,
            memory=(self._stack, options),
            why_interpreted=why_interpreted,
            wrap=wrap,
        )
        if not self.why_interpreted and (difference := self._difference(kernel)):
            self.why_interpreted, self.meter.compiled = f"{definition.label}: {difference}", False
            self._arguments = (game.rules, evaluator, *self._arguments[2:])
            self.function, self._state_type = self._interpreted(kernel, wrap), None

    def _interpreted(self, kernel: Kernel, outer_wrap: Wrap | None) -> KernelFunction:
        return Interpreted(self._definition, self._view, self._agent.options, outer_wrap)

    def _compiled(self, kernel: Kernel) -> KernelFunction:
        definition, game = self._definition, self.game
        if not is_typed(self.memory[1]):
            raise NotCompilable(f"{definition.label}: an option is not a 64-bit number or a word")
        rules, evaluator = checked_copies(game, self._evaluator)
        arguments = (rules, evaluator, *self._arguments[2:])
        types = argument_types((*arguments, game.start, 0, 0, 0.0, 0.0, self.memory))
        allocates = is_plugged_in(game.rules)
        is_light = game.rules.moves_are_cheap() and not allocates
        signature = FLOAT(*types)
        found = compiled_or_reason(definition.plugin, self._view, signature, is_light, allocates)
        if isinstance(found, str):
            raise NotCompilable(f"{definition.label}: Numba cannot compile it: {found}")
        function, self._stack.algorithm = found
        self._arguments, self._state_type = arguments, types[4] if allocates else None
        return function

    def _difference(self, kernel: Kernel) -> str | None:
        """Compare it with the interpreter, on the positions of a random game."""
        game, agent = self.game, self._agent
        setup = (
            self.function,
            repr([agent.options, agent.params, {**game.settings, "seed": 0}]),
        )
        if setup not in _differences:
            plain = OwnKernel(
                self._definition, kernel, game, self._evaluator, agent, why_interpreted="to compare"
            )
            line: list[Position] = []
            with contextlib.suppress(PluginError):  # a search that comes this way will report it
                line = random_line(game, 0)[:-1]
            sample = line[:: -max(len(line) // _SAMPLE_POSITIONS, 1)]
            differing = (own for own in sample if _answers(self, own) != _answers(plain, own))
            _differences[setup] = next(
                (
                    f"at position {game.text_of(own)!r}, compiled code would differ"
                    for own in differing
                ),
                None,
            )
        return _differences[setup]


def _answers(kernel: BoundKernel, position: Position) -> list[Any]:
    answers: list[Any] = []
    try:
        kernel.reset(position, kernel.game.legal_moves(position), 0)
        set_limits(kernel.meter, _SAMPLE_NODES)
        start_clock(kernel.meter)
        for depth in range(1, _SAMPLE_DEPTH + 1):
            value = kernel.search(position.state, depth, -INFINITY, INFINITY)
            answers.append((value, kernel.meter.nodes))
    except LimitReached:
        pass
    except Exception:
        answers.append("an error")
    return answers
