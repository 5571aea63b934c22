"""A path may lead into a zip file, which is then unpacked for as long as this process lasts."""

import atexit
import functools
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from search import InputError

MAX_UNPACKED_BYTES, MAX_FILES = 512 * 2**20, 100_000
_HAS_UTF8_NAME = 0x800
_ENVIRONMENTS = {"venv", ".venv", "site-packages"}
_IN_AN_ENVIRONMENT = ("bin", "Scripts", "lib", "Lib", "lib64", "include", "Include", "share")
_FAULTS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


def through_zips(path: Path, is_folder: bool = False) -> Path:
    """Return where a path leads: `class.zip/ana/agent.py` is in a folder of unpacked files."""
    for archive in reversed([path, *path.parents] if is_folder else path.parents):
        if archive.suffix.lower() == ".zip" and archive.is_file():
            facts = archive.stat()
            folder = _unpacked(archive.resolve(), facts.st_size, facts.st_mtime_ns)
            return Path(folder.name) / path.relative_to(archive)
    return path


@functools.cache
def _unpacked(archive: Path, *version: int) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="plylab-zip-")
    atexit.register(folder.cleanup)
    try:
        room = _unpack(archive, Path(folder.name), (MAX_UNPACKED_BYTES, MAX_FILES))
        # A course's website packs the students' own zip files. Each becomes a folder of its name.
        for inner in sorted(Path(folder.name).rglob("*.[zZ][iI][pP]")):
            if inner.is_file() and zipfile.is_zipfile(inner):
                packed = inner.rename(Path(folder.name, ".packed"))
                room = _unpack_if_sound(packed, inner, room)
    except _FAULTS as error:
        folder.cleanup()
        raise InputError(f"cannot unpack {archive.name}: {error}") from None
    return folder


def _unpack_if_sound(archive: Path, folder: Path, room: tuple[int, int]) -> tuple[int, int]:
    """One student's bad file must not stop a class. It stays packed, and so matches nothing."""
    try:
        return _unpack(archive, folder, room)
    except _FAULTS:
        shutil.rmtree(folder, ignore_errors=True)
        archive.rename(folder)
        return room


def _unpack(archive: Path, folder: Path, room: tuple[int, int]) -> tuple[int, int]:
    """Write only plain files, inside the folder. Return the bytes and files that are left."""
    with zipfile.ZipFile(archive) as packed:
        members = _without_environments(packed.infolist())
        # zipfile reads no more of a member than the size that it declares.
        room = room[0] - sum(member.file_size for member in members), room[1] - len(members)
        if min(room) < 0:
            limit = f"{MAX_UNPACKED_BYTES >> 20} MB or {MAX_FILES:,} files"
            raise ValueError(f"it holds over {limit}, which is the limit; unpack it yourself")
        for member in members:
            name = _name_of(member)
            parts = PurePosixPath(name.lstrip("/")).parts
            if ".." in parts:
                raise ValueError(f"{name} lies outside it")
            if not parts or "__MACOSX" in parts:
                continue
            target = folder.joinpath(*parts)
            (target if name.endswith("/") else target.parent).mkdir(parents=True, exist_ok=True)
            if not name.endswith("/"):
                with packed.open(member) as source, target.open("xb") as copy:
                    shutil.copyfileobj(source, copy)
    return room


def _without_environments(members: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    """Leave out each virtual environment, which may be larger than all the rest of a class."""
    paths = [PurePosixPath(_name_of(member)) for member in members]
    marked = {path.parent for path in paths if path.name == "pyvenv.cfg"}
    # An environment may have been made in the very folder that has the student's own files.
    parts = {folder / name for folder in marked for name in _IN_AN_ENVIRONMENT}
    return [
        member
        for member, path in zip(members, paths, strict=True)
        if not (_ENVIRONMENTS.intersection(path.parts[:-1]) or parts.intersection(path.parents))
    ]


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and with each accent apart from its letter."""
    name = member.filename
    if not member.flag_bits & _HAS_UTF8_NAME:
        meant = name.encode("cp437").decode(errors="replace")
        name = name if "\ufffd" in meant else meant
    return unicodedata.normalize("NFC", name).replace("\\", "/")
