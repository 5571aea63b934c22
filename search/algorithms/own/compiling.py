"""Compile a user's algorithm, with its last plies unrolled as the built-in ones are."""

import warnings
from functools import cache, partial
from types import FunctionType
from typing import Any

from search.algorithms.extra_turns import KernelFunction
from search.algorithms.own.definition import definition_of
from search.algorithms.own.nodes import callee, linked, node, root
from search.algorithms.own.rewriting import CALLEE, Rewritten, rewritten
from search.algorithms.own.views import Evaluate, GameView
from search.jit.function_pointers import ADDRESSES, call_at
from search.jit.functions import are_sole_pointers, compilable, compiled_as, compiled_by_types
from search.jit.kernels import compile_kernel
from search.jit.signatures import FLOAT, compile_or_give_up, is_same_type, named_tuple_type, refusal
from search.jit.users_code.copies import compilable_copy, keep_uncopied
from search.jit.users_code.fingerprints import fingerprint
from search.plugins.compiling import summary
from search.plugins.sources import Plugin

#: The code is copied for each call of itself in each unrolled ply, up to about this many times.
_MOST_COPIES, _MOST_PLIES = 9, 3

# fmt: off


def _kernel(rules: Any, evaluator: Any, aids: Any, meter: Any, state: Any,
            ply: int, depth: int, alpha: float, beta: float, memory: Any) -> float:
    stack, options = memory
    game = GameView(rules, meter, stack, options)
    return callee(game, Evaluate(rules, evaluator, meter, stack), state, depth, alpha, beta)


def _by_address(game: Any, evaluate: Any, state: Any,
                depth: int, alpha: float, beta: float, options: Any) -> float:
    parts = (game.meter, game.stack, game.rules, evaluate.evaluator, game.options)
    arguments = (*parts, state, depth, alpha, beta, options)
    return call_at(game.stack.algorithm, 0.0, arguments)  # type: ignore[no-any-return]


def _at_address(meter: Any, stack: Any, rules: Any, evaluator: Any, chosen: Any, state: Any,
                depth: int, alpha: float, beta: float, options: Any) -> float:
    """Take each struct once, so that the compiler can drop the bookkeeping that a leaf undoes."""
    are_sole_pointers("meter", "stack")
    game, evaluate = GameView(rules, meter, stack, chosen), Evaluate(rules, evaluator, meter, stack)
    return callee(game, evaluate, state, depth, alpha, beta, options)


def _caller(expected: tuple[Any, ...], unrolled: Any, unrolled_depth: int) -> Any:
    """Return what the algorithm calls: a copy that knows its depth, or else itself."""
    by_address = compilable(linked(_by_address))
    unrolled = unrolled or by_address

    def call(game: Any, evaluate: Any, state: Any,
             depth: int, alpha: float, beta: float, options: Any) -> Any:
        alpha, beta = float(alpha), float(beta)
        if depth == unrolled_depth:
            return unrolled(game, evaluate, state, unrolled_depth, alpha, beta, options)
        return by_address(game, evaluate, state, depth, alpha, beta, options)

    def checked(*given: Any) -> Any:
        """A call by address converts nothing, so the types must be the same in every call."""
        names = ("game", "evaluate", "state", "depth", None, None, "options")
        for name, own, wanted in zip(names, given, expected, strict=True):
            if name and not is_same_type(own, wanted):
                raise refusal(f"it changes the type of its {name} in a call")
        compile_or_give_up(unrolled, expected)
        return call

    return compiled_by_types(checked)(linked(callee))

# fmt: on


def _with_arrays(function: Any) -> Any:
    """Numba lets a function use an array, such as ordered moves, only if it counts references."""
    return compiled_as(function, {"forceinline": True, "_nrt": True})(function)


def _node(function: FunctionType, form: Rewritten, caller: Any) -> Any:
    # As one of the user's own, its arguments are spared the checks that a library's get.
    caller.__module__ = function.__module__
    keep_uncopied(caller)
    own = FunctionType(form.code, function.__globals__ | {CALLEE: caller})
    return linked(node, callee=compilable_copy(own), MAY_REPEAT=form.may_repeat)


@cache
def compiled_or_reason(
    plugin: Plugin, view: type[GameView], signature: Any, is_light: bool, allocates: bool
) -> tuple[KernelFunction, int] | str:
    """Return the kernel, and the address of the algorithm that it calls; or else why not."""
    definition = definition_of(plugin)
    form = rewritten(definition)
    rules, evaluator, _, meter, state, _, depth, alpha, beta, (stack, options) = signature.args
    game = named_tuple_type(view, [rules, meter, stack, options])
    evaluate = named_tuple_type(Evaluate, [rules, evaluator, meter, stack])
    expected = (game, evaluate, state, depth, alpha, beta, options)
    fitting = (n for n in range(_MOST_PLIES + 1) if form.calls**n <= _MOST_COPIES)
    plies = max(fitting) if is_light else 0
    known_as = fingerprint((compilable_copy(definition.function), signature, view, plies))
    compiled = partial(
        compile_kernel, cached=bool(known_as), fingerprint=known_as, allocates=allocates
    )
    caller = by_address = _caller(expected, None, 0)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for own_depth in range(plies):
                unrolled = compilable(_node(definition.function, form, caller))
                caller = _caller(expected, unrolled, own_depth)
            outermost = compilable(_node(definition.function, form, caller))
            algorithm = linked(_at_address, GameView=view, callee=outermost)
            parts = (meter, stack, rules, evaluator, options)
            address = ADDRESSES[compiled(algorithm, FLOAT(*parts, *expected[2:]))]
            first_calls = linked(root, callee=by_address, TAKES_WINDOW=definition.takes_window)
            kernel = linked(_kernel, GameView=view, callee=_with_arrays(first_calls))
            return compiled(kernel, signature), address
    except Exception as error:  # Numba has many ways to say no
        return summary(str(error) or repr(error))
