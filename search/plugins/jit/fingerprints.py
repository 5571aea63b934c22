"""A fingerprint is a hash of all that Numba would build into a plug-in's machine code.

The source is not enough. Globals are frozen into compiled code, and they may have come from a data
file or the environment. So this walks the live functions, and every value that they can name. What
it does not understand has no fingerprint, and is never kept on disk.
"""

import hashlib
import re
import warnings
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import TypeAlias

import numpy as np
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.core.typing import Signature

from search.jit.bitboards import Bitboard
from search.plugins.jit.ownership import MODULE_PREFIX, is_users

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes)
#: Their code is covered by the hash of plylab's source, and the versions of Python and NumPy.
_KNOWN_PACKAGES = ("search", "builtins", "math", "operator", "_operator", "numpy")
#: A plug-in's module is named by its source, and then by a count of this process's own.
_GENERATION = re.compile(rf"(?<={MODULE_PREFIX}[0-9a-f]{{12}})[0-9]+")
_MISSING = object()

#: A function, class or module, which has variables.
_Owner: TypeAlias = FunctionType | type | ModuleType
#: This is what each owner's variable first held, or None once it has been seen to change.
_first_readings: dict[tuple[_Owner, object], list[str | _Owner] | None] = {}


def fingerprint(thing: object) -> str | None:
    """Return a hash of a signature, or of functions and Numba's types, if that can be trusted."""
    walk = _Walk()
    walk.describe(thing)
    walk.finish()
    if not walk.is_understood:
        return None
    parts = [part if isinstance(part, str) else walk.met[part] for part in walk.parts]
    return hashlib.sha256(portable(repr(parts)).encode()).hexdigest()


def portable(text: str) -> str:
    """Return the text, with plug-ins' modules named as any other process would name them."""
    return _GENERATION.sub("", text)


def names_in(code: CodeType) -> Iterator[str]:
    """Yield the names of the globals and attributes that this code uses."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


class _Walk:
    def __init__(self) -> None:
        self.parts: list[str | _Owner] = []
        self.met: dict[_Owner, int] = {}  # each has its number, in the order of meeting
        self.is_understood = True
        self._names: set[str] = set()

    def finish(self) -> None:
        """Look into all that was met, and into all that is met there."""
        opened, read = 0, set()
        while opened < len(self.met):
            for owner in list(self.met)[opened:]:
                opened += 1
                if isinstance(owner, FunctionType):
                    self._open_function(owner)
                elif isinstance(owner, type):
                    self._open_class(owner)
            # A module can be passed around, so any function's names may be its attributes.
            for module in [owner for owner in self.met if isinstance(owner, ModuleType)]:
                for name in sorted(self._names):
                    if (module, name) not in read:
                        read.add((module, name))
                        self._read(module, name, _attribute(module, name))

    def describe(self, value: object) -> None:
        if type(value) in _PLAIN:
            self.parts.append(_exact_text(value))
        elif isinstance(value, Bitboard):
            self.parts.append(f"bitboard {getattr(value, 'width', None)} {value:x}")
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            content = hashlib.sha256(value.tobytes()).hexdigest()
            self.parts.append(repr((type(value), value.dtype, value.shape, value.strides, content)))
        elif isinstance(value, tuple):
            self._describe_all("tuple", type(value), *value)
        elif isinstance(value, frozenset) and all(type(item) in _PLAIN for item in value):
            self._describe_all("set", *sorted(value, key=_exact_text))
        elif isinstance(value, CodeType):
            self._describe_code(value)
        elif isinstance(value, Signature):
            self._describe_all("signature", value.return_type, *value.args)
        elif isinstance(value, types.BaseTuple):
            self._describe_all("tuple type", getattr(value, "instance_class", None), *value.types)
        elif isinstance(value, types.Type):
            self.parts.append(f"type {value}")
        elif isinstance(value, FunctionType | type | ModuleType):
            self.parts.append(value)
            self.met.setdefault(value, len(self.met))
            if isinstance(value, ModuleType):
                self.parts.append(value.__name__)
        elif isinstance(value, Dispatcher):
            declared = () if value._can_compile else value.nopython_signatures
            options = repr([value.targetoptions, value.locals, declared])
            self._describe_all("compiled by Numba", options, value.py_func)
        elif isinstance(value, BuiltinFunctionType | np.ufunc) and _is_known(value):
            self.parts.append(f"function {getattr(value, '__module__', '')}.{value.__name__}")
        else:
            self.is_understood = False

    def _describe_all(self, kind: str, *values: object) -> None:
        self.parts.append(f"{kind} of {len(values)}")
        for value in values:
            self.describe(value)

    def _describe_code(self, code: CodeType) -> None:
        arguments = (code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_varnames)
        steps = (code.co_code, code.co_exceptiontable, code.co_consts, code.co_names)
        self._describe_all("code", *arguments, *steps, code.co_freevars)

    def _open_function(self, function: FunctionType) -> None:
        self.parts.append(f"function {function.__module__}.{function.__qualname__}")
        if is_users(function):
            names = sorted(set(names_in(function.__code__)))
            self._names.update(names)
            self._read(function, 0, (function.__code__, function.__defaults__))
            for name in names:
                self._read(function, name, function.__globals__.get(name, _MISSING))
        elif not _is_known(function):
            self.is_understood = False
        for number, cell in enumerate(function.__closure__ or (), start=1):
            try:
                self._read(function, number, cell.cell_contents)
            except ValueError:  # the variable was never set
                self.is_understood = False

    def _open_class(self, cls: type) -> None:
        self.parts.append(f"class {cls.__module__}.{cls.__qualname__}")
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            self._read(cls, 0, (cls._fields, cls.__new__.__defaults__))
            for name in dir(cls):
                method = getattr(cls, name, None)
                if isinstance(method, FunctionType) and (name[0] != "_" or is_users(method)):
                    self._read(cls, name, method)
        elif not _is_known(cls):
            self.is_understood = False

    def _read(self, owner: _Owner, variable: object, value: object) -> None:
        """Describe a variable. If it has changed, Numba may still hold code made from the old."""
        start = len(self.parts)
        if value is not _MISSING:
            self.parts.append(f"variable {variable} of {self.met[owner]}")
            self.describe(value)
        reading = self.parts[start + 1 :]
        if _first_readings.setdefault((owner, variable), reading) != reading:
            _first_readings[owner, variable], self.is_understood = None, False


def _exact_text(value: object) -> str:
    """Write a plain value so that no other has the same text, and no text looks like a module."""
    if isinstance(value, str | bytes):
        encoded = value if isinstance(value, bytes) else value.encode(errors="surrogatepass")
        return f"{type(value).__name__} {encoded.hex()}"
    return hex(value) if type(value) is int else repr(value)


def _is_known(thing: object) -> bool:
    module = "numpy" if isinstance(thing, np.ufunc) else getattr(thing, "__module__", None)
    return str(module).partition(".")[0] in _KNOWN_PACKAGES


def _attribute(module: ModuleType, name: str) -> object:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # NumPy warns of names that it once had
        try:
            return getattr(module, name)
        except Exception:  # a module's own `__getattr__` may raise anything
            return _MISSING
