"""Rewrite a user's algorithm, and all that it calls, as plain functions that can be compiled.

Each takes plylab's game first, and then all of its arguments in order. An inner function takes the
outer variables that it uses as well. A recursive one has them in one tuple, after any that
`nodes.call` needs.
"""

import ast
import copy
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType
from typing import NamedTuple, TypeGuard

import numpy as np

from search.plugins.algorithms.design import Design
from search.plugins.algorithms.functions import Function, Place, functions_of, place_of
from search.plugins.algorithms.game_calls import GameCalls
from search.plugins.algorithms.ledger import MOST_ARRAYS
from search.plugins.algorithms.scopes import MISSING, FunctionScope, Unfit
from search.plugins.algorithms.shapes import Shape
from search.plugins.jit.copies import compilable_copy
from search.plugins.jit.ownership import is_users, unmarked
from search.plugins.jit.source import TURNS, code_of, expression, statement
from search.values import INFINITY

#: The rewritten code calls these, and a `function_name` or an `array_name`, which it does not hold.
PACK, UNPACK, EVALUATE, LIMITS = "plylab_pack", "plylab_unpack", "plylab_evaluate", "plylab_limits"
BODY = "plylab_body"
_GAME, _REST = "plylab_game", "plylab_rest"
_SPARE_NAMES = ("plylab_depth", "plylab_alpha", "plylab_beta")


def function_name(number: int) -> str:
    return f"plylab_function_{number}"


def array_name(number: int) -> str:
    return f"plylab_array_{number}"


class Rewritten(NamedTuple):
    code: CodeType
    #: If it is called by name, this comes first: any test for a leaf, and then a call of `BODY`.
    head: CodeType | None
    constants: tuple[tuple[str, object], ...]
    shape: Shape | None  # if its calls are steps down the tree
    #: For each number that it returns, whether that is a move or None. One alone is no tuple.
    results: tuple[bool, ...]


class Program:
    """The first of its `functions` makes the root's calls. `arrays` are the algorithm's memory.

    The options that are `given` are read from `game.options`, in that order.
    """

    def __init__(self, design: Design, given: Sequence[str]) -> None:
        definition = design.definition
        self.design, self.given, self.shapes = design, list(given), dict(design.shapes)
        self.entry, self.sources = definition.place, functions_of(definition.plugin)
        self.arrays: list[np.ndarray] = []
        self._scopes: dict[FunctionType, FunctionScope | None] = {}
        first = ast.parse(f"def first(state, depth, alpha, beta): {_first_call(design)}").body[0]
        assert isinstance(first, ast.FunctionDef)
        names = {"algorithm": definition.function}
        model = FunctionType((lambda state, depth, alpha, beta: 0).__code__, names)
        self._numbered = [FunctionScope(model, first, None)]
        # To rewrite a function is to number its callees, so the list grows as it is read.
        self.functions = [_Rewriter(self, scope).rewritten() for scope in self._numbered]
        self._check_arrays()

    def is_recursive(self, place: Place) -> bool:
        return place in self.sources and self.sources[place].is_recursive

    def scope_of(self, value: object) -> FunctionScope | None:
        """Return the scope of a function that must be rewritten. Numba's own are left alone."""
        if callable(value) and unmarked(value) is not value and self.is_recursive(place_of(value)):
            value = unmarked(value)
        if isinstance(value, FunctionType) and is_users(value):
            if value not in self._scopes:
                self._scopes[value] = FunctionScope.of(value)
            return self._scopes[value]
        return value if isinstance(value, FunctionScope) else None

    def number_of(self, scope: FunctionScope) -> int:
        if scope not in self._numbered:
            self._numbered.append(scope)
        return self._numbered.index(scope)

    def slot_of(self, array: np.ndarray) -> int:
        if not any(array is other for other in self.arrays):
            self.arrays.append(array)
        return [array is other for other in self.arrays].index(True)

    def _check_arrays(self) -> None:
        """Each array is copied for a trial, which would part two that are views of one."""
        entry = self._numbered[1]
        if len(self.arrays) > MOST_ARRAYS:
            raise Unfit(entry, entry.tree, f"it names over {MOST_ARRAYS} arrays; join some")
        constants = list(_arrays_in(tuple(function.constants for function in self.functions)))
        for place, array in enumerate(self.arrays):
            if any(np.shares_memory(array, other) for other in self.arrays[:place] + constants):
                fault = "two of its arrays share their memory; name each once, and in no tuple"
                raise Unfit(entry, entry.tree, fault)


def _first_call(design: Design) -> str:
    if design.definition.is_whole:
        return f"{_GAME}.choose(algorithm({_GAME}, state, {LIMITS}({_GAME}))); return 0.0"
    window = ", alpha, beta" * design.definition.takes_window
    call = f"algorithm({_GAME}, {EVALUATE}({_GAME}), state, depth{window})"
    if design.returns_move:
        return f"value, move = {call}; {_GAME}.choose(move); return float(value)"
    return f"return {call}"


def _taken_leaf_test(tree: ast.FunctionDef) -> list[ast.stmt]:
    """Take a first `if ...: return ...` out of a function. Most nodes then cost no call."""
    for place, first in enumerate(tree.body[:-1]):
        text = ast.unparse(first)
        if isinstance(first, ast.Expr | ast.Assign) and text.startswith(('"', "'", TURNS)):
            continue  # its docstring, or plylab's own count of its loops
        is_plain = ":=" not in text and function_name(0)[:-1] not in text
        match first:
            case ast.If(_, [ast.Return()], []) if is_plain:
                return [tree.body.pop(place)]
        break
    return []


def _results(source: Function, returns_move: bool) -> tuple[bool, ...]:
    """Compiled code must be told what a recursive function returns before it has seen that."""
    if not source.tuples_returned:
        return (False,) * any(ast.unparse(result) != "None" for result in source.results)
    if returns_move:
        return False, True
    columns = zip(*(result.elts for result in source.tuples_returned), strict=False)
    return tuple("None" in map(ast.unparse, column) for column in columns)


def _arrays_in(value: object) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from _arrays_in(part)


def _is_memory(value: object) -> TypeGuard[np.ndarray]:
    if type(value) is not np.ndarray:
        return False
    return bool(value.ndim and value.dtype.kind in "biuf" and value.flags.writeable)


def _load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_load(name), list(arguments), [])


class _Rewriter(ast.NodeTransformer):
    def __init__(self, program: Program, scope: FunctionScope) -> None:
        self._program, self._scope = program, scope
        self._constants: dict[str, object] = {}

    def rewritten(self) -> Rewritten:
        scope, program = self._scope, self._program
        shape, is_recursive = program.shapes.get(scope.place), program.is_recursive(scope.place)
        tree = GameCalls(program.design, scope, is_recursive).rewritten()
        tree.body = [self.visit(statement) for statement in tree.body]
        names = [
            *scope.signature.parameters,
            *(scope.spelling(*variable) for variable in scope.captured),
        ]
        file, head = scope.function.__code__.co_filename, None
        results: tuple[bool, ...] = ()
        if shape or is_recursive:
            rest = [name for name in names if not (shape and name in shape.names)]
            unpacking = [
                statement(f"{name} = {UNPACK}({_GAME}, {_REST}[{place}])", tree)
                for place, name in enumerate(rest)
            ]
            names = [_REST]
            if shape:
                depth, alpha, beta = _SPARE_NAMES
                names[:0] = [shape.state, shape.depth or depth, *(shape.window or (alpha, beta))]
            first, leaf_test = copy.copy(tree), _taken_leaf_test(tree)
            go_on = statement(f"return {BODY}({', '.join([_GAME, *names])})", tree)
            first.body, tree.body = [*unpacking, *leaf_test, go_on], unpacking + tree.body
            head = code_of(first, [_GAME, *names], file)
            returns_move = bool(shape) or scope.place == program.entry
            results = _results(program.sources[scope.place], returns_move)
        code, constants = code_of(tree, [_GAME, *names], file), tuple(self._constants.items())
        return Rewritten(code, head, constants, shape, results)

    def visit_FunctionDef(self, inner: ast.FunctionDef) -> ast.AST:
        return ast.copy_location(ast.Pass(), inner)

    def visit_Call(self, call: ast.Call) -> ast.AST:
        if not (callee := self._program.scope_of(self._scope.meaning(call.func))):
            return self.generic_visit(call)
        given = self._arguments(call, callee)
        for variable in callee.captured:
            given[callee.spelling(*variable)] = _load(self._scope.spelling(*variable))
        arguments = list(given.values())
        shape = self._program.shapes.get(callee.place)
        if shape or self._program.is_recursive(callee.place):
            rest = (value for name, value in given.items() if not (shape and name in shape.names))
            arguments = [ast.Tuple([_call(PACK, value) for value in rest], ast.Load())]
        if shape:
            window = [given[name] for name in shape.window]
            arguments[:0] = [
                ast.Constant(self._is_same_node(given[shape.state])),
                given[shape.state],
                given[shape.depth] if shape.depth else ast.Constant(0),
                *(window or [ast.Constant(-INFINITY), ast.Constant(INFINITY)]),
            ]
        number = self._program.number_of(callee)
        return ast.copy_location(_call(function_name(number), _load(_GAME), *arguments), call)

    def _is_same_node(self, state: ast.expr) -> bool:
        shape = self._program.shapes.get(self._scope.place)
        return bool(shape and isinstance(state, ast.Name) and state.id == shape.state)

    def _arguments(self, call: ast.Call, callee: FunctionScope) -> dict[str, ast.expr]:
        """Return all of a call's arguments, in their order."""
        try:
            if any(isinstance(argument, ast.Starred) for argument in call.args):
                raise TypeError
            named = {keyword.arg or "": self.visit(keyword.value) for keyword in call.keywords}
            given = callee.signature.bind_partial(*map(self.visit, call.args), **named).arguments
        except TypeError:
            fault = "a call must list its arguments, with no * or **"
            raise Unfit(self._scope, call, fault) from None
        options = self._program.given if callee.place == self._program.entry else []
        for name, parameter in callee.signature.parameters.items():
            if name in options and name not in given:
                given[name] = expression(f"{_GAME}.options[{options.index(name)}]", call)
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

    def _value(self, part: ast.expr, name: str, value: object) -> ast.expr:
        """Return what stands for a value from outside the function."""
        if self._program.scope_of(value):
            raise Unfit(self._scope, part, f"it passes {name} about; call it by its name")
        if isinstance(value, dict | set):
            fault = f"{name} is a {type(value).__name__}; use a NumPy array"
            raise Unfit(self._scope, part, fault)
        if isinstance(value, type) and is_users(value) and not issubclass(value, tuple | Exception):
            raise Unfit(self._scope, part, f"{name} is a class; write its methods as functions")
        if _is_memory(value):
            reader = array_name(self._program.slot_of(value))
            return ast.copy_location(_call(reader, _load(_GAME)), part)
        name = name if isinstance(part, ast.Name) else f"plylab_{len(self._constants)}_{name}"
        self._constants[name] = compilable_copy(value)
        return ast.copy_location(_load(name), part)
