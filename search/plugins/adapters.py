"""Run plug-ins as plain Python behind the contract, and check every result."""

import functools
import inspect
import numbers
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeGuard, TypeVar

import numpy as np

from search.game_types import Move, State, UsersMove
from search.games.contract import Evaluator, Game, Hooks, Position, Rules, with_hooks
from search.games.notation import as_word
from search.games.state_keys import state_key
from search.hashing import derive_seed
from search.plugins.errors import Label, raised_in, returned_by
from search.plugins.folders import Unavailable
from search.plugins.jit.ownership import UsersFunction, signature_of, unmarked
from search.validation import InputError, PluginError
from search.values import MAX_BRANCHING, MAX_SCORE, WIN, Value

#: A move that is no whole number below this gets a number from its hash, from here up.
MOVE_NUMBERS = 2**30
#: In a game of chance, those from here up stand for the outcomes.
FIRST_OUTCOME = MOVE_NUMBERS // 2
_PLAYS_WATCHED = 200

Result = TypeVar("Result")


def call_plugin(label: Label, function: Callable[..., Result], *arguments: object) -> Result:
    """Call the user's code in its folder. Whatever it raises becomes a `PluginError`."""
    try:
        return label.folder.call(function, *arguments)
    except Unavailable:
        raise
    except (Exception, SystemExit) as error:
        raise raised_in(label, error) from error


def checked_call(
    label: Label,
    function: UsersFunction,
    arguments: Sequence[object],
    is_valid: Callable[[object], TypeGuard[Result]],
    wanted: str,
) -> Result:
    """Call it, and refuse a result that is not valid. `wanted` says in words what would be."""
    result = call_plugin(label, function, *arguments)
    if not is_valid(result):
        fault = f"returned {reprlib.repr(result)}, not {wanted},"
        raise returned_by(label, function, arguments, fault)
    return result


def is_score(value: object) -> TypeGuard[Value]:
    return isinstance(value, float | int | numbers.Real | np.bool_) and abs(value) <= MAX_SCORE  # type: ignore[operator]


def is_below(move: UsersMove, limit: int) -> TypeGuard[int]:
    return (type(move) is int or type(move) is np.int64) and bool(0 <= move < limit)


def is_state(value: object) -> TypeGuard[State]:
    return value is not None


def is_iterable(value: object) -> TypeGuard[Iterable[object]]:
    return np.iterable(value)


def _is_flag(value: object) -> TypeGuard[int]:
    return isinstance(value, int | np.integer | np.bool_)


def _is_result(value: object) -> TypeGuard[int]:
    return is_score(value) and not isinstance(value, bool | np.bool_) and value in (-1, 0, 1)


class PluginEvaluator:
    """The user's function of `(game, state)`, with its parameters, as an `Evaluator`."""

    def __init__(self, label: Label, function: UsersFunction, params: Mapping[str, object]) -> None:
        self.label, self.function, self.params = label, function, dict(params)
        #: Compiled, a function marked `@numba.njit` has Numba's meaning, and not Python's.
        self.is_marked = unmarked(function) is not function
        self.bound = functools.partial(unmarked(function), **params)

    def score(self, game: Rules, state: State) -> float:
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


def evaluator_builder(label: Label, function: UsersFunction) -> Callable[..., Evaluator]:
    return builder_of(PluginEvaluator, label, function)


def builder_of(
    adapter: Callable[..., Result], label: Label, function: UsersFunction
) -> Callable[..., Result]:
    """Return a builder whose signature is the function's, less `game` and `state`."""
    try:
        signature = signature_of(function)
        signature.bind_partial(None, None)
        if inspect.isclass(function):
            raise TypeError
    except (TypeError, ValueError):
        raise InputError(f"{label} must be a function of (game, state)") from None

    def build(**params: object) -> Result:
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
    """An instance of the user's class, `inner`, as `Rules`. Its moves are given numbers."""

    win = WIN
    #: A move that is a whole number below this is its own number.
    plain_moves = MOVE_NUMBERS

    def __init__(self, label: Label, inner: object, rebuild: Callable[..., Game]) -> None:
        self.label, self.inner, self.rebuild = label, inner, rebuild
        self._moves_by_number: dict[Move, UsersMove] = {}
        self._names: dict[Move, str] = {}  # a match names every legal move of every turn
        self._plays = 0

    def start(self) -> State:
        return self._ask("start", [], is_state, "a state")

    def moves(self, state: State) -> list[Move]:
        moves = self._listed("moves", state)
        if not 1 <= len(moves) <= MAX_BRANCHING:
            fault = f"returned {len(moves)} moves in an unfinished game, not 1 to {MAX_BRANCHING},"
            raise self._error("moves", [state], fault)
        return moves

    def play(self, state: State, move: Move) -> State:
        # Changing the state in place would give wrong numbers and no error, so watch for it.
        self._plays += 1
        before = self.key(state) if self._plays <= _PLAYS_WATCHED else None
        arguments = state, self.users_move(move)
        child = self._ask("play", arguments, is_state, "a state")
        if before is not None and self.key(state) != before:
            fault = "changed its state in place, and must return a new one,"
            raise self._error("play", arguments, fault)
        return child

    def is_over(self, state: State) -> bool:
        return self._is("is_over", state)

    def final_value(self, state: State) -> int:
        return self.win * int(self._ask("result", [state], _is_result, "1, 0 or -1"))

    def key(self, state: State) -> int:
        return int(call_plugin(self.label, state_key, state))

    def is_quiet(self, state: State) -> bool:
        return not hasattr(self.inner, "is_quiet") or self._is("is_quiet", state)

    def can_pass(self, state: State) -> bool:
        has_both = hasattr(self.inner, "can_pass") and hasattr(self.inner, "pass_turn")
        return has_both and self._is("can_pass", state)

    def pass_turn(self, state: State) -> State:
        return self._ask("pass_turn", [state], is_state, "a state")

    def priority(self, state: State, move: Move) -> float:
        if not hasattr(self.inner, "priority"):
            return 0
        return float(self._ask("priority", (state, self.users_move(move)), is_score, "a number"))

    def safe_moves(self, state: State) -> Sequence[Move]:
        if not hasattr(self.inner, "safe_moves"):
            return self.moves(state)
        safe, legal = self._listed("safe_moves", state), self.moves(state)
        for move in set(safe).difference(legal):
            fault = f"returned the illegal move {self.users_move(move)!r}"
            raise self._error("safe_moves", [state], fault)
        return [move for move in legal if move in safe]

    def names(self, state: State, moves: Sequence[Move]) -> list[str]:
        name_of = getattr(self.inner, "move_name", str)
        for move in (move for move in moves if move not in self._names):
            self._names[move] = as_word(call_plugin(self.label, name_of, self.users_move(move)))
        return [self._names[move] for move in moves]

    def picture(self, state: State) -> str:
        return str(call_plugin(self.label, getattr(self.inner, "picture", str), state))

    def as_users_see(self, state: State) -> tuple[object, State]:
        return self.inner, state

    def users_move(self, number: Move) -> UsersMove:
        return number if number < MOVE_NUMBERS else self._moves_by_number[number]

    def users_moves(self, state: State) -> list[UsersMove]:
        return list(map(self.users_move, self.moves(state)))

    def number_of(self, state: State, users_move: UsersMove) -> Move:
        return self._move_number(users_move)

    def _ask(
        self,
        method: str,
        arguments: Sequence[object],
        is_valid: Callable[[object], TypeGuard[Result]],
        wanted: str,
    ) -> Result:
        return checked_call(self.label, getattr(self.inner, method), arguments, is_valid, wanted)

    def _is(self, method: str, state: State) -> bool:
        return bool(self._ask(method, [state], _is_flag, "True or False"))

    def _error(self, method: str, arguments: Sequence[object], fault: str) -> PluginError:
        return returned_by(self.label, getattr(self.inner, method), arguments, fault)

    def _listed(self, method: str, state: State) -> list[Move]:
        moves = self._ask(method, [state], is_iterable, "a list of moves")
        if isinstance(moves, set | frozenset):  # whose order differs from one process to the next
            moves = sorted(moves, key=repr)
        moves = call_plugin(self.label, list, moves)
        if any(move is None or move != move for move in moves):
            raise self._error(method, [state], "returned None or NaN as a move")
        return [self._move_number(move) for move in moves]

    def _move_number(self, move: UsersMove) -> Move:
        return int(move) if is_below(move, self.plain_moves) else self._hashed_number(move, move)

    def _hashed_number(self, move: UsersMove, content: object) -> Move:
        key = call_plugin(self.label, state_key, content)
        number = MOVE_NUMBERS + derive_seed(key) % MOVE_NUMBERS
        if state_key(self._moves_by_number.setdefault(number, move)) != state_key(move):
            raise PluginError(self.label, " has too many kinds of move; number them from 0")
        return number


class RulesWithExtraTurns(PluginRules):
    safe_moves = Hooks.safe_moves  # type: ignore[assignment]

    def moved_again(self, state: State) -> bool:
        return self._is("moved_again", state)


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
