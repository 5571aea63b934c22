"""In a run, a plug-in works in a scratch folder, and never in the user's.

While it is tried, the folder fetches each file that it asks for. Those make its bundle, and in the
trials the folder holds them alone.
"""

import atexit
import functools
import itertools
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from search.plugins import bundles
from search.plugins.bundles import Bundle, File, files_under, is_installed, is_intact
from search.plugins.folders import (
    Access,
    Folder,
    Unavailable,
    is_called_by_plugin,
    is_users_file,
    unobserved,
)

#: So many of the files within a plug-in's reach are known by name, to tell if it asks for one.
_MOST_LEFT_OUT = 2000
#: A file that was listed, but has not been asked for, is a stand-in that nobody may read.
_STAND_IN, _REAL = 0o000, 0o755

#: The plug-ins of the user's own that have written in a copy, each with the file's name.
written: set[tuple[str, str]] = set()


@functools.cache
def _process_scratch() -> str:
    """Make a folder that goes when this process does, even by SIGKILL, which closes the pipe."""
    folder, (reader, _) = os.path.realpath(tempfile.mkdtemp(prefix="plylab-files-")), os.pipe()
    subprocess.run(
        ["/bin/sh", "-c", 'exec 3<&0; (read -r _ <&3; rm -rf "$0") &', folder],
        stdin=reader,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
        check=True,
    )
    os.close(reader)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


class Scratch(Folder):
    """A temporary folder, which is the working folder while the plug-in runs."""

    def __init__(self, inner_path: PurePath, source: bytes, is_submission: bool) -> None:
        self.root = Path(tempfile.mkdtemp(dir=_process_scratch()))
        self.is_submission = is_submission
        super().__init__(self.root / inner_path, source)
        self.home.mkdir(parents=True)
        self._written: set[Path] = set()

    def __enter__(self) -> None:
        with unobserved():
            self._returns.append(os.getcwd())  # noqa: PTH109
            os.chdir(self.home)
        super().__enter__()

    def __exit__(self, *error: object) -> None:
        with unobserved():
            super().__exit__(*error)

    def holds(self, path: str) -> bool:
        return Path(path).is_relative_to(self.root)

    def before(self, access: Access, path: str) -> None:
        whole = Path(os.path.abspath(path))  # noqa: PTH100
        if whole in self._written:
            return
        if not self.holds(str(whole)):
            is_data = access is Access.READ and not self.is_submission and is_users_file(whole)
            if is_data and is_called_by_plugin():
                self._before_reading_outside(whole)
        elif access is Access.WRITE:
            self._before_writing(whole)
        elif access is Access.READ or not whole.exists():
            self._supply(whole)
        if access is Access.LIST and self.holds(str(whole)):
            for name, like in self._listing(whole):
                _stand_in(whole / name, name.endswith("/"), like)

    def _before_writing(self, path: Path) -> None:
        self._written.add(path)
        path.parent.mkdir(parents=True, exist_ok=True)  # the user may have had that folder
        if _is_stand_in(path):
            path.unlink()
        elif path.is_symlink() and not self.holds(str(origin := path.resolve())):
            path.unlink()
            shutil.copyfile(origin, path)

    def _supply(self, path: Path) -> None:
        raise NotImplementedError

    def _listing(self, folder: Path) -> Iterator[tuple[str, Path | None]]:
        """Yield the names that the user's folder had, and each one's file if that is at hand."""
        raise NotImplementedError

    def _before_reading_outside(self, path: Path) -> None:
        raise NotImplementedError

    def advice(self, error: BaseException) -> str:
        if self.is_submission or not isinstance(error, FileNotFoundError | ModuleNotFoundError):
            return ""
        return "; if the file is there, add it to the key `files`"

    def remove(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)


def _stand_in(path: Path, is_folder: bool, like: Path | None) -> None:
    if os.path.lexists(path):
        return
    (path if is_folder else path.parent).mkdir(parents=True, exist_ok=True)
    if not is_folder:
        path.touch()
        if like:  # for code that takes the newest, or the largest
            os.truncate(path, (facts := like.stat()).st_size)
            os.utime(path, (facts.st_atime, facts.st_mtime))
        path.chmod(_STAND_IN)


def _is_stand_in(path: Path) -> bool:
    return path.is_file() and path.stat().st_mode & 0o777 == _STAND_IN


class Gathering(Scratch):
    """It fetches each file from the first of the `origins` that has it, and notes that it did.

    The notes are on the disk, since the process that tries the plug-in may crash.
    """

    def __init__(
        self, path: Path, source: bytes, others: Sequence[Path], is_submission: bool = False
    ) -> None:
        # It has the whole of the file's path, so that `..` leads where it did.
        super().__init__(PurePath("tree", *path.parts[1:]), source, is_submission)
        self.origins = list(dict.fromkeys([path.parent, *others]))
        #: The agent and game with which it is being tried; None while it is only loaded.
        self.use: str | None = None
        self._notes, self._began = self.root / "notes", time.time()
        self._noted: set[tuple[str | None, Path, Path | None]] = set()
        self.path.write_bytes(source)
        self._notes.touch()

    def add(self, name: str) -> None:
        """Take a file that the plug-in was said to need, named as from its folder, if it exists."""
        if PurePath(name).is_absolute():
            if is_users_file(Path(name)) and not self.is_submission:
                self._before_reading_outside(Path(name))
            return
        path = Path(os.path.normpath(self.home / name))
        if any(map(os.path.isfile, self._origins_of(path))):
            self._supply(path)

    def take(self, path: Path, is_absolute: bool) -> bool:
        """Add a user's file under each name by which the plug-in could open it, if it may."""
        around = [folder for folder in self.origins if path.is_relative_to(folder)]
        if self.is_submission and not around:
            return False
        for folder in around or ([] if is_absolute else self.origins[-1:]):
            self.add(os.path.relpath(path, folder))
        if is_absolute:
            self.add(str(path))
        return True

    def _origins_of(self, path: Path) -> list[Path]:
        name = os.path.relpath(path, self.home)
        if not path.is_relative_to(self.root / "tree") or (self.is_submission and name[:2] == ".."):
            return []
        places = (Path(os.path.normpath(folder / name)) for folder in self.origins)
        return [place for place in places if not is_installed(f"{place}/")]

    def _supply(self, path: Path) -> None:
        origin = next(filter(os.path.exists, self._origins_of(path)), None)
        if not origin or self.path.is_relative_to(path):
            return
        (path if origin.is_dir() else path.parent).mkdir(parents=True, exist_ok=True)
        if origin.is_file() and (_is_stand_in(path) or not path.exists()):
            path.unlink(missing_ok=True)
            if origin.stat().st_size > bundles.MAX_DATA_BYTES:
                path.symlink_to(origin)
            else:
                shutil.copy2(origin, path)
                path.chmod(_REAL)
        if origin.is_dir() or origin.is_file():
            self._note(path, origin)

    def _listing(self, folder: Path) -> Iterator[tuple[str, Path | None]]:
        for origin in filter(os.path.isdir, self._origins_of(folder)):
            self._supply(folder)
            for path in filter(os.path.exists, origin.iterdir()):
                if path.is_file() and not path.name.startswith("."):
                    self._note(folder / path.name, None)
                yield path.name + "/" * path.is_dir(), path

    def _before_reading_outside(self, path: Path) -> None:
        self._note(path, path)

    def _note(self, path: Path, origin: Path | None) -> None:
        """With no `origin`, only its name was seen."""
        if (self.use, path, origin) not in self._noted:
            self._noted.add((self.use, path, origin))
            with self._notes.open("a") as notes:
                print(json.dumps([self.use, str(path), origin and str(origin)]), file=notes)

    def advice(self, error: BaseException) -> str:
        for name in _named_in(error, names_within(self.origins)):
            if not (self.home / name).is_file() or _is_stand_in(self.home / name):
                return f"; {_way_out(name)}"
        return super().advice(error) if isinstance(error, ModuleNotFoundError) else ""

    def bundle(self, within_reach: frozenset[str]) -> Bundle:
        """Return all that was fetched, which is then read afresh from where it lay."""
        origins: dict[Path, Path] = {}
        uses: dict[Path, set[str | None]] = {}
        notes = list(map(json.loads, self._notes.read_text().splitlines()))
        listed = {os.path.relpath(inner, self.home) for _, inner, origin in notes if not origin}
        for use, inner, origin in (note for note in notes if note[2]):
            is_output = inner == origin and not _is_older(Path(origin), self._began)
            if not is_output:
                origins[Path(inner)] = Path(origin)
                uses.setdefault(Path(inner), set()).add(use)
        inside = [path for path in (self.path, *origins) if self.holds(str(path))]
        top = Path(os.path.commonpath([path.parent for path in inside]))
        names = {
            path: (path.relative_to(top) if path in inside else path).as_posix()
            + "/" * origin.is_dir()
            for path, origin in origins.items()
            if not any(path in other.parents for other in inside)
        }
        entry = self.path.relative_to(top).as_posix()
        files = {entry: File.of(self.source)}
        files |= bundles.read_files(
            {names[path]: origins[path] for path in names}, bundles.MAX_DATA_BYTES
        )
        return Bundle(
            entry,
            files,
            self.is_submission,
            bundles.libraries_of(files),
            tuple(sorted(listed)),
            within_reach,
            self._began,
            {name: used for path, name in names.items() if (used := set(filter(None, uses[path])))},
        )


def _is_older(path: Path, moment: float) -> bool:
    return path.is_file() and path.stat().st_mtime < moment


def names_within(folders: Sequence[Path]) -> frozenset[str]:
    """Name the files in these folders, the shallowest first, up to a limit for each."""
    listings = (itertools.islice(files_under(folder), _MOST_LEFT_OUT) for folder in folders)
    return frozenset(name for listing in listings for name, _ in listing if name[-1] != "/")


def _named_in(error: BaseException, names: frozenset[str]) -> list[str]:
    """C code does not say what it opens, but its error does."""
    words = str(error).translate(dict.fromkeys(map(ord, "'\"`,:;=()[]"), " ")).split()
    tails = (
        "/".join(parts[start:])
        for word in words
        if (parts := word.rstrip(".").split("/"))
        for start in range(len(parts))
    )
    return [name for name in tails if name in names and "." in name]


def _way_out(name: str) -> str:
    return f"it was not seen to open {name} when it was tried, so add that to the key `files`"


class Copy(Scratch):
    """It holds a bundle's files, and no others."""

    def __init__(self, bundle: Bundle, shown: str) -> None:
        # It lies some levels down, so that even a path with `..` stays in the scratch folder.
        super().__init__(PurePath("_/_/_", bundle.entry), bundle.source, bundle.is_submission)
        self._shown, self._top, self.libraries = shown, self.root / "_/_/_", bundle.libraries
        self._left_out, self._tried_at = bundle.left_out.union(bundle.listed), bundle.tried_at
        self._paths = {self._top / name for name in bundle.files}
        self._made_at = int(time.time()) - 60  # a file of any other time has been written
        for name, file in bundle.files.items():
            self._put(name, file)
        # A submission may expect to be started from any of its folders above its own file's.
        for folder in self.home.parents if self.is_submission else ():
            for path in folder.iterdir() if folder.is_relative_to(self._top) else ():
                if not os.path.lexists(self.home / path.name):
                    (self.home / path.name).symlink_to(path)

    def _put(self, name: str, file: File) -> None:
        path = self._top / name
        if PurePath(name).is_absolute():
            if path.exists() and not is_intact(path, file.sha256):
                raise Unavailable(
                    f"{path} on {socket.gethostname()} is not the one that the run has"
                )
            return
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if file.content is None:
            if not (file.origin and is_intact(file.origin, file.sha256)):
                raise Unavailable(
                    f"{name} is too large to travel, so {socket.gethostname()} needs it at "
                    f"{file.origin}, unchanged"
                )
            path.symlink_to(file.origin)
        elif not name.endswith("/"):
            path.write_bytes(file.content)
            path.chmod(_REAL)
            os.utime(path, (self._made_at, self._made_at))

    def _supply(self, path: Path) -> None:
        name = os.path.relpath(path, self.home)
        if name in self._left_out and path not in self._paths:
            self.lack = f"{self._shown} lacks a file: {_way_out(name)}"

    def _listing(self, folder: Path) -> Iterator[tuple[str, Path | None]]:
        start = "" if folder == self.home else f"{os.path.relpath(folder, self.home)}/"
        inner = (name.removeprefix(start) for name in self._left_out if name.startswith(start))
        return (("".join(name.partition("/")[:2]), None) for name in inner)

    def _before_reading_outside(self, path: Path) -> None:
        if path not in self._paths and path.suffix != ".py" and _is_older(path, self._tried_at):
            self.lack = f"{self._shown} reads a file that the run lacks: {_way_out(str(path))}"

    def advice(self, error: BaseException) -> str:
        for name in _named_in(error, self._left_out):
            self._supply(self.home / name)
        self.check()
        return super().advice(error)

    def note_writes(self) -> None:
        for _, path in () if self.is_submission else files_under(self.root):
            is_ours = path.is_symlink() or path.is_dir() or _is_stand_in(path)
            if not is_ours and path.stat().st_mtime != self._made_at:
                written.add((self._shown, os.path.relpath(path, self.home)))
