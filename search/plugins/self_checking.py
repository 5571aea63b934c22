"""A kernel with a user's own logic stays compiled only if the interpreter agrees with it."""

import abc
import copy
from collections.abc import Hashable
from typing import TypedDict, Unpack

from search.algorithms.bound_kernel import Kernel
from search.algorithms.extra_turns import Wrap
from search.game_types import State
from search.games.contract import Evaluator, Game, Position
from search.plugins.compiling import PluginKernel, difference_at, sample_positions
from search.runtime.budget import set_limits, start_clock
from search.runtime.meter import LimitReached
from search.settings import Settings

_SAMPLE_NODES = 1500
_differences: dict[Hashable, str | None] = {}


class Binding(TypedDict):
    """The keyword arguments of `BoundKernel`."""

    aided: bool
    ordering: int
    memory: object
    why_interpreted: str | None
    wrap: Wrap | None


class SelfCheckingKernel(PluginKernel, abc.ABC):
    """It makes sample searches both compiled and interpreted, and compares their answers."""

    def __init__(
        self,
        kernel: Kernel,
        game: Game,
        evaluator: Evaluator,
        settings: Settings,
        **how: Unpack[Binding],
    ) -> None:
        self._evaluator = evaluator
        super().__init__(kernel, game, evaluator, settings, **how)
        if self.why_interpreted:
            return
        agents_part = [settings.options, settings.params, settings.ordering]
        setup = (self.function, repr([agents_part, {**game.settings, "seed": 0}]))
        if setup not in _differences:
            _differences[setup] = self._first_difference(kernel)
        if difference := _differences[setup]:
            self._interpret(kernel, f"{self.label}: {difference}")
        self.meter.compiled = not self.why_interpreted

    @property
    @abc.abstractmethod
    def label(self) -> str:
        """Name the user's code, for a message."""

    @abc.abstractmethod
    def _sample_search(self, state: State, answers: list[object]) -> None:
        """Search until a limit stops it, and add to the answers all that was found."""

    def _interpret(self, kernel: Kernel, why: str) -> None:
        self.why_interpreted = why
        self._arguments = (self.game.rules, self._evaluator, *self._arguments[2:])
        self.function = self._interpreted(kernel, None)

    def _first_difference(self, kernel: Kernel) -> str | None:
        twin = copy.copy(self)  # which shares the meter and the memory, as the next search would
        twin._interpret(kernel, "to compare")
        for position in sample_positions(self.game):
            # The interpreter goes first, since it can tell in which line the code hangs.
            expected, _ = twin._answers(position)
            found, error = self._answers(position)
            if found != expected:
                return difference_at(self.game.text_of(position), error)
        return None

    def _answers(self, position: Position) -> tuple[list[object] | None, Exception | None]:
        self.meter.compiled = not self.why_interpreted
        answers: list[object] = []
        try:
            self.reset(position, self.game.legal_moves(position), 0)
            set_limits(self.meter, min(_SAMPLE_NODES, self._settings.nodes or _SAMPLE_NODES))
            start_clock(self.meter)
            self._sample_search(position.state, answers)
        except LimitReached:
            pass
        except Exception as error:
            return None, error
        return answers, None
