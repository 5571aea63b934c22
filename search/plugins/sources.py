"""A plug-in is its source text, so that it can travel to workers and be saved with a run."""

import ast
import builtins
import hashlib
import linecache
import re
import sys
import tokenize
import traceback
from collections.abc import Callable, Container, Iterable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType, MappingProxyType, ModuleType
from typing import Any

from search.plugins.data_files import Data, find_data, home_of, located, saved_data, unsaved_reads
from search.plugins.file_names import LOCATE, names_read, with_reads_located
from search.plugins.jit.ownership import MODULE_PREFIX, is_users, unmarked
from search.validation import InputError, Key, PluginError, nearest

_IMPORT_OF_ERROR = "from search.validation import PluginError"
_MOST_FRAMES = 30
_OWN_PACKAGES = ("search", "analysis", "experiments")
_READ_NOTHING = ("search", "math", "typing", "collections", "dataclasses", "itertools", "enum")

Sources = tuple[tuple[str, str], ...]  # file names and texts, the plug-in's own file first
Edit = Callable[[str, ast.Module], None]  # it changes the tree of the file with this name


class Plugin(str):
    """This is `FILE.py:name`, with the text of that file and of those beside it that it imports."""

    sources: Sources
    reads_data = False  # False if it surely reads none
    generation = 0  # the same text is run again in each, since the data that it reads may differ
    folder: Path | None = None  # in which its own file lies
    data: Data = ()
    is_saved = False  # in a run's folder, where it has all the data that it will ever have

    @classmethod
    def read(
        cls, key: str, spec: str, path: Path | None = None, *, is_player: bool = False
    ) -> "Plugin":
        """Read a plug-in's files and data. `path` says where its own is, if not where `spec` says.

        A player keeps a syntax error until it is loaded. The files beside it may be its rivals', so
        none stands in for a standard module.
        """
        file, colon, name = spec.rpartition(":")
        if not (colon and file.endswith(".py") and name.isidentifier()):
            raise InputError(Key(key), f"={spec} must name what to use, as in FILE.py:name")
        path = (path or Path(file)).expanduser()
        if not (is_player and path.is_file()):
            plugin = cls.of_text(key, spec, path, _read(key, path))
        else:
            try:
                text = _read("the player", path)
                plugin = cls.of_text("the player", spec, path, text, sys.stdlib_module_names)
            except InputError as error:
                why = str(error)
                if ".zip/" in file.lower():  # it is unpacked into another folder each time
                    why = why.replace(str(path.parent), str(Path(file).parent))
                text = f"{_IMPORT_OF_ERROR}\nraise PluginError({why!r})\n"
                plugin = cls.of_text(key, spec, path, text)
        return plugin

    @classmethod
    def of_text(
        cls, key: str, spec: str, path: Path, text: str, reserved: Container[str] = _OWN_PACKAGES
    ) -> "Plugin":
        """Make the plug-in that a file at `path` would be, if it held this text.

        It imports no file beside it under a `reserved` name.
        """
        plugin, sources = cls(spec), {}
        pending = [path]
        for source_file in pending:  # grows as it is read
            sources[source_file.name] = text if source_file is path else _read(key, source_file)
            plugin.reads_data |= bool(re.search(r"open\(|__file__", sources[source_file.name]))
            for module in _imports(key, source_file, sources[source_file.name]):
                sibling = source_file.with_name(f"{module}.py")
                if sibling.is_file() and sibling not in pending and module not in reserved:
                    pending.append(sibling)
                plugin.reads_data |= not sibling.is_file() and module not in _READ_NOTHING
        plugin.sources = tuple(sources.items())
        if plugin.reads_data:
            plugin.generation = _generation
        plugin.folder = path.parent.absolute()
        if (saved := saved_data(plugin.folder)) is not None:
            plugin.data, plugin.is_saved = saved, True
        plugin.data = plugin.find_data()
        return plugin

    def find_data(self, settings: Iterable[tuple[str, str]] = ()) -> Data:
        """Read the files that its source names, or that these settings of its do."""
        if self.is_saved or not (self.folder and self.reads_data):
            return self.data
        texts = [text for _, text in self.sources]
        # `open("name")` looks in the working folder first, and a path from `__file__` never.
        folders = [Path.cwd(), self.folder][:: -1 if "__file__" in "".join(texts) else 1]
        names = names_read(map(ast.parse, texts), settings)
        # The class of Udacity's course reads this file, and is ours unless the plug-in brings it.
        return find_data(names + ["data.pickle"] * ("DataPlayer" in "".join(texts)), folders)

    def with_data(self, data: Data) -> "Plugin":
        plugin = Plugin(self)
        vars(plugin).update(vars(self), data=data)
        return plugin

    def in_file(self, file: str) -> "Plugin":
        """Return the same plug-in under another file's name."""
        plugin = Plugin(f"{file}:{self.rpartition(':')[2]}")
        vars(plugin).update(vars(self), sources=((file, self.sources[0][1]), *self.sources[1:]))
        return plugin

    def __eq__(self, other: object) -> bool:
        same_text = not isinstance(other, Plugin) or (
            (self.sources, self.data, self.generation)
            == (other.sources, other.data, other.generation)
        )
        return str.__eq__(self, other) is True and same_text

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    @property
    def file(self) -> str:
        return self.rpartition(":")[0]

    @property
    def digest(self) -> str:
        return _digest(self.sources, self.data)

    def load(self, *, afresh: bool = False) -> Any:
        """Return the function or class. Its files run once in a process, unless `afresh`."""
        if afresh:
            return self.load_edited(None, {})
        folder = self.folder if self.reads_data else None  # so that equal files share their kernels
        return self._found_in(_execute_once(self.sources, self.data, str(self.generation), folder))

    def load_edited(self, edit: Edit | None, names: Mapping[str, Any]) -> Any:
        """Load it afresh, with an edit to each of its files, and more built-in names."""
        generation = f"{self.generation}f"
        return self._found_in(
            _execute(self.sources, self.data, generation, self.folder, edit, names)
        )

    def _found_in(self, module: ModuleType) -> Any:
        name = self.rpartition(":")[2]
        if not callable(found := getattr(module, name, None)):
            own = [key for key, member in vars(module).items() if is_users(unmarked(member))]
            hint = f"did you mean {nearest(name, own)}?" if own else "it defines nothing"
            raise InputError(f"{self}: there is no function or class {name}; {hint}")
        return found


_generation = 0


def reload_data() -> None:
    """Have each plug-in that may read data files run afresh, when it is next read."""
    global _generation
    _generation += 1
    unsaved_reads.clear()


def looks_like_plugin(name: object) -> bool:
    return isinstance(name, str) and bool(re.search(r"\.py(:|$)", name))


def as_plugin(key: str, name: str) -> Plugin:
    return name if isinstance(name, Plugin) else Plugin.read(key, name)


def users_line(error: BaseException) -> str:
    """Quote the last line of the user's own that the error passed through, if there is one."""
    frames = _users_frames(error)
    return f" in {_quoted(frames[-1][0].co_filename, frames[-1][1])}" if frames else ""


def users_traceback(error: BaseException) -> str | None:
    """Write an error's traceback through the user's own files, with no folder in their names."""
    while not (frames := _users_frames(error)):
        if error.__cause__ is None:
            return None
        error = error.__cause__
    if isinstance(error, PluginError) and len(frames) == 1:  # which stands for a syntax error
        return None
    summaries = [
        (Path(code.co_filename).name, line, code.co_name, linecache.getline(code.co_filename, line))
        for code, line in frames[-_MOST_FRAMES:]
    ]
    lines = [*traceback.format_list(summaries), *traceback.format_exception_only(error)]
    return "Traceback (most recent call last):\n" + "".join(line[:500] for line in lines).rstrip()


def _users_frames(error: BaseException) -> list[tuple[CodeType, int]]:
    return [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(MODULE_PREFIX)
    ]


def raised_in(label: str, error: BaseException) -> PluginError:
    what = " ".join("".join(traceback.format_exception_only(error)).split())
    return PluginError(label, f" raised {what}{users_line(error)}")


def returned_by(label: str, function: Any, arguments: Any, fault: str) -> PluginError:
    """Return the error for a bad result. The call is made again, traced, to find the `return`."""
    code = getattr(getattr(function, "func", function), "__code__", None)
    if code is None:
        return PluginError(label, f" {fault}")
    lines = [code.co_firstlineno]

    def trace(frame: Any, event: str, _: Any) -> Callable[..., Any] | None:
        if event == "return":
            lines.append(frame.f_lineno)
        return trace if frame.f_code is code else None

    usual_trace = sys.gettrace()
    sys.settrace(trace)
    try:
        function(*arguments)
    except Exception:  # a plug-in with a memory may act otherwise now; the fault stands
        pass
    finally:
        sys.settrace(usual_trace)
    return PluginError(label, f" {fault} in {_quoted(code.co_filename, lines[-1])}")


def _quoted(filename: str, line: int) -> str:
    return f"{Path(filename).name}:{line} `{linecache.getline(filename, line).strip()}`"


def _digest(sources: Sources, data: Data) -> str:
    parts = (*sources, *((file.name, file.sha256) for file in data))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _read(key: str, path: Path) -> str:
    try:
        with tokenize.open(path) as file:
            return file.read()
    except OSError as error:
        others = [file.name for file in path.parent.glob("*.py")]
        hint = f"; did you mean {path.with_name(nearest(path.name, others))}?" if others else ""
        raise InputError(Key(key), f": cannot read {path}: {error.strerror}{hint}") from None
    except (SyntaxError, UnicodeDecodeError):
        raise InputError(
            Key(key), f": {path} is not UTF-8, which Python needs; save it so"
        ) from None


def _imports(key: str, path: Path, source: str) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError) as error:
        origin = f"{path}:{getattr(error, 'lineno', None) or 1}: "
        raise InputError(f"{getattr(error, 'msg', error)}, in ", Key(key), origin=origin) from None
    plain = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return plain + [
        node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module
    ]


@lru_cache(maxsize=256)
def _code(filename: str, text: str, edit: Edit | None) -> CodeType:
    tree = with_reads_located(ast.parse(text))
    if edit:
        edit(Path(filename).name, tree)
    return compile(tree, filename, "exec")


def _execute(
    sources: Sources,
    data: Data,
    generation: str,
    folder: Path | None,
    edit: Edit | None = None,
    names: Mapping[str, Any] = MappingProxyType({}),
) -> ModuleType:
    """Run the files as modules with private names, which no import or cache can confuse."""
    texts, digest = dict(sources), _digest(sources, data)
    home = home_of(data, folder or Path())
    names = {**names, LOCATE: partial(located, names={file.name for file in data}, home=home)}
    modules: dict[str, ModuleType] = {}

    def load(file: str) -> ModuleType:
        if file not in modules:
            module = modules[file] = ModuleType(
                f"{MODULE_PREFIX}{digest}{generation}_{len(modules)}"
            )
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_sibling, **names}
            module.__file__ = str(home / file)
            sys.modules[module.__name__] = module  # dataclasses look for it there
            filename, lines = f"plugins/{digest}/{file}", texts[file].splitlines(keepends=True)
            linecache.cache[filename] = (len(texts[file]), None, lines, filename)
            exec(_code(filename, texts[file], edit), vars(module))
        return modules[file]

    def import_sibling(name: str, *rest: Any, **keywords: Any) -> ModuleType:
        is_shadowing = f"{name}.py" == sources[0][0] and name in (
            *_OWN_PACKAGES,
            *sys.stdlib_module_names,
        )
        if f"{name}.py" in texts and not is_shadowing:
            return load(f"{name}.py")
        return builtins.__import__(name, *rest, **keywords)

    try:
        return load(sources[0][0])
    except PluginError:
        raise
    except (Exception, SystemExit) as error:
        raise raised_in(f"loading {sources[0][0]}", error) from error


_execute_once = lru_cache(maxsize=256)(_execute)
