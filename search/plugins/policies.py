"""A policy is the user's function that gives MCTS a prior for each move."""

import functools
import math
import numbers
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from search.algorithms.bound_kernel import Kernel
from search.algorithms.extra_turns import KernelFunction, Wrap
from search.algorithms.mcts_answers import horizon_of
from search.games.contract import Evaluator, Game
from search.jit.functions import compilable_methods
from search.plugins.adapters import PluginEvaluator, PluginRules, checked_call, evaluator_builder
from search.plugins.compilable_copies import plain_params
from search.plugins.compiling import plugin_kernel
from search.plugins.jit.copies import compilable_copy
from search.plugins.self_checking import SelfCheckingKernel
from search.plugins.sources import Plugin, as_plugin
from search.settings import Settings


class PluginPolicy(PluginEvaluator):
    def is_given(self) -> bool:
        return True

    def priors(self, game: Any, state: Any) -> list[float]:
        count = len(game.moves(state))

        def are_weights(weights: Any) -> bool:
            is_listed = isinstance(weights, list | tuple | np.ndarray) and len(weights) == count
            are_numbers = is_listed and all(isinstance(own, numbers.Real) for own in weights)
            return are_numbers and min(weights) >= 0 and 0 < sum(weights) < math.inf

        wanted = f"a list of {count} weights, one for each move, none negative and not all 0"
        seen = game.with_users_moves().as_users_see(state)
        return list(map(float, checked_call(self.label, self.bound, seen, are_weights, wanted)))


@functools.lru_cache(maxsize=256)
def policy_builder(plugin: Plugin) -> Callable[..., Any]:
    return evaluator_builder(plugin.label(f"policy {plugin}"), plugin.load(), PluginPolicy)


@functools.cache
def _compiled_policy(function: FunctionType, of_plugin_game: bool) -> Any:
    copy = compilable_copy(function)

    class CompiledPolicy(NamedTuple):
        params: tuple[Any, ...]

        def is_given(self) -> bool:
            return True

        def priors(self, game: Any, state: Any) -> Any:
            return copy(game.with_users_moves(), state, *self.params)

    def priors_of_inner(self: Any, game: Any, state: Any) -> Any:
        return copy(game.inner, state, *self.params)

    if of_plugin_game:
        CompiledPolicy.priors = priors_of_inner  # type: ignore[method-assign]
    return compilable_methods(CompiledPolicy)


class PolicyKernel(SelfCheckingKernel):
    """MCTS, with the user's policy in its memory."""

    def __init__(
        self, kernel: Kernel, game: Game, evaluator: Evaluator, settings: Settings, **how: Any
    ) -> None:
        assert settings.policy
        self._policy = policy_builder(as_plugin("agent.policy", settings.policy))(
            **settings.options
        )
        self._evaluator, self._how, self.label = evaluator, how, self._policy.label
        memory = (how["memory"][0], self._policy)
        super().__init__(kernel, game, evaluator, settings, **how | {"memory": memory})

    def _compiled(self, kernel: Kernel) -> KernelFunction:
        policy = self._policy
        params, of_plugin_game = plain_params(policy), isinstance(self.game.rules, PluginRules)
        copy = _compiled_policy(policy.function, of_plugin_game)(params)
        self._last_arguments = ((self.memory[0], copy),)
        return super()._compiled(kernel)

    def _machine_code(
        self, function: KernelFunction, signature: Any, unrolled: int, wraps: tuple[Wrap, ...]
    ) -> KernelFunction:
        return plugin_kernel(
            function, signature, self.game, self._evaluator, others=(self._policy,)
        )

    def _interpreted(self, kernel: Kernel, outer_wrap: Wrap | None) -> KernelFunction:
        self._last_arguments = (self.memory,)
        return super()._interpreted(kernel, outer_wrap)

    def _twin(self, kernel: Kernel) -> "PolicyKernel":
        how = self._how | {"why_interpreted": "to compare"}
        return PolicyKernel(kernel, self.game, self._evaluator, self._settings, **how)

    def _sample_search(self, state: Any, answers: list[Any]) -> None:
        tree = self.memory[0]
        try:
            self.search(state, horizon_of(self._settings), 0, 0)
        finally:
            answers += tree.priors[1 : tree.size]
