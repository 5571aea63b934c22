"""Run a plug-in game that has `chances` behind the contract, and check its probabilities."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeGuard

from search.game_types import Move, State, UsersMove
from search.games.contract import Game
from search.games.notation import as_word
from search.plugins.adapters import (
    FIRST_OUTCOME,
    MOVE_NUMBERS,
    RulesWithExtraTurns,
    call_plugin,
    is_below,
    is_iterable,
    is_score,
)
from search.plugins.errors import Label
from search.values import MAX_BRANCHING, PROBABILITY_TOLERANCE

_WANTED = "a list of (outcome, probability)"


class RulesWithChance(RulesWithExtraTurns):
    """An outcome has another number than the move that is equal to it, and so another name."""

    win, plain_moves = 1, FIRST_OUTCOME

    def __init__(self, label: Label, inner: object, rebuild: Callable[..., Game]) -> None:
        super().__init__(label, inner, rebuild)
        self._latest: tuple[State | None, dict[Move, float]] = (None, {})  # a node asks three times

    def is_chance(self, state: State) -> bool:
        return not self.is_over(state) and bool(self._chances(state))

    def outcomes(self, state: State) -> list[int]:
        return list(self._chances(state))

    def probabilities(self, state: State) -> list[float]:
        return list(self._chances(state).values())

    def value_range(self, state: State) -> tuple[float, float]:
        return -1.0, 1.0

    def users_move(self, number: Move) -> UsersMove:
        return super().users_move(number % FIRST_OUTCOME if number < MOVE_NUMBERS else number)

    def number_of(self, state: State, users_move: UsersMove) -> int:
        return (self._outcome_number if self.is_chance(state) else self._move_number)(users_move)

    def _outcome_number(self, outcome: UsersMove) -> int:
        if is_below(outcome, FIRST_OUTCOME):
            return FIRST_OUTCOME + int(outcome)
        number = self._hashed_number(outcome, ("outcome", outcome))
        if number not in self._names:
            self._names[number] = as_word(outcome)
        return number

    def names(self, state: State, moves: Sequence[int]) -> list[str]:
        for move in (move for move in moves if FIRST_OUTCOME <= move < MOVE_NUMBERS):
            self._names[move] = str(move - FIRST_OUTCOME)
        return super().names(state, moves)

    def _chances(self, state: State) -> dict[int, float]:
        if self._latest[0] is not state:
            self._latest = state, self._checked_chances(state)
        return self._latest[1]

    def _checked_chances(self, state: State) -> dict[Move, float]:
        found = self._ask("chances", [state], _is_none_or_iterable, _WANTED)
        found = found.items() if isinstance(found, Mapping) else found or ()
        listed: list[object] = call_plugin(self.label, list, found)
        if not listed:
            return {}
        try:
            pairs = _checked_pairs(listed)
        except ValueError as error:
            raise self._error("chances", [state], str(error)) from None
        total = 0.0
        for _, share in pairs:  # as compiled code adds them, which `sum` does not
            total += share
        if abs(total - 1) > PROBABILITY_TOLERANCE:
            fault = f"returned probabilities that add up to {total:.9g}, and not to 1,"
            raise self._error("chances", [state], fault)
        shares = {self._outcome_number(outcome): share / total for outcome, share in pairs}
        if len(shares) < len(pairs):
            fault = "listed an outcome twice, where it must add up its probabilities,"
            raise self._error("chances", [state], fault)
        return {outcome: share for outcome, share in shares.items() if share > 0}


def _is_none_or_iterable(value: object) -> TypeGuard[Iterable[object] | None]:
    return value is None or is_iterable(value)


def _checked_pairs(listed: Sequence[object]) -> list[tuple[UsersMove, float]]:
    pairs = [pair for pair in listed if isinstance(pair, tuple | list) and len(pair) == 2]
    if len(pairs) < len(listed):
        raise ValueError(f"returned {reprlib.repr(listed)}, not {_WANTED},")
    if len(pairs) > MAX_BRANCHING:
        raise ValueError(f"returned {len(pairs):,} outcomes, and not at most {MAX_BRANCHING:,},")
    for outcome, share in pairs:
        if outcome is None or not (is_score(share) and 0 <= share <= 1):
            raise ValueError(f"gave the outcome {outcome!r} the probability {share!r}")
    return [(outcome, float(share)) for outcome, share in pairs]
