"""Read the files that users write, and keep the file and line of each piece of text."""

import codecs
import contextlib
import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from search import InputError

MAX_FILE_BYTES = 16 * 2**20
_BOMS = [
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


class Text(str):
    """A key or value as it was typed, with its file and line.

    YAML would read `010` as 8 and the position `4453` as a number, so each key reads its own text.
    """

    origin = ""
    folders: tuple[Path, ...] = ()  # where to look for a file that it names

    @classmethod
    def at(cls, origin: str, typed: str, folders: tuple[Path, ...] = ()) -> Self:
        text = cls(typed)
        text.origin, text.folders = origin, folders
        return text

    @classmethod
    def in_place_of(cls, other: object, typed: str) -> Self:
        return cls.at(origin_of(other), typed, getattr(other, "folders", ()))


def origin_of(item: object) -> str:
    """Return `file:line: `, to put before a message, or nothing for the command line."""
    return getattr(item, "origin", "")


def folders_of(item: object) -> tuple[Path, ...]:
    """Return where to look for a file that this key or value names."""
    return getattr(item, "folders", ()) or (Path(),)


@contextlib.contextmanager
def located(origin: str) -> Iterator[None]:
    """Give this file and line to any error that has none yet."""
    try:
        yield
    except InputError as error:
        raise error.placed_at(origin) from None


def check_size(size: int, source: str) -> None:
    """Refuse a text of this many bytes, if it is too large to read."""
    if size > MAX_FILE_BYTES:
        raise InputError(f"{source} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")


def read_text(path: Path, errors: str = "strict") -> str:
    """Return a file's text, from UTF-8, UTF-16 or UTF-32, with plain line endings."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        names = [p.name for p in path.parent.glob("*") if p.name != path.name]
        close = difflib.get_close_matches(path.name, names, n=1)
        hint = f"; did you mean {path.with_name(close[0])}?" if close else ""
        raise InputError(f"cannot read {path}: {error.strerror}{hint}") from None
    check_size(len(data), str(path))
    encoding = next((name for mark, name in _BOMS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and 0 in data[:2]:  # UTF-16 without its mark
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            "this is not UTF-8 or UTF-16; save it as UTF-8", origin=f"{path}:{line}: "
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
