"""A kernel with a user's own logic stays compiled only if the interpreter agrees with it."""

import abc
from typing import Any, Self

from search.algorithms.bound_kernel import Kernel
from search.games.contract import Evaluator, Game, Position
from search.plugins.compiling import PluginKernel, difference_at, sample_positions
from search.runtime.budget import set_limits, start_clock
from search.runtime.meter import LimitReached
from search.settings import Settings

_SAMPLE_NODES = 1500
_differences: dict[Any, str | None] = {}


class SelfCheckingKernel(PluginKernel, abc.ABC):
    label: str

    def __init__(
        self, kernel: Kernel, game: Game, evaluator: Evaluator, settings: Settings, **how: Any
    ) -> None:
        super().__init__(kernel, game, evaluator, settings, **how)
        if not self.why_interpreted and (difference := self._difference(kernel)):
            self.why_interpreted, self.meter.compiled = f"{self.label}: {difference}", False
            self._arguments = (game.rules, evaluator, *self._arguments[2:])
            self.function = self._interpreted(kernel, how.get("wrap"))

    @abc.abstractmethod
    def _twin(self, kernel: Kernel) -> Self:
        """Return the same kernel, interpreted."""

    @abc.abstractmethod
    def _sample_search(self, state: Any, answers: list[Any]) -> None:
        """Search until a limit stops it, and add to the answers all that was found."""

    def _difference(self, kernel: Kernel) -> str | None:
        agent, game = self._settings, {**self.game.settings, "seed": 0}
        setup = (self.function, repr([agent.options, agent.params, agent.ordering, game]))
        if setup not in _differences:
            twin, _differences[setup] = self._twin(kernel), None
            try:
                for position in sample_positions(self.game):
                    # The interpreter goes first, since it can tell in which line the code hangs.
                    expected, (found, error) = twin._answers(position)[0], self._answers(position)
                    if found != expected:
                        _differences[setup] = difference_at(self.game.text_of(position), error)
                        break
            except BaseException:
                del _differences[setup]
                raise
        return _differences[setup]

    def _answers(self, position: Position) -> tuple[list[Any] | None, Exception | None]:
        answers: list[Any] = []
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
