"""The functions in a user's files, and which of them can call which, as their source says."""

import ast
import functools
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from search.plugins.jit.ownership import UsersFunction, unmarked
from search.plugins.jit.source import first_line, names_bound
from search.plugins.modules import file_of
from search.plugins.sources import Plugin


class Place(NamedTuple):
    """Where a function is defined."""

    file: str
    line: int


def place_of(function: UsersFunction) -> Place:
    code = inspect.unwrap(unmarked(function)).__code__
    return Place(file_of(code), code.co_firstlineno)


def parts_within(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a function, but not the functions that it defines."""
    for part in ast.iter_child_nodes(node):
        if not isinstance(part, ast.FunctionDef):
            yield part
            yield from parts_within(part)


class Function:
    def __init__(self, file: str, tree: ast.FunctionDef, outer: "Function | None") -> None:
        self.place, self.tree, self.outer = Place(file, first_line(tree)), tree, outer
        self.name, self.parts = tree.name, list(parts_within(tree))
        positional = [argument.arg for argument in (*tree.args.posonlyargs, *tree.args.args)]
        self._positional = [name for name in positional if name not in ("self", "cls")]
        self.arguments = [*self._positional, *(argument.arg for argument in tree.args.kwonlyargs)]
        self.bound = names_bound(self.parts)
        self.attributes = {part.attr for part in self.parts if isinstance(part, ast.Attribute)}
        self.calls: list[tuple[ast.Call, Function]] = []
        self.uses: set[Function] = set()  # those that it names, and the methods of a class it names

    def __str__(self) -> str:
        return f"{self.name} ({self.place.file}:{self.tree.lineno})"

    def given(self, call: ast.Call) -> dict[str, ast.expr]:
        """Return the arguments that a call gives it, by name."""
        by_place = dict(zip(self._positional, call.args, strict=False))
        return by_place | {str(keyword.arg): keyword.value for keyword in call.keywords}

    @functools.cached_property
    def reached(self) -> list["Function"]:
        """List all that a call of it may lead to. It is among them if it is recursive."""
        reached = sorted(self.uses, key=lambda callee: callee.place)
        for function in reached:  # grows as it is read
            reached += sorted(function.uses.difference(reached), key=lambda callee: callee.place)
        return reached

    @property
    def is_recursive(self) -> bool:
        return self in self.reached

    @functools.cached_property
    def results(self) -> list[ast.expr]:
        """List what its `return`s give, looking into any function whose result they hand on."""
        results, sources = [], [self]
        for function in sources:  # grows as it is read
            callees = dict(function.calls)
            pending = [part.value for part in function.parts if isinstance(part, ast.Return)]
            for value in filter(None, pending):  # so does this
                if isinstance(value, ast.IfExp):
                    pending += [value.body, value.orelse]
                elif isinstance(value, ast.Call) and value in callees:
                    sources += [callees[value]] * (callees[value] not in sources)
                else:
                    results.append(value)
        return results

    @functools.cached_property
    def tuples_returned(self) -> list[ast.Tuple]:
        return [result for result in self.results if isinstance(result, ast.Tuple)]


@functools.lru_cache(maxsize=256)
def functions_of(plugin: Plugin) -> dict[Place, Function]:
    trees = {file: ast.parse(source) for file, source in plugin.loaded_sources().items()}
    functions = [
        function for file, tree in trees.items() for function in _defined_in(file, tree, None)
    ]
    parts = [part for tree in trees.values() for part in ast.walk(tree)]
    aliases = {part.asname: part.name for part in parts if isinstance(part, ast.alias)}
    owners = {"self", "cls", *(Path(file).stem for file in trees)}
    owners |= {alias for alias, name in aliases.items() if alias and name in owners}
    classes = {part.name: part.body for part in parts if isinstance(part, ast.ClassDef)}

    def meant_by(part: ast.AST, user: Function) -> list[Function]:
        name = None
        if isinstance(part, ast.Name) and part.id not in user.bound:
            name = aliases.get(part.id, part.id)
        elif isinstance(part, ast.Attribute):
            name = part.attr if ast.unparse(part.value).rpartition(".")[2] in owners else None
        named = [other for other in functions if other.name == name]
        # A student's file may have two algorithms, each with its own inner `max_value`.
        scope: Function | None = user
        while scope and not any(other.outer is scope for other in named):
            scope = scope.outer
        methods = [other for other in functions if other.tree in classes.get(str(name), ())]
        return [other for other in named if other.outer is scope] + methods

    for function in functions:
        for part in function.parts:
            function.uses.update(meant_by(part, function))
            if isinstance(part, ast.Call):
                callees = meant_by(part.func, function)
                function.calls += [(part, callee) for callee in callees if len(callees) == 1]
    return {function.place: function for function in functions}


def _defined_in(file: str, node: ast.AST, outer: Function | None) -> Iterator[Function]:
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.FunctionDef):
            yield (function := Function(file, part, outer))
            yield from _defined_in(file, part, function)
        else:
            yield from _defined_in(file, part, outer)
