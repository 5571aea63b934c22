"""A policy is the user's function that gives MCTS a prior for each move."""

import functools
import math
import numbers
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeGuard, cast

import numpy as np

from search.algorithms.bound_kernel import Kernel
from search.algorithms.extra_turns import KernelFunction, Wrap
from search.algorithms.mcts import SearchTree
from search.algorithms.mcts_answers import horizon_of
from search.game_types import State
from search.games.contract import Rules
from search.jit.functions import compilable_methods
from search.jit.signatures import CompiledType
from search.plugins.adapters import PluginEvaluator, builder_of, checked_call
from search.plugins.compilable_copies import plain_params, users_rules
from search.plugins.compiling import plugin_kernel
from search.plugins.jit.copies import compilable_copy
from search.plugins.jit.extending import CompiledValue
from search.plugins.jit.ownership import UsersFunction
from search.plugins.self_checking import SelfCheckingKernel
from search.plugins.sources import Plugin, as_plugin


class PluginPolicy(PluginEvaluator):
    def is_given(self) -> bool:
        return True

    def priors(self, game: Rules, state: State) -> list[float]:
        count = len(game.moves(state))

        def are_weights(weights: object) -> TypeGuard[Sequence[float]]:
            if not isinstance(weights, list | tuple | np.ndarray) or len(weights) != count:
                return False
            are_numbers = all(isinstance(weight, numbers.Real) for weight in weights)
            return are_numbers and min(weights) >= 0 and 0 < sum(weights) < math.inf

        wanted = f"a list of {count} weights, one for each move, none negative and not all 0"
        seen = game.with_users_moves().as_users_see(state)
        return list(map(float, checked_call(self.label, self.bound, seen, are_weights, wanted)))


@functools.lru_cache(maxsize=256)
def policy_builder(plugin: Plugin) -> Callable[..., PluginPolicy]:
    """Load a policy, and return a builder that takes its options."""
    return builder_of(PluginPolicy, plugin.label(f"policy {plugin}"), plugin.load())


@functools.cache
def _policy_class(function: UsersFunction) -> type:
    copy = compilable_copy(function)

    @compilable_methods
    class CompiledPolicy(NamedTuple):
        params: tuple[CompiledValue, ...]

        def is_given(self) -> bool:
            return True

        def priors(self, game: Rules, state: State) -> CompiledValue:
            return copy(users_rules(game.with_users_moves()), state, *self.params)

    return CompiledPolicy


class PolicyKernel(SelfCheckingKernel):
    """MCTS, whose memory has the user's policy beside the tree."""

    @functools.cached_property
    def _policy(self) -> PluginPolicy:
        build = policy_builder(as_plugin("agent.policy", self._settings.policy or ""))
        return build(**self._settings.options)

    @property
    def _tree(self) -> SearchTree:
        return cast(tuple[SearchTree, object], self.memory)[0]

    @property
    def label(self) -> str:
        return self._policy.label

    def _compiled(self, kernel: Kernel) -> KernelFunction:
        params = plain_params(self._policy)
        copy = _policy_class(self._policy.function)(params)
        self._last_arguments = ((self._tree, copy),)
        return super()._compiled(kernel)

    def _machine_code(
        self,
        function: KernelFunction,
        signature: CompiledType,
        unrolled: int,
        wraps: tuple[Wrap, ...],
    ) -> KernelFunction:
        return plugin_kernel(function, signature, self.game, self._evaluator, policy=self._policy)

    def _interpreted(self, kernel: Kernel, outer_wrap: Wrap | None) -> KernelFunction:
        self._last_arguments = ((self._tree, self._policy),)
        return super()._interpreted(kernel, outer_wrap)

    def _sample_search(self, state: State, answers: list[object]) -> None:
        try:
            self.search(state, horizon_of(self._settings), 0, 0)
        finally:
            answers += self._tree.priors[1 : self._tree.size]
