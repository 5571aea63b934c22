"""Bind a user's algorithm to a game, and compile it if that changes nothing it does."""

import contextlib
from typing import Any

import numpy as np

from search.algorithms.bound_kernel import BoundKernel, Kernel
from search.algorithms.extra_turns import KernelFunction, Wrap, wraps_for
from search.games.contract import Evaluator, Game, Position
from search.games.random_games import random_line
from search.jit.function_pointers import ADDRESSES
from search.jit.signatures import FLOAT, argument_types
from search.jit.status import NotCompilable
from search.plugins.algorithms.compiling import Quiescence, compiled_or_reason
from search.plugins.algorithms.definition import Definition
from search.plugins.algorithms.design import design_of
from search.plugins.algorithms.interpreting import Interpreted
from search.plugins.algorithms.path import Path
from search.plugins.compiling import PluginKernel, checked_copies
from search.plugins.jit.copies import frozen, is_typed
from search.runtime.budget import set_limits, start_clock
from search.runtime.meter import LimitReached
from search.settings import Settings
from search.validation import PluginError
from search.values import INFINITY

_SAMPLE_POSITIONS, _SAMPLE_NODES, _SAMPLE_DEPTH = 4, 1500, 12
_ANY_ORDER = "it comes back to positions that it has left; only a depth-first search compiles"
_differences: dict[Any, str | None] = {}


class OwnKernel(PluginKernel):
    """`kernel` is the built-in search, which answers for quiescence."""

    def __init__(
        self,
        definition: Definition,
        kernel: Kernel,
        game: Game,
        evaluator: Evaluator,
        settings: Settings,
        *,
        ordering: int,
        why_interpreted: str | None = None,
        wrap: Wrap | None = None,
        **_: Any,
    ) -> None:
        self._design = design_of(definition, settings, game)
        self._evaluator, self._ordering = evaluator, ordering
        self._path = Path(is_shuffled=settings.ties == "random", has_extra_turns=game.extra_turns)
        self._options = {name: settings.options[name] for name in sorted(settings.options)}
        self._arrays: list[tuple[np.ndarray, np.ndarray]] = []  # each in use, and as it starts
        super().__init__(
            kernel,
            game,
            evaluator,
            settings,
            aided=self._design.is_aided,
            ordering=ordering,
            memory=(self._path, frozen(list(self._options.values()))),
            why_interpreted=why_interpreted,
            wrap=wrap,
        )
        if not self.why_interpreted and (difference := self._difference(kernel)):
            self.why_interpreted, self.meter.compiled = f"{definition.label}: {difference}", False
            self._arguments = (game.rules, evaluator, *self._arguments[2:])
            self.function = self._interpreted(kernel, wrap)
        self.forget()

    def forget(self) -> None:
        for array, at_first in self._arrays:
            np.copyto(array, at_first)

    def _built_in(self, kernel: Kernel, **how: Any) -> BoundKernel:
        arguments = (kernel, self.game, self._evaluator, self._settings)
        return PluginKernel(*arguments, aided=True, ordering=self._ordering, **how)

    def _interpreted(self, kernel: Kernel, outer_wrap: Wrap | None) -> KernelFunction:
        quiescence = None
        if self._design.has_quiescence:
            quiescence = self._built_in(
                kernel, why_interpreted="to match", wrap=outer_wrap
            ).function
        return Interpreted(self._design, self._options, quiescence, outer_wrap)

    def _compiled(self, kernel: Kernel) -> KernelFunction:
        design, game, label = self._design, self.game, self._design.definition.label
        if not design.is_depth_first:
            raise NotCompilable(f"{label}: {_ANY_ORDER}")
        if not is_typed(self.memory[1]):
            raise NotCompilable(f"{label}: an option is not a 64-bit number or a word")
        arguments = (*checked_copies(game, self._evaluator), *self._arguments[2:])
        quiescence = Quiescence()
        if design.has_quiescence:
            if (built_in := self._built_in(kernel)).why_interpreted:
                raise NotCompilable(built_in.why_interpreted)
            self.meter.quiescence_at = ADDRESSES[built_in.function]
            quiescence = Quiescence(wraps_for(game, True), built_in.in_integers)
        types = argument_types((*arguments, game.start, 0, 0, 0.0, 0.0, self.memory))
        found = compiled_or_reason(design, tuple(self._options), quiescence, FLOAT(*types))
        if isinstance(found, str):
            raise NotCompilable(f"{label}: {found}")
        self._arrays = [(array.copy(), array) for array in found.arrays]
        self._path.arrays[: len(found.arrays)] = [own.ctypes.data for own, _ in self._arrays]
        self._arguments = arguments
        return found.kernel

    def _difference(self, kernel: Kernel) -> str | None:
        """Compare it with the interpreter, on the positions of a random game."""
        game, agent = self.game, self._settings
        known = [agent.options, agent.params, {**game.settings, "seed": 0}, self._ordering]
        if (setup := (self.function, repr(known))) not in _differences:
            plain = OwnKernel(
                *(self._design.definition, kernel, game, self._evaluator, agent),
                ordering=self._ordering,
                why_interpreted="to compare",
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
