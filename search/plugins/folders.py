"""A plug-in's code runs inside a folder, which is told of each path before the code uses it.

Python's audit events do the telling. They miss what C code opens.
"""

import contextlib
import enum
import functools
import importlib.util
import os
import secrets
import shlex
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from search.plugins.bundles import hash_of, is_installed
from search.plugins.jit.ownership import runs_users_code
from search.validation import InputError

Result = TypeVar("Result")
#: Python gives each audit event its own kinds of argument.
_AuditArguments: TypeAlias = tuple[Any, ...]

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/", "/lib/", "/System/", "/Library/")
#: These raise no audit event, so they are wrapped while a plug-in runs.
_UNAUDITED = {name: getattr(os, name) for name in ("stat", "lstat", "access")}


class Access(enum.Enum):
    LOOK = enum.auto()  # to see whether it is there
    LIST = enum.auto()
    READ = enum.auto()
    WRITE = enum.auto()  # without reading what it held


class Unavailable(InputError):
    """A plug-in needs a file or a library that its run lacks here. That is no fault of its own."""


class Folder:
    """`path` is the plug-in's own file, whose text is `source`. Copies of a folder are equal."""

    libraries: tuple[str, ...] = ()
    is_submission = False

    def __init__(self, path: Path, source: bytes) -> None:
        self.path, self.home, self.source = path, path.parent, source
        self.origins = [path.parent]  # the user's folders that it stands for
        self.token = secrets.token_hex()
        #: What the plug-in was found to lack. It may have caught the error, so this outlives that.
        self.lack: str | None = None
        #: Its modules that are in `sys.modules` under their plain names, until it is left.
        self.plain_names: list[str] = []
        self._returns: list[str] = []  # the working folders to go back to

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Folder) and self.token == other.token

    def __hash__(self) -> int:
        return hash(self.token)

    def __enter__(self) -> None:
        if not _entered:
            _start_listening()
            vars(os).update(_WRAPPED)
        _entered.append(self)

    def __exit__(self, kind: object = None, *_: object) -> None:
        del _entered[len(_entered) - 1 - _entered[::-1].index(self)]
        if not _entered:
            vars(os).update(_UNAUDITED)
        while self.plain_names:
            sys.modules.pop(self.plain_names.pop(), None)
        if self._returns:
            os.chdir(self._returns.pop())
        if kind is not KeyboardInterrupt:
            self.check()

    def call(
        self, function: Callable[..., Result], /, *arguments: object, **named: object
    ) -> Result:
        if _entered and _entered[-1] is self:
            return function(*arguments, **named)
        with self:
            return function(*arguments, **named)

    def check(self) -> None:
        lack, self.lack = self.lack, None
        if lack:
            raise Unavailable(lack)

    def before(self, access: Access, path: str) -> None:
        raise NotImplementedError

    def module_folders(self) -> list[Path]:
        return [self.home]

    def holds(self, path: str) -> bool:
        """Say whether an absolute path is this plug-in's alone."""
        return False

    def advice(self, error: BaseException) -> str:
        """Return what to add to the message of an error that the plug-in raised."""
        return ""


class InPlace(Folder):
    """Outside a run, a plug-in uses the user's own files: those beside it first."""

    def __init__(self, path: Path, source: bytes) -> None:
        super().__init__(path, source)
        self._working = Path.cwd()
        self._seen: dict[Path, str | bool] = {}

    def before(self, access: Access, path: str) -> None:
        if is_installed(path) or not is_called_by_plugin():
            return
        if access in (Access.LOOK, Access.READ):
            for place in {self.home / path, self._working / path} - self._seen.keys():
                self._seen[place] = _version(place)
        if self.home == self._working or os.path.isabs(path):  # noqa: PTH117
            return
        # An event cannot change the path, but it can change where the path starts.
        is_beside = os.path.normpath(path) != os.curdir and (self.home / path).exists()
        if is_beside or self._returns:
            self._returns = self._returns or [str(Path.cwd())]
            os.chdir(self.home if is_beside else self._returns[0])

    def module_folders(self) -> list[Path]:
        return list(dict.fromkeys([self.home, self._working]))

    def is_stale(self) -> bool:
        return any(_version(path) != version for path, version in list(self._seen.items()))


def _version(path: Path) -> str | bool:
    return is_users_file(path) and hash_of(path)


def is_users_file(path: Path) -> bool:
    """Say whether it is a file, and not one of the system, of a library or of a tool's cache."""
    is_foreign = is_installed(path) or str(path).startswith(_SYSTEM) or "/.cache/" in str(path)
    return not is_foreign and os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113


def is_called_by_plugin() -> bool:
    return any(runs_users_code(frame) for frame, _ in traceback.walk_stack(sys._getframe()))


_entered: list[Folder] = []
_thread = threading.local()


def innermost() -> Folder | None:
    return _entered[-1] if _entered else None


@contextlib.contextmanager
def unobserved() -> Iterator[None]:
    """The paths that this thread uses meanwhile are plylab's own."""
    was_busy, _thread.is_busy = getattr(_thread, "is_busy", False), True
    try:
        yield
    finally:
        _thread.is_busy = was_busy


def _tell(access: Access, path: object) -> None:
    if not isinstance(path, str | bytes | os.PathLike):
        return
    if (folder := innermost()) and not getattr(_thread, "is_busy", False):
        with unobserved(), contextlib.suppress(OSError, ValueError):  # the use itself will say so
            name = os.fsdecode(path)
            is_bytecode = name.endswith(".pyc") and access is Access.READ
            folder.before(access, importlib.util.source_from_cache(name) if is_bytecode else name)


def _on_event(event: str, arguments: _AuditArguments) -> None:
    if not _entered:
        return
    match event:
        case "open":
            path, _, flags = arguments
            if flags & os.O_ACCMODE != os.O_WRONLY and not flags & os.O_TRUNC:
                _tell(Access.READ, path)
            if flags & os.O_ACCMODE != os.O_RDONLY:
                _tell(Access.WRITE, path)
        case "os.listdir" | "os.scandir" if "importlib" not in sys._getframe(1).f_code.co_filename:
            _tell(Access.LIST, arguments[0] or os.curdir)
        case "os.chdir" | "os.remove" | "os.rename" | "sqlite3.connect" | "ctypes.dlopen":
            _tell(Access.LOOK, arguments[0])
        case "subprocess.Popen" | "os.system":
            for words in arguments[1] if event == "subprocess.Popen" else arguments:
                with contextlib.suppress(ValueError):
                    for word in [words, *shlex.split(os.fsdecode(words))]:
                        _tell(Access.LOOK, word)


@functools.cache  # a hook cannot be taken off again
def _start_listening() -> None:
    sys.addaudithook(_on_event)


def _telling(function: Callable[..., Result]) -> Callable[..., Result]:
    @functools.wraps(function)
    def wrapper(path: object, *arguments: object, **named: object) -> Result:
        if named.get("dir_fd") is None:
            _tell(Access.LOOK, path)
        return function(path, *arguments, **named)

    for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        supported.update([wrapper] if function in supported else [])  # shutil asks
    return wrapper


_WRAPPED = {name: _telling(function) for name, function in _UNAUDITED.items()}
