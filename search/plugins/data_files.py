"""The files that a plug-in reads travel with it, to the workers and into the run's folder."""

import atexit
import dataclasses
import functools
import glob
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

from search.validation import InputError

#: Past so many bytes for one plug-in, the largest files are only known by their hashes.
MAX_DATA_BYTES = 16 * 2**20
#: In a run's folder, this lists a plug-in's data.
INDEX = "plylab-data.json"
_MOST_FILES, _LONGEST_NAME = 1000, 255


@dataclasses.dataclass(frozen=True)
class DataFile:
    name: str  # as seen from the plug-in's folder
    sha256: str
    origin: Path = dataclasses.field(compare=False)  # where it was read
    content: bytes | None = dataclasses.field(compare=False, repr=False)  # None if it is too large


Data = tuple[DataFile, ...]


def find_data(patterns: Sequence[str], folders: Sequence[Path]) -> Data:
    """Read the files that these fit, each from the first folder that has it."""
    found: dict[str, Path] = {}
    for folder in folders:
        for name in _fitting(patterns, folder):
            found.setdefault(name, folder / name)
    if len(found) > _MOST_FILES:  # a pattern that is not meant for its data
        return find_data([own for own in patterns if "*" not in own][:_MOST_FILES], folders)
    files, room = [], MAX_DATA_BYTES
    for name, path in sorted(found.items(), key=lambda item: (item[1].stat().st_size, item[0])):
        room -= path.stat().st_size
        files.append(DataFile(name, _hash(path), path, path.read_bytes() if room >= 0 else None))
    return tuple(sorted(files, key=lambda file: file.name))


def _fitting(patterns: Sequence[str], folder: Path) -> Iterator[str]:
    """A path may be joined from several texts, so each is tried in the folders that others name."""
    usable = [
        own.strip("/")
        for own in patterns
        if len(own) <= _LONGEST_NAME and own.strip("*./") and own.isprintable() and ".." not in own
        if "*" not in own or re.search(r"\.\w+$|^[^*]+/\*$", own)  # or it is more likely a message
    ]
    places = [""]
    for place in places:  # grows as it is read
        for pattern in usable:
            for name in glob.glob(os.path.join(glob.escape(place), pattern), root_dir=folder):  # noqa: PTH118, PTH207
                path, name = folder / name, PurePath(name).as_posix()
                if path.is_file() and path.suffix != ".py" and os.access(path, os.R_OK):
                    yield name
                elif path.is_dir() and "*" not in pattern and name not in places:
                    places += [] if path.is_symlink() and place else [name]


def saved_data(folder: Path) -> Data | None:
    """Read what a run has kept beside a plug-in. Any other folder gives None."""
    if not (index := folder / INDEX).is_file():
        return None
    try:
        return tuple(_saved_file(folder, **entry) for entry in json.loads(index.read_bytes()))
    except (TypeError, ValueError, OSError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{index} is damaged: {error}") from None


def _saved_file(folder: Path, name: str, sha256: str, origin: str | None = None) -> DataFile:
    if PurePath(name).is_absolute() or ".." in PurePath(name).parts:
        raise ValueError(f"{name} lies outside its folder")
    places = [folder / name, *([Path(origin), Path(name).absolute()] if origin else [])]
    if not (path := next((own for own in places if _is_intact(own, sha256)), None)):
        why = "was too large to save with the run" if origin else "is missing or has been changed"
        raise InputError(
            f"the data file {name} {why}; put the one whose SHA-256 is {sha256} at {places[0]}"
        )
    return DataFile(name, sha256, path, None if origin else path.read_bytes())


def files_to_save(data: Data) -> dict[str, bytes]:
    if not data:
        return {}
    entries = [
        {"name": file.name, "sha256": file.sha256}
        | ({"origin": str(file.origin)} if file.content is None else {})
        for file in data
    ]
    files = {file.name: file.content for file in data if file.content is not None}
    return files | {INDEX: json.dumps(entries, indent=1).encode()}


def home_of(data: Data, folder: Path) -> Path:
    """Return a folder that has this data: the plug-in's own, unless that has changed or gone."""
    if all(_is_intact(folder / file.name, file.sha256) for file in data):
        return folder
    return Path(_unpacked(data).name)


@functools.cache
def _unpacked(data: Data) -> tempfile.TemporaryDirectory[str]:
    """The folder lasts as long as this process does."""
    folder = tempfile.TemporaryDirectory(prefix="plylab-data-")
    atexit.register(folder.cleanup)
    for file in data:
        (path := Path(folder.name, file.name)).parent.mkdir(parents=True, exist_ok=True)
        if file.content is not None:
            path.write_bytes(file.content)
        elif _is_intact(file.origin, file.sha256):
            path.symlink_to(file.origin)
        else:
            raise InputError(
                f"the data file {file.name} is too large to travel, so each machine needs it "
                f"at {file.origin}, unchanged"
            )
    return folder


#: The files that plug-ins have read in this process, though they are not among their data.
unsaved_reads: set[Path] = set()


def located(path: Any, names: Iterable[str], home: Path) -> Any:
    """Return where to read a file, whatever the working folder is. Anything else is returned."""
    if not isinstance(path, str | PurePath) or len(str(path)) > 16 * _LONGEST_NAME:
        return path
    name = PurePath(path).as_posix()
    if any(own == name or own.startswith(f"{name}/") for own in names):  # a file, or its folder
        return type(path)(str(home / name))
    if not os.path.exists(path) and os.path.exists(beside := home / path):  # noqa: PTH110
        path = type(path)(str(beside))
    whole = Path(os.path.abspath(path))  # noqa: PTH100
    if os.path.isfile(whole) and whole not in [home / own for own in names]:  # noqa: PTH113
        unsaved_reads.add(whole)
    return path


def _is_intact(path: Path, sha256: str) -> bool:
    return path.is_file() and _hash(path) == sha256


def _hash(path: Path) -> str:
    """A small file is read again each time, since it can change twice in a tick of its clock."""
    facts = path.stat()
    hash_as_of = _hash_as_of if facts.st_size > 2**20 else _hash_as_of.__wrapped__
    return hash_as_of(path, facts.st_size, facts.st_ctime_ns)


@functools.lru_cache(maxsize=256)
def _hash_as_of(path: Path, *version: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
