"""Copy a plug-in's rules and evaluators into forms that compile."""

import collections
import inspect
import math
import re
from collections.abc import Sequence
from functools import cache
from types import FunctionType
from typing import NamedTuple

from search.game_types import Move, State
from search.games import contract
from search.games.contract import Rules
from search.games.state_keys import state_key
from search.jit import signatures
from search.jit.border import Body
from search.jit.functions import (
    callable_as_method,
    compilable,
    compilable_unchecked,
    compiled_by_types,
)
from search.jit.signatures import CompiledType, argument_types, class_of
from search.jit.status import NotCompilable
from search.plugins.adapters import FIRST_OUTCOME, MOVE_NUMBERS, PluginEvaluator, PluginRules
from search.plugins.jit.copies import compilable_copy, frozen, gives_integers, is_typed
from search.plugins.jit.extending import CompiledValue, compiled_only
from search.plugins.jit.ownership import UsersFunction, is_users, signature_of, unmarked
from search.values import MAX_BRANCHING, MAX_SCORE, PROBABILITY_TOLERANCE, WIN, Value

_NOT_ITS_OWN_NUMBER = (
    "a move is negative or huge; number the moves from 0, and name them by move_name"
)


def compilable_rules(rules: PluginRules, start: State) -> CompiledValue:
    """Copy a plug-in game's rules, or raise `NotCompilable`."""
    try:
        plain = signatures.holds_only_integers(signatures.type_of(start))
    except ValueError:
        plain = False
    if not plain:
        fault = "its state is not 64-bit integers, or tuples of them; make it so"
        raise NotCompilable(f"{rules.label}: {fault}")
    cls: type = type(rules.inner)
    names = [name for name in dir(rules.inner) if not name.startswith("_")]
    members = {name: inspect.getattr_static(rules.inner, name) for name in names}
    fields = {name: frozen(member) for name, member in members.items() if is_typed(frozen(member))}
    return _rules_class(cls)(_object_class(cls, tuple(fields))(**fields))


def compilable_evaluator(evaluator: PluginEvaluator, rules: Rules, start: State) -> CompiledValue:
    """Copy an evaluator, for rules that are built in or are a copy too."""
    function, params = evaluator.function, plain_params(evaluator)
    arguments = argument_types((users_rules(rules), start, *params))
    return _evaluator_class(function, gives_integers(function, arguments))(params)


def _users_rules_by_type(rules: CompiledType) -> Body:
    is_a_copy = issubclass(class_of(rules), _CopiedRules)
    return (lambda rules: rules.inner) if is_a_copy else lambda rules: rules


@compiled_by_types(_users_rules_by_type)
def users_rules(rules: Rules) -> object:
    """Return where a user's code finds a game's helpers: in a plug-in game, on their object."""
    return rules.inner if isinstance(rules, PluginRules | _CopiedRules) else rules


def plain_params(evaluator: PluginEvaluator) -> tuple[CompiledValue, ...]:
    """Return the arguments after `game` and `state`, if compiled code can take them."""
    function = evaluator.function
    variadic = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
    if not isinstance(unmarked(function), FunctionType) or function.__code__.co_flags & variadic:
        fault = "it is not a plain function of named arguments; write it with def, and no * or **"
        raise NotCompilable(f"{evaluator.label}: {fault}")
    given = signature_of(function).bind(None, None, **evaluator.params)
    given.apply_defaults()
    params = tuple(map(frozen, given.arguments.values()))[2:]
    if not is_typed(params):
        fault = "a parameter is not a 64-bit number or a word; give it one of those"
        raise NotCompilable(f"{evaluator.label}: {fault}")
    return params


@cache
def _object_class(cls: type, fields: tuple[str, ...]) -> type:
    """Copy the user's class as a NamedTuple. Its name has its source's hash, from its module."""
    copy = collections.namedtuple(re.sub(r"\W", "_", f"{cls.__module__}_{cls.__name__}"), fields)  # type: ignore[misc]
    for name in dir(cls):
        method = inspect.getattr_static(cls, name)
        if isinstance(method, FunctionType) and is_users(method) and not name.startswith("__"):
            setattr(copy, name, compilable_copy(method))
            callable_as_method(compilable_copy(method))
    return copy


@compilable
def _checked_score(value: Value, lowest: float, highest: float) -> float:
    score = 1.0 * value
    if not lowest <= score <= highest:
        raise ValueError("a score is NaN or too large")
    return float(score)


@compilable
def _checked_whole_score(score: int, lowest: float, highest: float) -> int:
    if not math.ceil(lowest) <= score <= math.floor(highest):
        raise ValueError("a score is too large")
    return score


@cache
def _evaluator_class(function: UsersFunction, is_whole: bool) -> type:
    copy, checked = compilable_copy(function), _checked_whole_score if is_whole else _checked_score

    @contract.evaluator(scores=int if is_whole else float)
    class CompiledEvaluator(NamedTuple):
        params: tuple[CompiledValue, ...]

        def score(self, game: Rules, state: State) -> Value:
            return checked(copy(users_rules(game), state, *self.params), *game.value_range(state))

    return CompiledEvaluator


@compiled_only
def _same_shape(child: CompiledType, parent: CompiledType) -> Body:
    if not signatures.is_same_type(child, parent):
        raise signatures.refusal(f"play turns a state of {parent} into one of {child}")
    return lambda child, parent: child


@compiled_only
def _move_numbers(moves: CompiledType, least: CompiledType, below: CompiledType) -> Body:
    if not signatures.is_integer_sequence(moves):
        raise signatures.refusal("its moves are not a list or range of whole numbers")

    def checked(moves: Sequence[Move], least: int, below: int) -> Sequence[Move]:
        if not least <= len(moves) <= MAX_BRANCHING:
            raise ValueError("there are too few or too many moves")
        for move in moves:
            if not 0 <= move < below:
                raise ValueError(_NOT_ITS_OWN_NUMBER)
        return moves

    return checked


class _CopiedRules(NamedTuple):
    inner: CompiledValue  # the copy of the user's object


@cache
def _rules_class(cls: type) -> type:
    """Make the compiled counterpart of `PluginRules`. On a fault it raises, and that explains."""
    has_chance = callable(getattr(cls, "chances", None))
    win, moves_below = (1, FIRST_OUTCOME) if has_chance else (WIN, MOVE_NUMBERS)

    class CompiledRules(_CopiedRules):
        __slots__ = ()

        def moves(self, state: State) -> CompiledValue:
            return _move_numbers(self.inner.moves(state), 1, moves_below)

        def play(self, state: State, move: Move) -> CompiledValue:
            move = move % FIRST_OUTCOME if has_chance else move
            return _same_shape(self.inner.play(state, move), state)

        def is_over(self, state: State) -> bool:
            return bool(self.inner.is_over(state) + 0)  # + 0 refuses None

        def final_value(self, state: State) -> int:
            result = self.inner.result(state)
            if isinstance(result, bool) or not (result == 1 or result == 0 or result == -1):
                raise ValueError("a result is not 1, 0 or -1")
            return win * int(result)

        def key(self, state: State) -> int:
            return state_key(state)

        def is_quiet(self, state: State) -> bool:
            return bool(self.inner.is_quiet(state) + 0)

        def moved_again(self, state: State) -> bool:
            return bool(self.inner.moved_again(state) + 0)

        def can_pass(self, state: State) -> bool:
            return bool(self.inner.can_pass(state) + 0)

        def pass_turn(self, state: State) -> CompiledValue:
            return _same_shape(self.inner.pass_turn(state), state)

        def priority(self, state: State, move: int) -> float:
            return _checked_score(self.inner.priority(state, move), -MAX_SCORE, MAX_SCORE)

        def safe_moves(self, state: State) -> CompiledValue:
            safe = _move_numbers(self.inner.safe_moves(state), 0, moves_below)
            legal = [move for move in self.moves(state) if move in safe]
            if len(legal) < len(safe):
                raise ValueError("a safe move is not legal")
            return legal

    # Any hook that the user's class lacks is left to its default.
    for hook in ("is_quiet", "moved_again", "priority", "safe_moves"):
        if not hasattr(cls, hook):
            delattr(CompiledRules, hook)
    if not (hasattr(cls, "can_pass") and hasattr(cls, "pass_turn")):
        del CompiledRules.can_pass, CompiledRules.pass_turn
    for name, hook in vars(_ChanceHooks).items() if has_chance else ():
        if not name.startswith("_"):
            setattr(CompiledRules, name, hook)
    return contract.game_rules(scores=int)(CompiledRules)


class _ChanceHooks:
    """The compiled counterpart of `RulesWithChance`."""

    def is_chance(self: CompiledValue, state: State) -> bool:
        if self.is_over(state):
            return False
        chances = self.inner.chances(state)
        return chances is not None and len(chances) > 0

    def outcomes(self: CompiledValue, state: State) -> CompiledValue:
        possible = [outcome for outcome, share in self.inner.chances(state) if share > 0]
        return [FIRST_OUTCOME + outcome for outcome in _move_numbers(possible, 1, FIRST_OUTCOME)]

    def probabilities(self: CompiledValue, state: State) -> CompiledValue:
        chances, total = self.inner.chances(state), 0.0
        for _, share in chances:
            total += share if 0 <= share <= 1 else math.nan
        if not abs(total - 1) <= PROBABILITY_TOLERANCE:
            raise ValueError("the probabilities do not add up to 1")
        return [share / total for _, share in chances if share > 0]

    def value_range(self: CompiledValue, state: State) -> tuple[float, float]:
        return -1.0, 1.0

    def users_move(self: CompiledValue, move: int) -> int:
        return move % FIRST_OUTCOME

    def number_of(self: CompiledValue, state: State, users_move: int) -> int:
        return int(users_move + FIRST_OUTCOME * self.is_chance(state))


def unchecked_in_built_in_games(function: Body) -> Body:
    """Compile plylab's own work within a user's algorithm, which takes the rules first.

    It needs no checks on indexes. Those go with the counting of references, which the lists of a
    plug-in's game do need.
    """

    def copy() -> FunctionType:
        return FunctionType(function.__code__, function.__globals__, closure=function.__closure__)

    checked, unchecked = compilable(copy()), compilable_unchecked(copy())

    def by_rules(rules: CompiledType, *_: CompiledType) -> Body:
        chosen = checked if issubclass(class_of(rules), _CopiedRules) else unchecked
        return lambda *arguments: chosen(*arguments)

    return compiled_by_types(by_rules)(function)
