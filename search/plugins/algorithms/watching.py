"""Load a user's files afresh, with the calls of some of their functions in view."""

import ast
import functools
import inspect
from collections.abc import Callable, Collection
from typing import NamedTuple

from search.plugins.algorithms.functions import Place, functions_of, place_of
from search.plugins.jit.ownership import UsersFunction, signature_of, unmarked
from search.plugins.jit.source import first_line
from search.plugins.modules import Edit
from search.plugins.sources import Plugin

_MARK = "plylab_recursive"
_NUMBAS = ("njit", "numba.njit", "nb.njit")
_DESCRIPTORS = ("staticmethod", "classmethod", "property")


Arguments = dict[str, object]


class Call(NamedTuple):
    place: Place
    arguments: Arguments  # all of them, by name
    left_out: Collection[str]  # these have their defaults
    make: Callable[[Arguments], object]


Handler = Callable[[Call], object]


def _is_recursive(plugin: Plugin, place: Place) -> bool:
    function = functions_of(plugin).get(place)
    return bool(function and function.is_recursive)


def load_watched(plugin: Plugin, places: Collection[Place], handler: Handler) -> UsersFunction:
    """Run a fresh copy of the files, and return the plug-in's function.

    The calls of those at these places go through the handler. Any but that one is recursive.
    """
    entry = place_of(plugin.load())
    watchers = set()

    def watched(place: Place, function: UsersFunction) -> UsersFunction:
        function = unmarked(function)  # Numba's calls could not be seen
        if place not in places or inspect.isgeneratorfunction(function):
            return function
        watchers.add(watcher := _watcher(place, function, handler))
        return watcher

    def mark(file: str, line: int) -> Callable[[UsersFunction], UsersFunction]:
        if _is_recursive(plugin, place := Place(file, line)):
            return functools.partial(watched, place)
        return functools.partial(_compiled_once(plugin).setdefault, place)

    function = plugin.load_afresh(edit=_marking(plugin), names={_MARK: mark})
    function = function if function in watchers else watched(entry, function)
    return functools.partial(plugin.folder.call, function)


@functools.lru_cache(maxsize=256)
def _compiled_once(plugin: Plugin) -> dict[Place, UsersFunction]:
    """A function marked `@numba.njit` has no memory, so every copy of the files shares it."""
    return {}


@functools.lru_cache(maxsize=256)
def _marking(plugin: Plugin) -> Edit:
    def edit(file: str, tree: ast.Module) -> None:
        for part in (part for part in ast.walk(tree) if isinstance(part, ast.FunctionDef)):
            decorators = [
                ast.unparse(decorator).partition("(")[0] for decorator in part.decorator_list
            ]
            is_compiled = part in tree.body and any(name in _NUMBAS for name in decorators[:1])
            if _is_recursive(plugin, Place(file, line := first_line(part))) or is_compiled:
                mark = ast.parse(f"{_MARK}({file!r}, {line})", mode="eval").body
                is_method = any(name in _DESCRIPTORS for name in decorators)
                part.decorator_list.insert(is_method, ast.increment_lineno(mark, line - 1))

    return edit


def _watcher(place: Place, function: UsersFunction, handler: Handler) -> UsersFunction:
    parameters = signature_of(function).parameters.values()
    names = [
        argument.name for argument in parameters if argument.kind <= argument.POSITIONAL_OR_KEYWORD
    ]
    defaults = {
        argument.name: argument.default
        for argument in parameters
        if argument.default is not argument.empty
    }
    in_place = sum(argument.kind == argument.POSITIONAL_ONLY for argument in parameters)

    @functools.wraps(function)
    def watcher(*positional: object, **named: object) -> object:
        given = names[: len(positional)]
        if len(positional) > len(names) or not named.keys().isdisjoint(given):
            return function(*positional, **named)

        def call(arguments: Arguments) -> object:
            first = names[: max(len(given), in_place)]
            by_name = {name: value for name, value in arguments.items() if name not in first}
            return function(*map(arguments.__getitem__, first), **by_name)

        arguments = dict(zip(given, positional, strict=True)) | named
        return handler(Call(place, defaults | arguments, defaults.keys() - arguments, call))

    for name in ("cache_clear", "cache_info"):
        if hasattr(function, name):
            setattr(watcher, name, getattr(function, name))
    return watcher
