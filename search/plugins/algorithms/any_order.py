"""The `game` of an algorithm that comes back to positions that it has left, as best-first does.

It follows no one path, so each position that it makes is a node. This is never compiled.
"""

from typing import Any

from search.plugins.algorithms.path import refuse_extra_turn
from search.plugins.algorithms.views import GameView
from search.runtime.meter import forget_cutoffs, visit
from search.runtime.utility import utility
from search.values import MAX_DEPTH


class AnyOrderGame:
    def __init__(self, view: GameView, root: Any) -> None:
        self._view, self._rules, self._meter = view, view.rules, view.meter
        self._plies = {self._rules.key(root): 0}  # at which each position was last made
        self._expanded = set(self._plies)

    def play(self, state: Any, move: int) -> Any:
        return self._count(state, self._rules.play(state, move))

    def pass_turn(self, state: Any) -> Any:
        return self._count(state, self._rules.pass_turn(state))

    def evaluate(self, state: Any) -> float:
        if self._rules.is_over(state):
            ply = self._plies.get(self._rules.key(state), 1)
            return float(utility(self._rules, self._meter, state, ply))
        return float(self._view.evaluator.score(self._rules, state))

    def _count(self, state: Any, child: Any) -> Any:
        refuse_extra_turn(self._view, child)
        meter, key = self._meter, self._rules.key(state)
        if key not in self._expanded:
            self._expanded.add(key)
            meter.expanded += 1
            meter.guesses -= key in self._plies
        forget_cutoffs(meter)
        visit(meter, ply := min(self._plies.get(key, 1) + 1, MAX_DEPTH))
        self._plies[child_key := self._rules.key(child)] = ply
        self._expanded.discard(child_key)
        meter.guesses += not self._rules.is_over(child)  # until it is expanded
        return child

    def __getattr__(self, name: str) -> Any:
        return getattr(self._view, name)
