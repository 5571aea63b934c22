"""A bundle is all of a plug-in's files. It travels to the workers, and is saved with the run."""

import ast
import contextlib
import dataclasses
import functools
import hashlib
import importlib.util
import os
import secrets
import site
import sys
import sysconfig
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple, TypedDict, cast

from search.validation import InputError

#: Past so many bytes for one plug-in, its largest files are only known by their hashes.
MAX_DATA_BYTES = 16 * 2**20
MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES = 64 * 2**20, 2000
OWN_PACKAGES = ("search", "analysis", "experiments")

_INSTALLED = tuple(
    f"{folder}/"
    for folder in (
        *map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib", "scripts")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        *(Path(__file__).parents[2] / name for name in OWN_PACKAGES),
    )
)
_CLUTTER = ("__pycache__", "__MACOSX", "venv", "site-packages", "node_modules", ".DS_Store")


class File(NamedTuple):
    """One file of a bundle."""

    sha256: str
    content: bytes | None  # None if it stays where it is
    origin: Path | None = None

    @classmethod
    def of(cls, content: bytes) -> "File":
        return cls(hashlib.sha256(content).hexdigest(), content)


class BundleRecord(TypedDict):
    """What a run's manifest says of a bundle, by which `read_saved` checks the copy."""

    entry: str
    sha256: dict[str, str]
    not_saved: dict[str, str]  # where each of those files lay
    is_submission: bool
    libraries: list[str]
    listed: list[str]


@dataclasses.dataclass(frozen=True, eq=False)
class Bundle:
    """The files of one plug-in, as they were when it was tried."""

    entry: str  # the name of the plug-in's own file
    #: A name is a path inside the bundle, or the absolute path by which the plug-in opens a file.
    #: That of a folder ends in a slash.
    files: Mapping[str, File]
    is_submission: bool = False
    #: The installed libraries that it imports, which every machine must therefore have.
    libraries: tuple[str, ...] = ()
    #: The names that it saw in the folders that it listed, which may decide what it does.
    listed: tuple[str, ...] = ()
    #: The files that lay within its reach and are not here, as seen from its own folder.
    left_out: frozenset[str] = frozenset()
    #: When it was tried. A file that is newer may be its own output.
    tried_at: float = 0.0
    #: The files that it needs only for some agents and games, with the names of those uses.
    needed_by: Mapping[str, Collection[str]] = dataclasses.field(default_factory=dict)
    token: str = dataclasses.field(default_factory=secrets.token_hex)

    @property
    def source(self) -> bytes:
        return self.files[self.entry].content or b""

    @functools.cached_property
    def digest(self) -> str:
        names = sorted(self.files, key=lambda name: (name != self.entry, name[-3:] != ".py", name))
        parts = tuple((name, _text_or_hash(name, self.files[name])) for name in names)
        parts += tuple((name, "") for name in self.listed)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]

    @property
    def saved_files(self) -> dict[str, bytes]:
        files = self.files.items()
        return {
            name: file.content
            for name, file in files
            if file.content is not None and not name.endswith("/")
        }

    @property
    def record(self) -> BundleRecord:
        files = self.files.items()
        return {
            "entry": self.entry,
            "sha256": {name: file.sha256 for name, file in files},
            "not_saved": {name: str(file.origin) for name, file in files if file.content is None},
            "is_submission": self.is_submission,
            "libraries": list(self.libraries),
            "listed": list(self.listed),
        }


def _text_or_hash(name: str, file: File) -> str:
    is_source = name.endswith(".py") and file.content is not None
    return (file.content or b"").decode(errors="surrogateescape") if is_source else file.sha256


def read_files(origins: Mapping[str, Path], room: int) -> dict[str, File]:
    """Read files by name, source first and then the smallest, while there are bytes of `room`."""
    files = {name: File.of(b"") for name in origins if name.endswith("/")}
    sizes = {name: path.stat().st_size for name, path in origins.items() if name not in files}
    for name in sorted(sizes, key=lambda name: (name[-3:] != ".py", sizes[name], name)):
        if PurePath(name).is_absolute() or (room := room - sizes[name]) < 0:
            files[name] = File(hash_of(origins[name]), None, origins[name])
        else:
            files[name] = File.of(origins[name].read_bytes())
    return files


def read_submission(folder: Path, entry: Path) -> Bundle:
    """Read a whole folder. Raise InputError if it is too large."""
    origins, size, root = {}, 0, folder.resolve()
    for name, path in files_under(folder):
        if path.resolve().is_relative_to(root) and not name.endswith(".pyc"):
            origins[name], size = path, size + path.stat().st_size
        if size > MAX_SUBMISSION_BYTES or len(origins) > MAX_SUBMISSION_FILES:
            limit = f"{MAX_SUBMISSION_BYTES >> 20} MB or {MAX_SUBMISSION_FILES:,} files"
            raise InputError(f"its folder holds over {limit}, which is the limit for a submission")
    name = entry.relative_to(folder).as_posix()
    files = read_files(origins | {name: entry}, sys.maxsize)
    return Bundle(name, files, is_submission=True, libraries=libraries_of(files))


def read_saved(folder: Path, saved: Mapping[str, object]) -> Bundle:
    """Read a run's copy of a plug-in, and refuse one that is not what made the run."""
    files, record = {}, cast(BundleRecord, saved)
    for name, sha256 in record["sha256"].items():
        origin = record["not_saved"].get(name)
        places = [folder / name, *([Path(origin), Path(name).absolute()] if origin else [])]
        if ".." in PurePath(name).parts or (PurePath(name).is_absolute() and not origin):
            raise InputError(f"{name} lies outside {folder}")
        if name.endswith("/"):
            files[name] = File.of(b"")
        elif path := next((place for place in places if is_intact(place, sha256)), None):
            files[name] = File(sha256, None if origin else path.read_bytes(), path.absolute())
        else:
            why = "was not saved with the run" if origin else "is missing or has been changed"
            raise InputError(f"{name} {why}; put the one whose SHA-256 is {sha256} at {places[0]}")
    libraries, listed = tuple(record["libraries"]), tuple(record["listed"])
    return Bundle(record["entry"], files, record["is_submission"], libraries, listed)


def files_under(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield each file and empty folder by name, the shallowest first, and none that is clutter."""
    folders = [folder]
    for parent in folders:  # grows as it is read
        with contextlib.suppress(OSError):
            if not (paths := sorted(parent.iterdir())) and parent != folder:
                yield f"{parent.relative_to(folder).as_posix()}/", parent
            for path in (path for path in paths if not is_clutter(path)):
                if path.is_file():
                    yield path.relative_to(folder).as_posix(), path
                elif path.is_dir() and not path.is_symlink():
                    folders.append(path)


def is_clutter(path: Path) -> bool:
    """Say whether it is a cache, a tool's own folder, a virtual environment or a run."""
    if path.name in _CLUTTER or is_installed(f"{path}/"):
        return True
    marks = (["pyvenv.cfg"], ["conda-meta"], ["manifest.json", "config.yaml"])
    is_marked = (all(os.path.exists(path / name) for name in names) for names in marks)  # noqa: PTH110
    return path.is_dir() and (path.name.startswith(".") or any(is_marked))


def is_installed(path: object) -> bool:
    """Say whether an absolute path lies in Python, in a library or in plylab."""
    return str(path).startswith(_INSTALLED)


def parts_of(source: bytes) -> list[ast.AST]:
    """List the nodes of a file's syntax tree. One that is not Python has none."""
    try:
        with warnings.catch_warnings(action="ignore"):  # running it will warn again
            return list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return []


def imports_in(source: bytes) -> list[str]:
    """List the modules that a file's statements name, without running it."""
    nodes = parts_of(source)
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return names + [
        node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module
    ]


def libraries_of(files: Mapping[str, File]) -> tuple[str, ...]:
    sources = (file.content or b"" for name, file in files.items() if name.endswith(".py"))
    names = {name.partition(".")[0] for source in sources for name in imports_in(source)}
    names -= {PurePath(part).stem for name in files for part in PurePath(name).parts}
    return tuple(sorted(filter(_is_library, names - {*sys.stdlib_module_names, *OWN_PACKAGES})))


def _is_library(name: str) -> bool:
    with contextlib.suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(name):
            places: Iterable[str] = spec.submodule_search_locations or [spec.origin or ""]
            return all(Path(place).parent != Path.cwd() for place in places)
    return False


def is_intact(path: Path, sha256: str) -> bool:
    """Say whether the file is there, and has this hash."""
    return path.is_file() and hash_of(path) == sha256


def hash_of(path: Path) -> str:
    """A small file is read again each time, since it can change twice in a tick of its clock."""
    facts = path.stat()
    hash_as_of = _hash_as_of if facts.st_size > 2**20 else _hash_as_of.__wrapped__
    return hash_as_of(path, facts.st_size, facts.st_ctime_ns)


@functools.lru_cache(maxsize=256)
def _hash_as_of(path: Path, *version: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
