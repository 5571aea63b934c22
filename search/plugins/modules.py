"""Run a plug-in's files as a package with a private name, which no import or cache can confuse."""

import ast
import builtins
import hashlib
import importlib.machinery
import importlib.util
import inspect
import itertools
import linecache
import os
import socket
import sys
from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType

from search.plugins.bundles import is_installed
from search.plugins.folders import Folder, innermost
from search.plugins.jit.ownership import MODULE_PREFIX

Edit = Callable[[str, ast.Module], None]  # it changes the tree of the file with this name
_Names = Mapping[str, object] | None

_ENDINGS = ("/__init__.py", ".py", *importlib.machinery.EXTENSION_SUFFIXES[:1])
_numbers = itertools.count(1)
#: By name, the package whose modules are now in `sys.modules`. Fresh ones of a file share a name.
_active: dict[str, "Package"] = {}


def package_prefix(source: bytes) -> str:
    """Return the start of the name of each module of the plug-in whose own file this is."""
    return MODULE_PREFIX + _short_hash(source)


def _short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def file_of(code: CodeType) -> str:
    """Return the name of a function's file, as seen from the plug-in's folder."""
    return code.co_filename.split("/", 2)[-1]


class Package:
    """One loading of a plug-in. No file of its own is imported under a `reserved` name.

    A fresh one is never compiled, and may have an `edit` to each file, and more built-in `names`.
    """

    def __init__(
        self,
        folder: Folder,
        reserved: Container[str],
        is_fresh: bool = False,
        edit: Edit | None = None,
        names: Mapping[str, object] | None = None,
    ) -> None:
        self.name = package_prefix(folder.source) + ("0f" if is_fresh else str(next(_numbers)))
        self.folder, self._reserved, self._edit = folder, reserved, edit
        self.sources: dict[str, bytes] = {}  # of the files run so far
        self._builtins = {**vars(builtins), "__import__": self._import, **(names or {})}
        is_packages_name = folder.path.with_suffix("").is_dir()
        self._entry_name = folder.path.stem.replace(".", "_") + "_" * is_packages_name
        self._added_folders: list[str] = []  # which it has put on `sys.path`
        self._is_its_module: dict[str, bool] = {}
        self._modules = {self.name: ModuleType(self.name)}
        self._modules[self.name].__path__ = []

    def run(self) -> ModuleType:
        """Run the plug-in's own file, and take back what it has added to Python's own lists."""
        known = set(sys.modules)
        if _FIRST not in sys.meta_path:
            sys.meta_path[:] = [_FIRST, *sys.meta_path, _LAST]
        try:
            return self.module(self._entry_name)
        finally:
            self._added_folders = self._folders_on_path()
            sys.path[:] = [entry for entry in sys.path if entry not in self._added_folders]
            for name in [name for name in sys.modules.keys() - known if self.name not in name]:
                file = inspect.getattr_static(sys.modules[name], "__file__", "")
                if self.folder.holds(str(file)):
                    del sys.modules[name]

    def module(self, name: str) -> ModuleType:
        self._activate()
        return importlib.import_module(f"{self.name}.{name}")

    def _activate(self) -> None:
        if (other := _active.get(self.name)) is not self:
            names = [name for name in sys.modules if name.partition(".")[0] == self.name]
            if other:
                other._modules = {name: sys.modules.pop(name) for name in names}
            sys.modules.update(self._modules)
            _active[self.name] = self

    def _folders_on_path(self) -> list[str]:
        return [entry for entry in sys.path if entry and self.folder.holds(os.path.abspath(entry))]  # noqa: PTH100

    def has(self, name: str) -> bool:
        """Say whether a top-level name is one of its files or packages."""
        if name in self._reserved or (name == self._entry_name and name in sys.stdlib_module_names):
            return False
        if name not in self._is_its_module:
            if not (spec := self.find(name, None)):
                return False  # for now, since it may yet add to `sys.path`
            is_bare_folder = spec.origin is None
            self._is_its_module[name] = not (is_bare_folder and _is_installed_module(name))
        return self._is_its_module[name]

    def find(self, name: str, within: Sequence[str] | None) -> ModuleSpec | None:
        private, last = f"{self.name}.{name}", name.rpartition(".")[2]
        if name == self._entry_name:
            return self._spec(private, str(self.folder.path))
        tops = [*self.folder.module_folders(), *self._added_folders, *self._folders_on_path()]
        stems = [os.path.abspath(f"{folder}/{last}") for folder in within or tops]  # noqa: PTH100
        stems = [stem for stem in stems if not is_installed(f"{stem}/")]
        for file in filter(os.path.isfile, (stem + end for stem in stems for end in _ENDINGS)):
            return self._spec(private, file)
        spec = ModuleSpec(private, None, is_package=True)
        spec.submodule_search_locations = list(filter(os.path.isdir, stems))
        return spec if spec.submodule_search_locations else None

    def _spec(self, private: str, file: str) -> ModuleSpec | None:
        loader = _FileLoader(private, file, self) if file.endswith(".py") else None
        is_package = file.endswith(_ENDINGS[0]) and Path(file) != self.folder.path
        folders = [str(Path(file).parent)] if is_package else None
        return importlib.util.spec_from_file_location(
            private, file, loader=loader, submodule_search_locations=folders
        )

    def execute(self, module: ModuleType) -> None:
        path, name = Path(str(module.__file__)), module.__name__.partition(".")[2]
        if path == self.folder.path:
            file, source = path.name, self.folder.source
        else:
            file = name.replace(".", "/") + ("/__init__.py" if path.stem == "__init__" else ".py")
            source = path.read_bytes()
        self.sources[file], vars(module)["__builtins__"] = source, self._builtins
        filename = f"plugins/{_short_hash(source)}/{file}"
        text = importlib.util.decode_source(source)
        linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
        exec(_code(filename, text, self._edit), vars(module))

    def _import(
        self,
        name: str,
        globals: _Names = None,
        locals: _Names = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        self._activate()
        # C code, such as pickle's, passes an empty list, and then looks for the plain name.
        if not level and fromlist != [] and self.has(top):
            module = builtins.__import__(f"{self.name}.{name}", fromlist=fromlist)
            return module if fromlist else self.module(top)
        try:
            module = builtins.__import__(name, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            if top in self.folder.libraries and not str(error.name).startswith(f"{top}."):
                host = socket.gethostname()
                self.folder.lack = f"the machine {host} lacks the library {error.name}; install it"
            raise
        if not level and fromlist != [] and top not in self._is_its_module:
            self._is_its_module[top] = False  # an import inside a function comes again in each call
        return module


def _is_installed_module(name: str) -> bool:
    spec = importlib.machinery.PathFinder.find_spec(name)
    return name in sys.stdlib_module_names or bool(spec and (spec.origin or name in sys.modules))


class _FileLoader(importlib.machinery.SourceFileLoader):
    """Its package runs the file. `pkgutil` and `importlib.resources` read data as usual."""

    def __init__(self, name: str, file: str, package: Package) -> None:
        super().__init__(name, file)
        self._package = package

    def exec_module(self, module: ModuleType) -> None:
        self._package.execute(module)


class _PlainNameLoader(_FileLoader):
    def exec_module(self, module: ModuleType) -> None:
        """Put the private module in its place."""
        sys.modules[self.name] = self._package.module(self.name)
        self._package.folder.plain_names.append(self.name)


class _Finder:
    """First on Python's list, it finds private modules. Last, it finds them by their plain names,
    for `import_module` and for pickles."""

    def __init__(self, is_last: bool) -> None:
        self._is_last = is_last

    def find_spec(
        self, name: str, within: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        top, _, inner = name.partition(".")
        if top in _active:
            return _active[top].find(inner, within)
        folder = innermost()
        if not (folder and (top in folder.plain_names or (self._is_last and not inner))):
            return None
        packages = (package for package in reversed(_active.values()) if package.folder == folder)
        if not ((package := next(packages, None)) and package.has(top)):
            return None
        return ModuleSpec(name, _PlainNameLoader(name, name, package))


_FIRST, _LAST = _Finder(is_last=False), _Finder(is_last=True)


@lru_cache(maxsize=256)
def _code(filename: str, text: str, edit: Edit | None) -> CodeType:
    tree = ast.parse(text, filename)
    for call in (part for part in ast.walk(tree) if isinstance(part, ast.Call)):
        # Numba's cache needs a real file, and plylab keeps its own.
        if ast.unparse(call.func).rpartition(".")[2] in ("njit", "jit"):
            call.keywords = [keyword for keyword in call.keywords if keyword.arg != "cache"]
    if edit:
        edit(filename.split("/", 2)[2], tree)
    return compile(tree, filename, "exec")
