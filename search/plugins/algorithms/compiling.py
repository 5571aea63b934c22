"""Compile a user's rewritten algorithm, with each of its recursive calls through `nodes.py`."""

import math
from functools import cache
from types import CodeType, FunctionType
from typing import NamedTuple

import numpy as np

from search.algorithms.extra_turns import KernelFunction, Wrap
from search.game_types import State, UsersMove
from search.games.contract import Evaluator, Rules
from search.jit.border import Body
from search.jit.by_name import Circle
from search.jit.function_pointers import call_at
from search.jit.functions import compilable, compilable_with_arrays, compiled_by_types
from search.jit.signatures import FLOAT, INTEGER_OR_NONE, NOTHING, CompiledType, class_of, tuple_of
from search.jit.structs import array_reader
from search.plugins.algorithms import game_calls, rewriting
from search.plugins.algorithms.aiding import Memory
from search.plugins.algorithms.design import Design
from search.plugins.algorithms.ledger import NO_USERS_MOVE
from search.plugins.algorithms.limits import SearchLimits, limits_of
from search.plugins.algorithms.nodes import call, linked, nested, node, unlinked
from search.plugins.algorithms.rewriting import Program, Rewritten
from search.plugins.algorithms.scopes import Unfit
from search.plugins.algorithms.views import Evaluate, GameView
from search.plugins.compilable_copies import unchecked_in_built_in_games
from search.plugins.compiling import kernel_or_reason
from search.plugins.jit.copies import compiled_exactly
from search.plugins.jit.extending import CompiledValue
from search.plugins.jit.fingerprints import fingerprint
from search.plugins.jit.ownership import MODULE_PREFIX
from search.plugins.jit.source import NAMES
from search.runtime.meter import Meter
from search.techniques.node_hooks import Aids
from search.values import Value, within_range


class Quiescence(NamedTuple):
    """How the built-in search is called, at `meter.quiescence_at`."""

    wraps: tuple[Wrap, ...] = ()
    in_integers: bool = False


class Compiled(NamedTuple):
    kernel: KernelFunction
    arrays: list[np.ndarray]  # as they are at the start of a trial


@cache
def compiled_or_reason(
    design: Design, given: tuple[str, ...], quiescence: Quiescence, signature: CompiledType
) -> Compiled | str:
    """`given` names the options that the agent sets."""
    try:
        program = Program(design, given)
    except Unfit as reason:
        return str(reason)
    functions = [(*function[:3], repr(function[3:])) for function in program.functions]
    layouts = [(array.shape, array.dtype.str) for array in program.arrays]
    traits = (
        design.definition.takes_window,
        design.returns_move,
        design.view,
        design.has_quiescence,
        *quiescence,
    )
    known_as = fingerprint((*functions, *layouts, traits, signature))
    kernel = kernel_or_reason(_Linker(design, program, quiescence).kernel(), signature, known_as)
    return kernel if isinstance(kernel, str) else Compiled(kernel, program.arrays)


class _Linker:
    """It gives the rewritten functions the names that they call: each other's, and plylab's."""

    def __init__(self, design: Design, program: Program, quiescence: Quiescence) -> None:
        self._design, self._circle = design, Circle(sole_pointers=2)  # the meter and the ledger
        self._quiescence = _quiescence(quiescence)
        self._names = {
            "__name__": MODULE_PREFIX,
            rewriting.PACK: _pack,
            rewriting.UNPACK: _unpack,
            rewriting.EVALUATE: _evaluate,
            rewriting.LIMITS: limits_of,
            **game_calls.NAMES,
            **NAMES,
        }
        for slot, array in enumerate(program.arrays):
            self._names[rewriting.array_name(slot)] = _array(slot, array)
        self._functions: list[FunctionType] = []
        self._callees = {
            rewriting.function_name(number): self._caller(function)
            for number, function in enumerate(program.functions)
        }
        for function in self._functions:
            function.__globals__.update(self._callees)

    def kernel(self) -> Body:
        first = self._callees[rewriting.function_name(0)]
        search = compilable_with_arrays(self._design.root(first))
        names = {"view": self._design.view, "aids_with": self._design.aids, "search": search}
        return linked(_kernel, define_callees=self._circle.definer(), **names)

    def _made(self, code: CodeType, names: dict[str, object]) -> FunctionType:
        self._functions.append(compiled_exactly(FunctionType(code, self._names | names)))
        return self._functions[-1]

    def _caller(self, function: Rewritten) -> Body:
        """Return what the user's code calls in place of one of its functions."""
        body = self._made(function.code, constants := dict(function.constants))
        if not function.head:
            return body
        call_with = self._circle.caller(body, _result_type(function.results))
        by_name = compilable_with_arrays(_as_users(lambda *arguments: call_with(arguments)))
        whole = self._made(function.head, constants | {rewriting.BODY: by_name})
        if not function.shape:
            return _nested(whole)
        returns_move = len(function.results) > 1
        value_of = _keeping_the_move(whole) if returns_move else whole
        names = self._design.constants(function.shape)
        in_node = compilable_with_arrays(linked(node, function=value_of, **names))
        names |= {"in_node": in_node, "quiescence": self._quiescence}
        step_down, stay = compilable_with_arrays(linked(call, **names)), _nested(value_of)

        @compilable_with_arrays
        @_as_users
        def for_a_value(
            game: GameView,
            is_same_node: bool,
            state: State,
            depth: int,
            alpha: Value,
            beta: Value,
            rest: object,
        ) -> Value:
            if is_same_node or not game.ledger.plays:
                return float(stay(game, state, depth, float(alpha), float(beta), rest))
            return float(step_down(game, state, depth, float(alpha), float(beta), rest))

        return _with_the_move(for_a_value) if returns_move else for_a_value


def _nested(function: Body) -> Body:
    return compilable_with_arrays(_as_users(linked(nested, function=function)))


def _result_type(results: tuple[bool, ...]) -> CompiledType:
    kinds = [INTEGER_OR_NONE if is_a_move else FLOAT for is_a_move in results]
    return tuple_of(kinds) if len(kinds) > 1 else FLOAT if kinds else NOTHING


def _keeping_the_move(body: Body) -> Body:
    """`nodes.py` deals in values alone, so a move waits in the ledger."""

    def value_of(
        game: GameView, state: State, depth: int, alpha: Value, beta: Value, rest: object
    ) -> float:
        value, move = body(game, state, depth, alpha, beta, rest)
        # `|` refuses a float, which the ledger would round.
        game.ledger.returned_move = NO_USERS_MOVE if move is None else move | 0
        return float(value)

    return compilable_with_arrays(value_of)


def _with_the_move(for_a_value: Body) -> Body:
    def for_a_pair(game: GameView, *arguments: object) -> tuple[Value, UsersMove]:
        game.ledger.returned_move = NO_USERS_MOVE  # in case a technique answers
        value = for_a_value(game, *arguments)
        move = game.ledger.returned_move
        return value, None if move == NO_USERS_MOVE else move

    return compilable_with_arrays(_as_users(for_a_pair))


def _as_users(function: Body) -> Body:
    """Let its arguments be infinite, which those of a library's function may not be."""
    function.__module__ = MODULE_PREFIX
    return function


@compilable
def _evaluate(game: GameView) -> Evaluate:
    return Evaluate(game, game.evaluator)


def _array(slot: int, like: np.ndarray) -> Body:
    at = array_reader(like)
    return compilable_with_arrays(lambda game: at(game.ledger.arrays[slot]))


# Every call has the game already. So as arguments, the user's own three are only these marks.
class _TheGame(NamedTuple):
    pass


class _TheEvaluate(NamedTuple):
    pass


class _TheLimits(NamedTuple):
    pass


def _pack_by_type(value: CompiledType) -> Body:
    if issubclass(class_of(value), SearchLimits):
        return lambda value: _TheLimits()
    if issubclass(class_of(value), GameView):
        return lambda value: _TheGame()
    return (lambda value: _TheEvaluate()) if class_of(value) is Evaluate else lambda value: value


def _unpack_by_type(game: CompiledType, value: CompiledType) -> Body:
    bodies: dict[type, Body] = {
        _TheGame: lambda game, value: game,
        _TheEvaluate: lambda game, value: _evaluate(game),
        _TheLimits: lambda game, value: limits_of(game),
    }
    return bodies.get(class_of(value), lambda game, value: value)


_pack = compiled_by_types(_pack_by_type)(_as_users(lambda value: value))
_unpack = compiled_by_types(_unpack_by_type)(_as_users(lambda game, value: value))


#: `_Linker` gives the kernel its own of these.
view = define_callees = aids_with = search = unlinked


def _kernel(
    rules: Rules,
    evaluator: Evaluator,
    hooks: Aids,
    meter: Meter,
    state: State,
    ply: int,
    depth: int,
    alpha: float,
    beta: float,
    memory: Memory,
) -> Value:
    define_callees()
    ledger, options, limits = memory
    game = view(meter, ledger, rules, evaluator, aids_with(hooks), options, limits)
    return search(game, state, depth, alpha, beta)


@cache
def _quiescence(how: Quiescence) -> Body:
    zero = 0 if how.in_integers else 0.0

    def built_in(*arguments: CompiledValue) -> CompiledValue:
        meter = arguments[3]
        return call_at(meter.quiescence_at, zero, arguments)

    search = compilable(built_in)
    for wrap in how.wraps:
        search = compilable(wrap(search))
    low, high = (math.floor, math.ceil) if how.in_integers else (float, float)

    @unchecked_in_built_in_games
    def in_its_window(
        rules: Rules, game: GameView, state: State, ply: int, alpha: Value, beta: Value
    ) -> Value:
        evaluator, hooks, meter = game.evaluator, game.aids.hooks, game.meter
        alpha, beta = within_range(alpha), within_range(beta)
        return float(search(rules, evaluator, hooks, meter, state, ply, 0, low(alpha), high(beta)))

    return compilable(lambda game, *others: in_its_window(game.rules, game, *others))
