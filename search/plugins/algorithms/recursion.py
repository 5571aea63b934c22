"""Find the recursive functions in a user's files, and load the files with their calls in view."""

import ast
import functools
import inspect
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from search.plugins.jit.ownership import signature_of, unmarked
from search.plugins.jit.source import first_line
from search.plugins.modules import Edit, file_of
from search.plugins.sources import Plugin

_MARK = "plylab_recursive"
_NUMBAS = ("njit", "numba.njit", "nb.njit")
_DESCRIPTORS = ("staticmethod", "classmethod", "property")


class Place(NamedTuple):
    """Where a function is defined."""

    file: str
    line: int


Arguments = dict[str, Any]


class Call(NamedTuple):
    place: Place
    arguments: Arguments  # all of them, by name
    left_out: Collection[str]  # these have their defaults
    make: Callable[[Arguments], Any]


Handler = Callable[[Call], Any]


def place_of(function: Any) -> Place:
    code = inspect.unwrap(unmarked(function)).__code__
    return Place(file_of(code), code.co_firstlineno)


@functools.lru_cache(maxsize=256)
def recursive_places(plugin: Plugin) -> frozenset[Place]:
    """A function is recursive if the names that it uses lead back to it."""
    trees = {file: ast.parse(source) for file, source in plugin.loaded_sources().items()}
    owners = {"self", "cls", *(Path(file).stem for file in trees)}
    aliases = {
        part.asname: part.name
        for tree in trees.values()
        for part in ast.walk(tree)
        if isinstance(part, ast.alias) and part.asname
    }
    owners |= {alias for alias, name in aliases.items() if name in owners}
    functions = {
        Place(file, first_line(part)): part
        for file, tree in trees.items()
        for part in ast.walk(tree)
        if isinstance(part, ast.FunctionDef)
    }
    uses = {}
    for place, function in functions.items():
        names = {aliases.get(name, name) for name in _names_used(function, owners)}
        uses[place] = {other for other, callee in functions.items() if callee.name in names}

    def leads_back(start: Place) -> bool:
        reached = list(uses[start])
        for place in reached:  # grows as it is read
            reached += uses[place].difference(reached)
        return start in reached

    return frozenset(filter(leads_back, functions))


def _names_used(function: ast.FunctionDef, owners: set[str]) -> set[str]:
    parts = list(own_parts(function))
    variables = {part.arg for part in parts if isinstance(part, ast.arg)}
    variables |= {
        part.id for part in parts if isinstance(part, ast.Name) and type(part.ctx) is ast.Store
    }
    names = {part.id for part in parts if isinstance(part, ast.Name)} - variables
    return names | {
        part.attr
        for part in parts
        if isinstance(part, ast.Attribute) and ast.unparse(part.value).rpartition(".")[2] in owners
    }


def own_parts(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a function, but not the functions that it defines."""
    for part in ast.iter_child_nodes(node):
        if not isinstance(part, ast.FunctionDef):
            yield part
            yield from own_parts(part)


def load_watched(plugin: Plugin, handler: Handler) -> Any:
    """Run a fresh copy of the files, and return the plug-in's function.

    Its calls go through the handler, as do those of any recursive function.
    """
    entry = place_of(plugin.load())
    watchers = set()

    def watched(place: Place, function: Any) -> Any:
        function = unmarked(function)  # Numba's calls could not be seen
        if inspect.isgeneratorfunction(function):
            return function
        watchers.add(watcher := _watcher(place, function, handler))
        return watcher

    def mark(file: str, line: int) -> Callable[[Any], Any]:
        if (place := Place(file, line)) in recursive_places(plugin):
            return functools.partial(watched, place)
        return functools.partial(_compiled_once(plugin).setdefault, place)

    function = plugin.load_afresh(edit=_marking(plugin), names={_MARK: mark})
    function = function if function in watchers else watched(entry, function)
    return functools.partial(plugin.folder.call, function)


@functools.lru_cache(maxsize=256)
def _compiled_once(plugin: Plugin) -> dict[Place, Any]:
    """A function marked `@numba.njit` has no memory, so every copy of the files shares it."""
    return {}


@functools.lru_cache(maxsize=256)
def _marking(plugin: Plugin) -> Edit:
    def edit(file: str, tree: ast.Module) -> None:
        for part in (part for part in ast.walk(tree) if isinstance(part, ast.FunctionDef)):
            decorators = [ast.unparse(own).partition("(")[0] for own in part.decorator_list]
            is_compiled = part in tree.body and any(own in _NUMBAS for own in decorators[:1])
            if (file, line := first_line(part)) in recursive_places(plugin) or is_compiled:
                mark = ast.parse(f"{_MARK}({file!r}, {line})", mode="eval").body
                is_method = any(own in _DESCRIPTORS for own in decorators)
                part.decorator_list.insert(is_method, ast.increment_lineno(mark, line - 1))

    return edit


def _watcher(place: Place, function: Any, handler: Handler) -> Any:
    parameters = signature_of(function).parameters.values()
    names = [own.name for own in parameters if own.kind <= own.POSITIONAL_OR_KEYWORD]
    defaults = {own.name: own.default for own in parameters if own.default is not own.empty}
    in_place = sum(own.kind == own.POSITIONAL_ONLY for own in parameters)

    @functools.wraps(function)
    def watcher(*positional: Any, **named: Any) -> Any:
        given = names[: len(positional)]
        if len(positional) > len(names) or not named.keys().isdisjoint(given):
            return function(*positional, **named)

        def call(arguments: Arguments) -> Any:
            first = names[: max(len(given), in_place)]
            by_name = {name: value for name, value in arguments.items() if name not in first}
            return function(*map(arguments.__getitem__, first), **by_name)

        arguments = dict(zip(given, positional, strict=True)) | named
        return handler(Call(place, defaults | arguments, defaults.keys() - arguments, call))

    for name in ("cache_clear", "cache_info"):
        if hasattr(function, name):
            setattr(watcher, name, getattr(function, name))
    return watcher
