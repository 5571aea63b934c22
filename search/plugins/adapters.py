"""Run plug-ins as plain Python behind the contract, and check every result."""

import functools
import inspect
import numbers
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from search.games.contract import Evaluator, Game, Hooks, Position, with_hooks
from search.games.notation import as_word
from search.games.state_keys import state_key
from search.hashing import derive_seed
from search.plugins.errors import Label, raised_in, returned_by
from search.plugins.folders import Unavailable
from search.plugins.jit.ownership import signature_of, unmarked
from search.validation import InputError, PluginError
from search.values import MAX_BRANCHING, MAX_SCORE, WIN

#: A move that is a whole number below this is its own number. Any other gets one from its name.
MOVE_NUMBERS = 2**30
#: In a game of chance, those from here up stand for the outcomes.
FIRST_OUTCOME = MOVE_NUMBERS // 2
_PLAYS_WATCHED = 200


def call_plugin(label: Label, function: Any, *arguments: Any) -> Any:
    try:
        return label.folder.call(function, *arguments)
    except Unavailable:
        raise
    except (Exception, SystemExit) as error:
        raise raised_in(label, error) from error


def checked_call(label: Label, function: Any, arguments: Any, is_valid: Any, wanted: str) -> Any:
    result = call_plugin(label, function, *arguments)
    if not is_valid(result):
        fault = f"returned {reprlib.repr(result)}, not {wanted},"
        raise returned_by(label, function, arguments, fault)
    return result


def is_score(value: Any) -> bool:
    return isinstance(value, float | int | numbers.Real | np.bool_) and abs(value) <= MAX_SCORE  # type: ignore[operator]


def is_below(move: Any, limit: int) -> bool:
    return type(move) in (int, np.int64) and bool(0 <= move < limit)


def is_state(value: Any) -> bool:
    return value is not None


def _is_flag(value: Any) -> bool:
    return isinstance(value, int | np.integer | np.bool_)


class PluginEvaluator:
    def __init__(self, label: Label, function: Any, params: Mapping[str, Any]) -> None:
        self.label, self.function, self.params = label, function, dict(params)
        #: Compiled, a function marked `@numba.njit` has Numba's meaning, and not Python's.
        self.is_marked = unmarked(function) is not function
        self.bound = functools.partial(unmarked(function), **params)

    def score(self, game: Any, state: Any) -> float:
        seen = game.as_users_see(state)
        score = checked_call(self.label, self.bound, seen, is_score, "a number within ±1e12")
        lowest, highest = game.value_range(state)
        if not lowest <= score <= highest:
            fault = (
                f"returned {score:g}, which outranks the end of the game: with dice, scores are "
                f"averaged with results, so keep it from {lowest:g} to {highest:g},"
            )
            raise returned_by(self.label, self.bound, seen, fault)
        return float(score)


def evaluator_builder(
    label: Label, function: Any, adapter: type[PluginEvaluator] = PluginEvaluator
) -> Callable[..., Evaluator]:
    """Return a builder whose signature is the function's, less `game` and `state`."""
    try:
        signature = signature_of(function)
        signature.bind_partial(None, None)
        if inspect.isclass(function):
            raise TypeError
    except (TypeError, ValueError):
        raise InputError(f"{label} must be a function of (game, state)") from None

    def build(**params: Any) -> Evaluator:
        return adapter(label, function, params)

    rest = [
        parameter
        for parameter in signature.parameters.values()
        if parameter.kind != parameter.VAR_POSITIONAL
    ][2:]
    vars(build)["__signature__"] = signature.replace(parameters=rest)
    return build


@with_hooks
class PluginRules:
    win = WIN

    def __init__(self, label: Label, inner: Any, rebuild: Callable[..., Game]) -> None:
        self.label, self.inner, self.rebuild = label, inner, rebuild
        self._moves_by_number: dict[int, Any] = {}
        self._names: dict[int, str] = {}  # a match names every legal move of every turn
        self._plays = 0

    def moves(self, state: Any) -> list[int]:
        moves = self._listed(self.inner.moves, state)
        if not 1 <= len(moves) <= MAX_BRANCHING:
            fault = f"returned {len(moves)} moves in an unfinished game, not 1 to {MAX_BRANCHING},"
            raise returned_by(self.label, self.inner.moves, [state], fault)
        return moves

    def play(self, state: Any, move: int) -> Any:
        # Changing the state in place would give wrong numbers and no error, so watch for it.
        self._plays += 1
        before = self.key(state) if self._plays <= _PLAYS_WATCHED else None
        arguments = state, self.users_move(move)
        child = checked_call(self.label, self.inner.play, arguments, is_state, "a state")
        if before is not None and self.key(state) != before:
            fault = "changed its state in place, and must return a new one,"
            raise returned_by(self.label, self.inner.play, arguments, fault)
        return child

    def is_over(self, state: Any) -> bool:
        return bool(
            checked_call(self.label, self.inner.is_over, [state], _is_flag, "True or False")
        )

    def final_value(self, state: Any) -> int:
        def is_result(value: Any) -> bool:
            return (
                is_score(value) and not isinstance(value, bool | np.bool_) and value in (-1, 0, 1)
            )

        return self.win * int(
            checked_call(self.label, self.inner.result, [state], is_result, "1, 0 or -1")
        )

    def key(self, state: Any) -> int:
        return int(call_plugin(self.label, state_key, state))

    def is_quiet(self, state: Any) -> bool:
        if not hasattr(self.inner, "is_quiet"):
            return True
        return bool(
            checked_call(self.label, self.inner.is_quiet, [state], _is_flag, "True or False")
        )

    def can_pass(self, state: Any) -> bool:
        if not (hasattr(self.inner, "can_pass") and hasattr(self.inner, "pass_turn")):
            return False
        return bool(
            checked_call(self.label, self.inner.can_pass, [state], _is_flag, "True or False")
        )

    def pass_turn(self, state: Any) -> Any:
        return checked_call(self.label, self.inner.pass_turn, [state], is_state, "a state")

    def priority(self, state: Any, move: int) -> float:
        if not hasattr(self.inner, "priority"):
            return 0
        arguments = state, self.users_move(move)
        return float(checked_call(self.label, self.inner.priority, arguments, is_score, "a number"))

    def safe_moves(self, state: Any) -> Sequence[int]:
        if not hasattr(self.inner, "safe_moves"):
            return self.moves(state)
        safe, legal = self._listed(self.inner.safe_moves, state), self.moves(state)
        for move in set(safe).difference(legal):
            fault = f"returned the illegal move {self.users_move(move)!r}"
            raise returned_by(self.label, self.inner.safe_moves, [state], fault)
        return [move for move in legal if move in safe]

    def names(self, state: Any, moves: Sequence[int]) -> list[str]:
        name_of = getattr(self.inner, "move_name", str)
        for move in (move for move in moves if move not in self._names):
            self._names[move] = as_word(call_plugin(self.label, name_of, self.users_move(move)))
        return [self._names[move] for move in moves]

    def picture(self, state: Any) -> str:
        return str(call_plugin(self.label, getattr(self.inner, "picture", str), state))

    def as_users_see(self, state: Any) -> tuple[Any, Any]:
        return self.inner, state

    def users_move(self, number: int) -> Any:
        return number if number < MOVE_NUMBERS else self._moves_by_number[number]

    def users_moves(self, state: Any) -> list[Any]:
        return list(map(self.users_move, self.moves(state)))

    def number_of(self, state: Any, users_move: Any) -> int:
        return self.move_number(users_move)

    def _listed(self, method: Any, state: Any) -> list[int]:
        moves = checked_call(self.label, method, [state], np.iterable, "a list of moves")
        if isinstance(moves, set | frozenset):  # whose order differs from one process to the next
            moves = sorted(moves, key=repr)
        moves = call_plugin(self.label, list, moves)
        if any(move is None or move != move for move in moves):
            raise returned_by(self.label, method, [state], "returned None or NaN as a move")
        return [self.move_number(move) for move in moves]

    def move_number(self, move: Any) -> int:
        return int(move) if is_below(move, MOVE_NUMBERS) else self._hashed_number(move, move)

    def _hashed_number(self, move: Any, content: Any) -> int:
        number = (
            MOVE_NUMBERS + derive_seed(call_plugin(self.label, state_key, content)) % MOVE_NUMBERS
        )
        if state_key(self._moves_by_number.setdefault(number, move)) != state_key(move):
            raise PluginError(self.label, " has too many kinds of move; number them from 0")
        return number


class RulesWithExtraTurns(PluginRules):
    safe_moves = Hooks.safe_moves  # type: ignore[assignment]

    def moved_again(self, state: Any) -> bool:
        return bool(
            checked_call(self.label, self.inner.moved_again, [state], _is_flag, "True or False")
        )


def exercise(game: Game, evaluator: Evaluator, position: Position, with_children: bool) -> None:
    """Ask all that a search might ask at this position, so that a fault shows itself."""
    rules, state, moves = game.rules, position.state, game.legal_moves(position)
    with game.blaming(position):
        if not moves:
            rules.final_value(state)
            return
        evaluator.score(rules, state)
        if with_children and not rules.is_chance(state):
            rules.is_quiet(state)
            rules.safe_moves(state)
            for move in moves:
                rules.priority(state, move)
    for move in moves:
        child = game.after(position, move)
        if with_children:
            exercise(game, evaluator, child, with_children=False)
