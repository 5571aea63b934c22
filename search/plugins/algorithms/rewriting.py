"""Rewrite a user's algorithm, and all that it calls, as plain functions that can be compiled.

Each takes plylab's game first, and then all of its arguments in order. An inner function takes the
outer variables that it uses as well. One whose calls are nodes has the arguments of `nodes.call`.
"""

import ast
import copy
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from search.plugins.algorithms.design import Design
from search.plugins.algorithms.path import MOST_ARRAYS
from search.plugins.algorithms.recursion import place_of, recursive_places
from search.plugins.algorithms.roles import Roles
from search.plugins.algorithms.scopes import MISSING, Scope, Unfit
from search.plugins.jit.copies import compilable_copy
from search.plugins.jit.ownership import is_users, unmarked
from search.plugins.jit.source import code_of
from search.values import INFINITY

#: The rewritten code calls these, and a `function_name` or an `array_name`, which it does not hold.
PACK, UNPACK, EVALUATE = "plylab_pack", "plylab_unpack", "plylab_evaluate"
_GAME, _REST = "plylab_game", "plylab_rest"
_SPARE_NAMES = ("plylab_depth", "plylab_alpha", "plylab_beta")


def function_name(number: int) -> str:
    return f"plylab_function_{number}"


def array_name(number: int) -> str:
    return f"plylab_array_{number}"


class Rewritten(NamedTuple):
    code: CodeType
    constants: tuple[tuple[str, Any], ...]
    calls: tuple[int, ...]  # the number of the function in each of its calls
    roles: Roles | None  # if its calls are nodes


class Program:
    """The first of its `functions` makes the root's calls. `arrays` are the algorithm's memory.

    The options that are `given` are read from `game.options`, in that order.
    """

    def __init__(self, design: Design, given: Sequence[str]) -> None:
        definition = design.definition
        self.given, self.roles = list(given), dict(design.roles)
        self.entry, self.recursive = definition.place, recursive_places(definition.plugin)
        self.arrays: list[np.ndarray] = []
        self._scopes: dict[FunctionType, Scope | None] = {}
        window = ", alpha, beta" * definition.takes_window
        first: Any = ast.parse(
            "def first(state, depth, alpha, beta):\n"
            f"    return algorithm({_GAME}, {EVALUATE}({_GAME}), state, depth{window})"
        ).body[0]
        names = {"algorithm": definition.function}
        model = FunctionType((lambda state, depth, alpha, beta: 0).__code__, names)
        self._numbered = [Scope(model, first, None)]
        self.functions = [
            _Rewriter(self, scope).rewritten() for scope in self._numbered
        ]  # it grows
        self._check_arrays()
        for number in range(len(self.functions)):
            self._check_circles(number, ())

    def scope_of(self, value: Any) -> Scope | None:
        """Return the scope of a function that must be rewritten. Numba's own are left alone."""
        if unmarked(value) is not value and place_of(value) in self.recursive:
            value = unmarked(value)
        if isinstance(value, FunctionType) and is_users(value):
            if value not in self._scopes:
                self._scopes[value] = Scope.of(value)
            return self._scopes[value]
        return value if isinstance(value, Scope) else None

    def number_of(self, scope: Scope) -> int:
        if scope not in self._numbered:
            self._numbered.append(scope)
        return self._numbered.index(scope)

    def slot_of(self, array: np.ndarray) -> int:
        if not any(array is own for own in self.arrays):
            self.arrays.append(array)
        return [array is own for own in self.arrays].index(True)

    def _check_arrays(self) -> None:
        """Each array is copied for a trial, which would part two that are views of one."""
        entry = self._numbered[1]
        if len(self.arrays) > MOST_ARRAYS:
            raise Unfit(entry, entry.tree, f"it names over {MOST_ARRAYS} arrays; join some")
        constants = list(_arrays_in(tuple(own.constants for own in self.functions)))
        for place, array in enumerate(self.arrays):
            if any(np.shares_memory(array, own) for own in self.arrays[:place] + constants):
                fault = "two of its arrays share their memory; name each once, and in no tuple"
                raise Unfit(entry, entry.tree, fault)

    def _check_circles(self, number: int, callers: tuple[int, ...]) -> None:
        """A circle of calls compiles only through a function whose calls are nodes."""
        for callee in set(self.functions[number].calls):
            if self.functions[callee].roles:
                continue
            if callee in (*callers, number):
                scope = self._numbered[callee]
                fault = f"{scope.tree.name} calls itself, but on no child; write it as a loop"
                raise Unfit(scope, scope.tree, fault)
            self._check_circles(callee, (*callers, number))


def _arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from _arrays_in(part)


def _is_memory(value: Any) -> bool:
    is_array = type(value) is np.ndarray and value.ndim and value.dtype.kind in "biuf"
    return bool(is_array and value.flags.writeable)


def _load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_load(name), list(arguments), [])


class _Rewriter(ast.NodeTransformer):
    def __init__(self, program: Program, scope: Scope) -> None:
        self._program, self._scope = program, scope
        self._constants: dict[str, Any] = {}
        self._calls: list[int] = []

    def rewritten(self) -> Rewritten:
        scope, roles = self._scope, self._program.roles.get(self._scope.place)
        tree = copy.deepcopy(scope.tree)
        tree.body = [self.visit(statement) for statement in tree.body]
        names = [*scope.signature.parameters, *(scope.spelling(*own) for own in scope.captured)]
        if roles:
            if roles.value_at is not None:
                fault = (
                    f"{tree.name} returns a tuple; return the value alone, as plylab finds the move"
                )
                raise Unfit(scope, tree, fault)
            rest = [name for name in names if name not in roles.names]
            lines = [f"{name} = {UNPACK}({_GAME}, {_REST}[{n}])" for n, name in enumerate(rest)]
            tree.body[:0] = [
                ast.increment_lineno(ast.parse(line), tree.lineno - 1).body[0] for line in lines
            ]
            depth, alpha, beta = _SPARE_NAMES
            names = [roles.state, roles.depth or depth, *(roles.window or (alpha, beta)), _REST]
        code = code_of(tree, [_GAME, *names], scope.function.__code__.co_filename)
        return Rewritten(code, tuple(self._constants.items()), tuple(self._calls), roles)

    def visit_FunctionDef(self, inner: ast.FunctionDef) -> ast.AST:
        return ast.copy_location(ast.Pass(), inner)

    def visit_Call(self, call: ast.Call) -> ast.AST:
        if not (callee := self._program.scope_of(self._scope.meaning(call.func))):
            return self.generic_visit(call)
        given = self._arguments(call, callee)
        for variable in callee.captured:
            given[callee.spelling(*variable)] = _load(self._scope.spelling(*variable))
        arguments = list(given.values())
        if roles := self._program.roles.get(callee.place):
            rest = [_call(PACK, own) for name, own in given.items() if name not in roles.names]
            window = [given[name] for name in roles.window]
            arguments = [
                given[roles.state],
                given[roles.depth] if roles.depth else ast.Constant(0),
                *(window or [ast.Constant(-INFINITY), ast.Constant(INFINITY)]),
                ast.Tuple(list(rest), ast.Load()),
            ]
        self._calls.append(number := self._program.number_of(callee))
        return ast.copy_location(_call(function_name(number), _load(_GAME), *arguments), call)

    def _arguments(self, call: ast.Call, callee: Scope) -> dict[str, ast.expr]:
        """Return all of a call's arguments, in their order."""
        try:
            if any(isinstance(argument, ast.Starred) for argument in call.args):
                raise TypeError
            named: Any = {keyword.arg: self.visit(keyword.value) for keyword in call.keywords}
            given = callee.signature.bind_partial(*map(self.visit, call.args), **named).arguments
        except TypeError:
            raise Unfit(
                self._scope, call, "a call must list its arguments, with no * or **"
            ) from None
        options = self._program.given if callee.place == self._program.entry else []
        for name, parameter in callee.signature.parameters.items():
            if name in options and name not in given:
                given[name] = ast.parse(f"{_GAME}.options[{options.index(name)}]", mode="eval").body
            elif name not in given:
                if parameter.default is MISSING:
                    raise Unfit(self._scope, call, f"a call leaves out {name}")
                given[name] = self._value(call, name, parameter.default)
        return {name: given[name] for name in callee.signature.parameters}

    def visit_Attribute(self, attribute: ast.Attribute) -> ast.AST:
        if (value := self._scope.meaning(attribute)) is MISSING:
            return self.generic_visit(attribute)
        if not isinstance(attribute.ctx, ast.Load):
            fault = f"it sets {ast.unparse(attribute)}; keep that in a NumPy array"
            raise Unfit(self._scope, attribute, fault)
        return self._value(attribute, attribute.attr, value)

    def visit_Name(self, name: ast.Name) -> ast.AST:
        if (value := self._scope.meaning(name)) is not MISSING:
            return self._value(name, name.id, value)
        if owner := self._scope.owner_of(name.id):
            name.id = self._scope.spelling(owner, name.id)
        return name

    def _value(self, part: ast.expr, name: str, value: Any) -> ast.expr:
        """Return what stands for a value from outside the function."""
        if self._program.scope_of(value):
            raise Unfit(self._scope, part, f"it passes {name} about; call it by its name")
        if isinstance(value, dict | set):
            fault = f"{name} is a {type(value).__name__}; use a NumPy array, or agent.table_mb"
            raise Unfit(self._scope, part, fault)
        if isinstance(value, type) and is_users(value) and not issubclass(value, tuple | Exception):
            raise Unfit(self._scope, part, f"{name} is a class; write its methods as functions")
        if _is_memory(value):
            reader = array_name(self._program.slot_of(value))
            return ast.copy_location(_call(reader, _load(_GAME)), part)
        name = name if isinstance(part, ast.Name) else f"plylab_{len(self._constants)}_{name}"
        self._constants[name] = compilable_copy(value)
        return ast.copy_location(_load(name), part)
