"""Give a user's algorithm one fixed list of arguments, so that it can be compiled."""

import ast
import linecache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from search.algorithms.own.definition import WINDOW, Definition
from search.jit.users_code.fingerprints import names_in
from search.jit.users_code.ownership import is_users, signature_of
from search.plugins.compilable_copies import NotCompilable
from search.values import INFINITY

#: The rewritten function calls this in place of itself.
CALLEE = "plylab_callee"


class Rewritten(NamedTuple):
    code: CodeType
    calls: int  # the places at which it calls itself
    may_repeat: bool  # unless each of them is plainly on a child


def rewritten(definition: Definition) -> Rewritten:
    """Return the algorithm in the form that is compiled.

    It takes `game, evaluate, state, depth, alpha, beta` and then its options. So does `CALLEE`,
    but with the options as one tuple.
    """
    function = definition.function
    if not isinstance(function, FunctionType) or function.__closure__:
        raise NotCompilable(f"{definition.label}: it is not a plain function")
    if helper := _helper_that_recurses(function):
        raise NotCompilable(f"{definition.label}: its helper {helper} is recursive")
    file, line = function.__code__.co_filename, function.__code__.co_firstlineno
    statements = ast.parse("".join(linecache.getlines(file))).body
    found = [own for own in statements if isinstance(own, ast.FunctionDef) and own.lineno == line]
    if not found:
        raise NotCompilable(f"{definition.label}: it is not a plain function")
    calls = _Calls(definition)
    tree = calls.visit(found[0])
    names = list(calls.signature.parameters)
    names[4:4] = [] if definition.takes_window else [f"plylab_{name}" for name in WINDOW]
    tree.args = ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])
    tree.returns = None  # from Python 3.14, annotations would be a second function of the module
    module = compile(ast.fix_missing_locations(ast.Module([tree], [])), file, "exec")
    code = next(code for code in module.co_consts if isinstance(code, CodeType))
    may_repeat = not all(_is_child(state, tree) for state in calls.states)
    return Rewritten(code, len(calls.states), may_repeat)


def _is_child(state: ast.expr, function: ast.FunctionDef) -> bool:
    """Say whether this is `game.play(...)`, or a variable that is only ever set to that."""
    play, parts = f"{function.args.args[0].arg}.play", list(ast.walk(function))

    def is_play(value: ast.expr) -> bool:
        return isinstance(value, ast.Call) and ast.unparse(value.func) == play

    if not isinstance(state, ast.Name):
        return is_play(state)
    played = [
        part.targets[0] for part in parts if isinstance(part, ast.Assign) and is_play(part.value)
    ]
    names = [part for part in parts if isinstance(part, ast.Name) and part.id == state.id]
    stores = [name for name in names if isinstance(name.ctx, ast.Store)]
    is_argument = any(isinstance(part, ast.arg) and part.arg == state.id for part in parts)
    return bool(stores) and not is_argument and all(name in played for name in stores)


class _Calls(ast.NodeTransformer):
    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self.states: list[ast.expr] = []  # what each call passes as its state
        self.signature = signature_of(definition.function)

    def visit_Call(self, call: ast.Call) -> ast.AST:
        if getattr(call.func, "id", None) != self._definition.function.__name__:
            return self.generic_visit(call)
        options = self._definition.defaults
        try:
            if any(isinstance(argument, ast.Starred) for argument in call.args):
                raise TypeError
            named: Any = {keyword.arg: self.visit(keyword.value) for keyword in call.keywords}
            given = self.signature.bind_partial(*map(self.visit, call.args), **named).arguments
            first = [given[name] for name in self.signature.parameters if name not in options]
        except (TypeError, KeyError):
            raise self._refusal(call) from None
        self.states.append(first[2])
        if not self._definition.takes_window:
            first += [ast.Constant(-INFINITY), ast.Constant(INFINITY)]
        chosen = ast.Attribute(first[0], "options", ast.Load())
        values = [
            given.get(name, ast.Subscript(chosen, ast.Constant(place), ast.Load()))
            for place, name in enumerate(options)
        ]
        arguments = [*first, ast.Tuple(values, ast.Load())]
        return ast.copy_location(ast.Call(ast.Name(CALLEE, ast.Load()), arguments, []), call)

    def visit_Name(self, name: ast.Name) -> ast.AST:
        if name.id == self._definition.function.__name__:
            raise self._refusal(name)
        return name

    def _refusal(self, place: ast.expr) -> NotCompilable:
        fault = f"its use of itself on line {place.lineno} is not a call that lists its arguments"
        return NotCompilable(f"{self._definition.label}: {fault}")


def _helper_that_recurses(algorithm: FunctionType) -> str | None:
    def helpers_of(function: FunctionType) -> list[FunctionType]:
        used = map(function.__globals__.get, names_in(function.__code__))
        return [own for own in used if isinstance(own, FunctionType) and is_users(own)]

    def on_a_circle(function: FunctionType, callers: tuple[FunctionType, ...]) -> str | None:
        for helper in helpers_of(function):
            if helper in (*callers, function):
                return function.__name__
            if name := on_a_circle(helper, (*callers, function)):
                return name
        return None

    helpers = (own for own in helpers_of(algorithm) if own is not algorithm)
    return next(filter(None, (on_a_circle(own, (algorithm,)) for own in helpers)), None)
