"""Run a plug-in game that has `chances` behind the contract, and check its probabilities."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from search.games.contract import Game
from search.games.notation import as_word
from search.plugins.adapters import (
    FIRST_OUTCOME,
    MOVE_NUMBERS,
    RulesWithExtraTurns,
    call_plugin,
    checked_call,
    is_below,
    is_score,
)
from search.plugins.errors import Label, returned_by
from search.values import MAX_BRANCHING, PROBABILITY_TOLERANCE


class RulesWithChance(RulesWithExtraTurns):
    """An outcome has another number than the move that is equal to it, and so another name."""

    win = 1

    def __init__(self, label: Label, inner: Any, rebuild: Callable[..., Game]) -> None:
        super().__init__(label, inner, rebuild)
        self._latest: tuple[Any, dict[int, float]] = (None, {})  # a node asks three times

    def is_chance(self, state: Any) -> bool:
        return not self.is_over(state) and bool(self._chances(state))

    def outcomes(self, state: Any) -> list[int]:
        return list(self._chances(state))

    def probabilities(self, state: Any) -> list[float]:
        return list(self._chances(state).values())

    def value_range(self, state: Any) -> tuple[float, float]:
        return -1.0, 1.0

    def users_move(self, number: int) -> Any:
        return number % FIRST_OUTCOME if number < MOVE_NUMBERS else self._moves_by_number[number]

    def number_of(self, state: Any, users_move: Any) -> int:
        return (self._outcome_number if self.is_chance(state) else self.move_number)(users_move)

    def move_number(self, move: Any) -> int:
        return int(move) if is_below(move, FIRST_OUTCOME) else self._hashed_number(move, move)

    def _outcome_number(self, outcome: Any) -> int:
        if is_below(outcome, FIRST_OUTCOME):
            number = FIRST_OUTCOME + int(outcome)
        else:
            number = self._hashed_number(outcome, ("outcome", outcome))
        if number not in self._names:
            self._names[number] = as_word(outcome)
        return number

    def names(self, state: Any, moves: Sequence[int]) -> list[str]:
        for move in (move for move in moves if FIRST_OUTCOME <= move < MOVE_NUMBERS):
            self._names[move] = str(move - FIRST_OUTCOME)  # which compiled code may have rolled
        return super().names(state, moves)

    def _chances(self, state: Any) -> dict[int, float]:
        if self._latest[0] is not state:
            self._latest = state, self._checked_chances(state)
        return self._latest[1]

    def _checked_chances(self, state: Any) -> dict[int, float]:
        method, wanted = self.inner.chances, "a list of (outcome, probability)"
        found = checked_call(self.label, method, [state], _is_none_or_iterable, wanted)
        pairs = call_plugin(
            self.label, list, found.items() if isinstance(found, Mapping) else found or ()
        )
        if not pairs:
            return {}
        if fault := _fault_in_chances(pairs, wanted):
            raise returned_by(self.label, method, [state], fault)
        total = 0.0
        for _, share in pairs:  # as compiled code adds them, which `sum` does not
            total += float(share)
        shares = {self._outcome_number(outcome): float(share) / total for outcome, share in pairs}
        if len(shares) < len(pairs):
            fault = "listed an outcome twice, where it must add up its probabilities,"
            raise returned_by(self.label, method, [state], fault)
        return {outcome: share for outcome, share in shares.items() if share > 0}


def _is_none_or_iterable(value: Any) -> bool:
    return value is None or np.iterable(value)


def _fault_in_chances(pairs: list[Any], wanted: str) -> str | None:
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        return f"returned {reprlib.repr(pairs)}, not {wanted},"
    if len(pairs) > MAX_BRANCHING:
        return f"returned {len(pairs):,} outcomes, and not at most {MAX_BRANCHING:,},"
    for outcome, share in pairs:
        if outcome is None or not (is_score(share) and 0 <= share <= 1):
            return f"gave the outcome {outcome!r} the probability {share!r}"
    if abs((total := float(sum(share for _, share in pairs))) - 1) > PROBABILITY_TOLERANCE:
        return f"returned probabilities that add up to {total:.9g}, and not to 1,"
    return None
