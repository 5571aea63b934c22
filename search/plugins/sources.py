"""A plug-in is `FILE.py:name`, with its code: a folder to run in, or a bundle of its files."""

import ast
import contextlib
import os
import re
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path, PurePath
from types import ModuleType
from typing import Self

from search.plugins.bundles import OWN_PACKAGES, Bundle, imports_in
from search.plugins.errors import Label, raised_in
from search.plugins.folders import Folder, InPlace, Unavailable
from search.plugins.jit.ownership import UsersFunction, is_users, unmarked
from search.plugins.modules import Edit, Package
from search.plugins.scratch import Copy, written
from search.validation import InputError, Key, PluginError, nearest, user_path

_in_place: dict[tuple[Path, Path], InPlace] = {}
_copies: dict[str, Copy] = {}


class Plugin(str):
    """The text `FILE.py:name`, with its `code`. Two are equal only if their code is the same."""

    code: Folder | Bundle

    @classmethod
    def of(cls, spec: str, code: Folder | Bundle) -> Self:
        plugin = cls(spec)
        plugin.code = code
        return plugin

    def __eq__(self, other: object) -> bool:
        is_same_code = not isinstance(other, Plugin) or self.code.token == other.code.token
        return str.__eq__(self, other) is True and is_same_code

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    @property
    def file(self) -> str:
        return self.rpartition(":")[0]

    @property
    def name(self) -> str:
        return self.rpartition(":")[2]

    @property
    def bundle(self) -> Bundle:
        assert isinstance(self.code, Bundle), "only a run's plug-in has one"
        return self.code

    @property
    def folder(self) -> Folder:
        """Return where it runs in this process."""
        if isinstance(self.code, Folder):
            return self.code
        if self.code.token not in _copies:
            _copies[self.code.token] = Copy(self.code, self.file)
        return _copies[self.code.token]

    def label(self, words: str) -> Label:
        return Label.of(words, self.folder)

    def sources(self) -> dict[str, bytes]:
        """Return its own file, and those beside it that an import names, without running any."""
        entry = PurePath(self.code.entry if isinstance(self.code, Bundle) else self.code.path).name
        sources, names = {entry: self.code.source}, [entry]
        for name in names:  # grows as it is read
            for file in {f"{module}.py" for module in imports_in(sources[name])} - sources.keys():
                with contextlib.suppress(OSError, LookupError):
                    sources[file] = self._beside(file)
                    names.append(file)
        return sources

    def _beside(self, file: str) -> bytes:
        if isinstance(self.code, Bundle):
            return self.code.saved_files[PurePath(self.code.entry).with_name(file).as_posix()]
        return (self.code.origins[0] / file).read_bytes()

    def load(self) -> UsersFunction:
        """Return the function or class. Its files run once in a process."""
        return self._found_in(_loaded(self.folder)[1])

    def loaded_sources(self) -> dict[str, bytes]:
        return self.sources() | _loaded(self.folder)[0].sources

    def load_afresh(
        self,
        reserved: Container[str] = OWN_PACKAGES,
        edit: Edit | None = None,
        names: Mapping[str, object] | None = None,
    ) -> UsersFunction:
        """Run its files again. `Package` explains the arguments."""
        return self._found_in(_run(Package(self.folder, reserved, True, edit, names)))

    def _found_in(self, module: ModuleType) -> UsersFunction:
        found: object = getattr(module, self.name, None)
        if not callable(found):
            defined = [key for key, member in vars(module).items() if is_users(unmarked(member))]
            hint = (
                f"did you mean {nearest(self.name, defined)}?" if defined else "it defines nothing"
            )
            raise InputError(f"{self}: there is no function or class {self.name}; {hint}")
        return found


@lru_cache(maxsize=256)
def _loaded(folder: Folder) -> tuple[Package, ModuleType]:
    package = Package(folder, OWN_PACKAGES)
    return package, _run(package)


def _run(package: Package) -> ModuleType:
    folder = package.folder
    try:
        return folder.call(package.run)
    except (PluginError, Unavailable):
        raise
    except (Exception, SystemExit) as error:
        raise raised_in(Label.of(f"loading {folder.path.name}", folder), error) from error


def read_plugin(key: str, spec: str, *, is_player: bool = False) -> Plugin:
    """Read the plug-in that a config key names, to run it in place. Nothing runs yet."""
    path = user_path(file_in(key, spec))
    source = read_source(key, path, is_player)
    return Plugin.of(spec, in_place(Path(os.path.abspath(path)), source))  # noqa: PTH100


def in_place(path: Path, source: bytes) -> InPlace:
    """The same file gets a new folder, and so runs afresh, if any file that it used has changed."""
    known = _in_place.get(place := (path, Path.cwd()))
    if not known or known.source != source or known.is_stale():
        _in_place[place] = InPlace(path, source)
    return _in_place[place]


def file_in(key: str, spec: str) -> str:
    """Return the file of `FILE.py:name`, and refuse text of any other form."""
    file, colon, name = spec.rpartition(":")
    if not (colon and file.endswith(".py") and name.isidentifier()):
        raise InputError(Key(key), f"={spec} must name what to use, as in FILE.py:name")
    return file


def read_source(key: str, path: Path, is_player: bool) -> bytes:
    """A player keeps a syntax error until it is loaded, so that it stops nobody else."""
    try:
        source = path.read_bytes()
    except OSError as error:
        others = [file.name for file in path.parent.glob("*.py")]
        hint = f"; did you mean {path.with_name(nearest(path.name, others))}?" if others else ""
        raise InputError(Key(key), f": cannot read {path}: {error.strerror}{hint}") from None
    if not is_player:
        check_syntax(key, str(path), source)
    return source


def check_syntax(key: str, file: str, source: bytes) -> None:
    """Refuse a file that is not Python, and name the line."""
    try:
        text = decode_source(source)
    except (SyntaxError, UnicodeDecodeError):
        raise InputError(
            Key(key), f": {file} is not UTF-8, which Python needs; save it so"
        ) from None
    try:
        ast.parse(text)
    except (SyntaxError, ValueError) as error:
        origin = f"{file}:{getattr(error, 'lineno', None) or 1}: "
        raise InputError(f"{getattr(error, 'msg', error)}, in ", Key(key), origin=origin) from None


def files_written_by(plugins: Iterable[Plugin]) -> frozenset[tuple[str, str]]:
    """Name each file that one of these has written in a scratch folder, after the plug-in's own."""
    files = {plugin.file: plugin.code.token for plugin in plugins}
    for token in _copies.keys() & files.values():
        _copies[token].note_writes()
    found = frozenset(write for write in written if write[0] in files)
    written.difference_update(found)
    return found


def looks_like_plugin(name: object) -> bool:
    """Say whether a key's value names a Python file, and so nothing that is built in."""
    return isinstance(name, str) and bool(re.search(r"\.py(:|$)", name))


def as_plugin(key: str, name: str) -> Plugin:
    """Read the plug-in, unless the name has its code already."""
    return name if isinstance(name, Plugin) else read_plugin(key, name)
