"""Turn a function or class from a script or a notebook into a plug-in's file.

The file has its source, and that of all that it uses, so the script itself never runs again.
"""

import ast
import inspect
import linecache
import symtable
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import TypeAlias

from search.plugins.bundles import is_installed
from search.plugins.jit.ownership import unmarked
from search.plugins.jit.source import enclosed_names, first_line
from search.plugins.literals import literal
from search.plugins.sources import Plugin, in_place
from search.validation import InputError, Key

#: What a `def` or a `class` statement makes.
_Defined: TypeAlias = FunctionType | type

_MAX_CHARACTERS = 2**22


class _NoSource(Exception):
    """Its text says why."""


def plugin_from(key: str, definition: object) -> Plugin:
    """Write a function or class out as a file, and load that. Refuse one that has no source."""
    name = getattr(definition, "__name__", type(definition).__name__)
    try:
        if not name.isidentifier():
            raise _NoSource("a lambda has no name; write it with def")
        if not _definition_in(definition):
            raise _NoSource("it is no function or class; give the function, and set its params")
        file = _Script()
        file.bind(name, definition)
        plugin = Plugin.of(
            f"{name}.py:{name}", in_place(file.folder / f"{name}.py", file.text().encode())
        )
        file.check_against(vars(sys.modules[plugin.load().__module__]))
    except _NoSource as reason:
        raise InputError(Key(key), f": {name} cannot be saved with its results: {reason}") from None
    return plugin


class _Script:
    def __init__(self) -> None:
        self._bound: dict[str, object] = {}
        self._defined: dict[str, _Defined] = {}
        self._imports: list[str] = []
        self._statements: list[str] = []
        self.folder = Path.cwd()  # where the user's modules lie

    def text(self) -> str:
        parts = ["\n".join(sorted(set(self._imports))), *self._statements]
        if len(text := "\n\n\n".join(filter(None, parts)) + "\n") > _MAX_CHARACTERS:
            raise _NoSource("the data that it uses is over 4 MB; have it read a file instead")
        return text

    def bind(self, name: str, value: object) -> None:
        """Add the statements that give this name this value."""
        if name in self._bound:
            if _unwrapped(self._bound[name]) is not _unwrapped(value):
                raise _NoSource(f"it uses two different things called {name}; rename one")
            return
        self._bound[name] = value
        if inspect.ismodule(value):
            if not _is_installed(value) and value.__file__:
                levels = value.__name__.count(".") + hasattr(value, "__path__")
                self.folder = Path(value.__file__).parents[levels]
            self._imports.append(_as(f"import {value.__name__}", value.__name__, name))
        elif origin := _importable(value):
            self._imports.append(_as("from {} import {}".format(*origin), origin[1], name))
        elif (definition := _definition_in(value)) and definition.__name__.isidentifier():
            self._define(name, value, definition)
        elif (text := literal(value)) is not None:
            self._imports += ["import numpy"] if "numpy." in text else []
            self._imports += ["import pathlib"] if "pathlib." in text else []
            self._statements.append(f"{name} = {text}")
        else:
            kind = "a lambda" if inspect.isfunction(value) else "an object"
            raise _NoSource(
                f"it uses {name}, {kind} of type {type(value).__name__}, which cannot be written "
                "as source; make it inside the function, or put the code in a file and give "
                "FILE.py:name"
            )

    def _define(self, name: str, value: object, definition: _Defined) -> None:
        """The value is the definition, or a wrapper around it."""
        if name != definition.__name__:
            self.bind(definition.__name__, value)
            self._statements.append(f"{name} = {definition.__name__}")
            return
        source = _source(definition)
        is_wrapped = unmarked(value) is not definition
        if is_wrapped and not source.startswith("@"):
            raise _NoSource(f"{name} was wrapped after it was defined; use the wrapper with @")
        if inspect.isfunction(definition) and (attributes := vars(definition)):
            raise _NoSource(f"{name}.{next(iter(attributes))} is set outside it; use a variable")
        visible = _namespace(definition)
        for used in sorted(set(_global_names(symtable.symtable(source, name, "exec"))) - {name}):
            if used in visible and used != "__builtins__":
                self.bind(used, visible[used])
        self._defined[name] = definition
        self._statements.append(source.rstrip())

    def check_against(self, loaded: dict[str, object]) -> None:
        for name, module in self._bound.items():
            if inspect.ismodule(module) and not _is_installed(module):
                self._check_unchanged(name, vars(module), vars(loaded[name.partition(".")[0]]))
        for name, definition in self._defined.items():
            if _constants(definition) != _constants(_definition_in(loaded[name])):
                raise _NoSource(
                    f"the source of {name}, or a value that it took when it was defined, has "
                    "changed since; define it again. If a default argument came from a loop's "
                    "variable, sweep that parameter by agent.params instead"
                )

    def _check_unchanged(
        self, module: str, live: dict[str, object], afresh: dict[str, object]
    ) -> None:
        """A module of the user's is imported again, so what the script set on it would be lost."""
        text = self.text()
        for key, value in live.items():
            is_constant = isinstance(value, int | float | str | tuple) or f"{module}.{key}" in text
            if is_constant and key[0] != "_" and literal(value) != literal(afresh.get(key, self)):
                raise _NoSource(
                    f"{module}.{key} is not what importing {module} gives; make it a parameter, "
                    "and set that by agent.params"
                )


def _as(statement: str, true_name: str, name: str) -> str:
    return statement if name == true_name else f"{statement} as {name}"


def _unwrapped(value: object) -> object:
    value = unmarked(value)
    return inspect.unwrap(value) if callable(value) and not inspect.isclass(value) else value


def _definition_in(value: object) -> _Defined | None:
    definition = _unwrapped(value)
    return definition if isinstance(definition, FunctionType | type) else None


def _is_installed(module: ModuleType) -> bool:
    """Say whether any worker can import the module."""
    if module.__name__ == "__main__" or module.__name__ not in sys.modules:
        return False
    if not (file := getattr(module, "__file__", None)):
        return module.__name__ in sys.builtin_module_names
    return is_installed(file)


def _importable(value: object) -> tuple[str, str] | None:
    """Return the installed module that has this value, and its name there."""
    name = getattr(value, "__name__", None) or getattr(value, "_name", None)
    module = sys.modules.get(getattr(value, "__module__", None) or "numpy")
    if module and isinstance(name, str) and _is_installed(module):
        return (module.__name__, name) if getattr(module, name, None) is value else None
    return None


def _methods(cls: type) -> list[FunctionType]:
    members = (
        _unwrapped(getattr(member, "__func__", getattr(member, "fget", member)))
        for member in vars(cls).values()
    )
    return [
        member
        for member in members
        if inspect.isfunction(member)
        and member.__globals__.get("__name__") == cls.__module__
        and not member.__code__.co_filename.startswith("<string")  # as a dataclass writes its own
    ]


def _namespace(definition: _Defined) -> dict[str, object]:
    """Return the names that a function, or the methods of a class, can see."""
    functions = _methods(definition) if isinstance(definition, type) else [definition]
    if not functions:
        return dict(getattr(sys.modules.get(definition.__module__), "__dict__", {}))
    names = dict(functions[0].__globals__)
    for function in functions:
        names |= enclosed_names(function)
    return names


def _global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _global_names(inner)


def _source(definition: _Defined) -> str:
    try:
        if inspect.isclass(definition):
            source = _class_source(definition)
        else:
            source = inspect.getsource(definition)
        ast.parse(source := textwrap.dedent(source))
    except (OSError, SyntaxError):
        raise _NoSource(
            f"Python has no source for {definition.__name__}, as after exec or at the >>> prompt; "
            "define it in a file or a notebook's cell"
        ) from None
    return source


def _class_source(cls: type) -> str:
    """Find the class by one of its methods, since `inspect` cannot find one in a notebook."""
    codes = [method.__code__ for method in _methods(cls)[:1]]
    cells = [name for name, entry in linecache.cache.items() if entry[1:2] == (None,)]
    module_file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    for file in [code.co_filename for code in codes] or (
        [module_file] if module_file else cells[::-1]
    ):
        lines = linecache.getlines(file)
        try:
            nodes = list(ast.walk(ast.parse("".join(lines))))
        except SyntaxError:
            continue
        for node in reversed(nodes):
            if isinstance(node, ast.ClassDef) and node.name == cls.__name__:
                first = first_line(node)
                if all(first <= code.co_firstlineno <= (node.end_lineno or 0) for code in codes):
                    return "".join(lines[first - 1 : node.end_lineno])
    raise OSError


def _constants(definition: _Defined | None) -> object:
    """Return what was fixed when it was defined, and would differ if its source had gone stale."""
    if definition is None:
        return None
    if isinstance(definition, type):
        data = {name: literal(value) for name, value in vars(definition).items() if name[0] != "_"}
        return data, list(map(_constants, _methods(definition)))
    numbers = [item for item in definition.__code__.co_consts if type(item) in (int, float)]
    return literal(definition.__defaults__), literal(definition.__kwdefaults__), numbers
