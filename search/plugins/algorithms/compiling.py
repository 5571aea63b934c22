"""Compile a user's rewritten algorithm, with each of its recursive calls through `nodes.call`."""

import math
import warnings
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple, cast

from search.algorithms.extra_turns import KernelFunction, Wrap
from search.jit.by_name import Circle
from search.jit.function_pointers import call_at
from search.jit.functions import compilable, compilable_with_arrays, compiled_by_types
from search.jit.kernels import compile_kernel
from search.jit.signatures import class_of
from search.jit.structs import array_reader
from search.plugins.algorithms import rewriting
from search.plugins.algorithms.aiding import Aided, Unaided
from search.plugins.algorithms.design import Design
from search.plugins.algorithms.nodes import call, linked, node, root
from search.plugins.algorithms.rewriting import Program, Rewritten
from search.plugins.algorithms.scopes import Unfit
from search.plugins.algorithms.views import Evaluate, GameView
from search.plugins.compiling import summary
from search.plugins.jit.copies import compiled_exactly
from search.plugins.jit.fingerprints import fingerprint
from search.plugins.jit.ownership import MODULE_PREFIX
from search.plugins.jit.source import NAMES
from search.values import INFINITY


class Quiescence(NamedTuple):
    """How the built-in search is called, at `meter.quiescence_at`."""

    wraps: tuple[Wrap, ...] = ()
    in_integers: bool = False


class Compiled(NamedTuple):
    kernel: KernelFunction
    arrays: list[Any]  # as they are at the start of a trial


@cache
def compiled_or_reason(
    design: Design, given: tuple[str, ...], quiescence: Quiescence, signature: Any
) -> Compiled | str:
    """`given` names the options that the agent sets."""
    try:
        program = Program(design, given)
    except Unfit as reason:
        return str(reason)
    functions = [(own.code, own.constants, repr(own.roles)) for own in program.functions]
    layouts = [(array.shape, array.dtype.str) for array in program.arrays]
    traits = (design.definition.takes_window, design.view, design.has_quiescence, *quiescence)
    known_as = fingerprint((*functions, *layouts, traits, signature))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            kernel = _Linker(design, program, quiescence).kernel()
            options = {"cached": bool(known_as), "fingerprint": known_as, "allocates": True}
            return Compiled(compile_kernel(kernel, signature, **options), program.arrays)
    except Exception as error:  # Numba has many ways to say no
        return f"Numba cannot compile it: {summary(str(error) or repr(error))}"


class _Linker:
    def __init__(self, design: Design, program: Program, quiescence: Quiescence) -> None:
        self._design, self._circle = design, Circle(sole_pointers=2)  # the meter and the path
        self._quiescence = _quiescence(quiescence)
        self._names = {
            "__name__": MODULE_PREFIX,
            rewriting.PACK: _pack,
            rewriting.UNPACK: _unpack,
            rewriting.EVALUATE: _evaluate,
            **NAMES,
        }
        for slot, array in enumerate(program.arrays):
            self._names[rewriting.array_name(slot)] = _array(slot, array)
        bodies = [self._body(function) for function in program.functions]
        self._callees = {
            rewriting.function_name(number): self._caller(body, own) if own.roles else body
            for number, (body, own) in enumerate(zip(bodies, program.functions, strict=True))
        }
        for body in bodies:
            body.__globals__.update(self._callees)

    def kernel(self) -> Any:
        first = self._callees[rewriting.function_name(0)]
        search = compilable_with_arrays(linked(root, function=first, **self._design.constants()))
        aids_with = _aided if self._design.is_aided else _unaided
        names = {"view": self._design.view, "define_callees": self._circle.definer()}
        return linked(_kernel, search=search, aids_with=aids_with, **names)

    def _body(self, function: Rewritten) -> FunctionType:
        return compiled_exactly(FunctionType(function.code, self._names | dict(function.constants)))

    def _caller(self, body: FunctionType, function: Rewritten) -> Any:
        """Return what the user's code calls in place of a recursive function."""
        names = self._design.constants(function.roles)
        counted = compilable_with_arrays(linked(node, function=body, **names))
        names |= {"function": self._by_name(body), "in_node": self._by_name(counted)}
        step_down = compilable(linked(call, quiescence=self._quiescence, **names))

        @_as_users
        def caller(game: Any, state: Any, depth: Any, alpha: Any, beta: Any, rest: Any) -> Any:
            return step_down(game, state, depth, float(alpha), float(beta), rest)

        return compilable(caller)

    def _by_name(self, callee: Any) -> Any:
        call_with = self._circle.caller(callee)
        return compilable_with_arrays(lambda *arguments: call_with(arguments))


def _as_users(function: Any) -> Any:
    """Let its arguments be infinite, which those of a library's function may not be."""
    function.__module__ = MODULE_PREFIX
    return function


_aided, _unaided = compilable(lambda hooks: Aided(hooks)), compilable(lambda hooks: Unaided())


@compilable
def _evaluate(game: Any) -> Evaluate:
    return Evaluate(game, game.evaluator)


def _array(slot: int, like: Any) -> Any:
    at = array_reader(like)
    return compilable_with_arrays(lambda game: at(game.path.arrays[slot]))


# Every call has the game already. So as arguments, the user's own two are only these marks.
class _TheGame(NamedTuple):
    pass


class _TheEvaluate(NamedTuple):
    pass


def _packed(value: Any) -> Any:
    if issubclass(class_of(value), GameView):
        return lambda value: _TheGame()
    return (lambda value: _TheEvaluate()) if class_of(value) is Evaluate else lambda value: value


def _unpacked(game: Any, value: Any) -> Any:
    bodies: Any = {
        _TheGame: lambda game, value: game,
        _TheEvaluate: lambda game, value: _evaluate(game),
    }
    return bodies.get(class_of(value), lambda game, value: value)


_pack = compiled_by_types(_packed)(_as_users(lambda value: value))
_unpack = compiled_by_types(_unpacked)(_as_users(lambda game, value: value))


#: `_Linker` gives the kernel its own of these.
view = define_callees = aids_with = search = cast(Any, None)

# fmt: off


def _kernel(rules: Any, evaluator: Any, hooks: Any, meter: Any, state: Any,
            ply: int, depth: int, alpha: float, beta: float, memory: Any) -> Any:
    define_callees()
    path, options = memory
    game = view(meter, path, rules, evaluator, aids_with(hooks), options)
    return search(game, state, depth, alpha, beta)


@cache
def _quiescence(how: Quiescence) -> Any:
    zero = 0 if how.in_integers else 0.0

    def built_in(rules: Any, evaluator: Any, hooks: Any, meter: Any,
                 state: Any, ply: int, depth: int, alpha: Any, beta: Any) -> Any:
        arguments = (rules, evaluator, hooks, meter, state, ply, depth, alpha, beta)
        return call_at(meter.quiescence_at, zero, arguments)

    search = compilable(built_in)
    for wrap in how.wraps:
        search = compilable(wrap(search))
    low, high = (math.floor, math.ceil) if how.in_integers else (float, float)

    def quiescence(game: Any, state: Any, ply: int, alpha: float, beta: float) -> float:
        first = (game.rules, game.evaluator, game.aids.hooks, game.meter)
        alpha, beta = _bounded(alpha), _bounded(beta)
        return float(search(*first, state, ply, 0, low(alpha), high(beta)))

    return compilable(quiescence)


@compilable
def _bounded(bound: float) -> float:
    return min(max(bound, -1.0 * INFINITY), 1.0 * INFINITY)
