"""Find where each entry of a long file begins, without parsing any: a line, or a game of PGN."""

import itertools
import mmap
import re
from collections.abc import Iterator

import numpy as np

from search import InputError

#: Each match ends where an entry begins.
LINES = re.compile(rb"\n(?=[ \t,;]*[^\s,;#])")
_AT_A_TIME, _CHUNK_BYTES, _LONGEST_ENTRY = 100_000, 2**24, 2**24


def games_of_pgn(head: str) -> re.Pattern[bytes]:
    """A game begins with the file's first tag, after a line of moves; or else after a result."""
    if tag := re.search(r'^\[\w+ +"', head, re.MULTILINE):
        first_tag = re.escape(tag[0].encode())
        return re.compile(rb"\n[ \t]*[^\[\s;%%][^\n]*+\n\s*+(?=%b)" % first_tag)
    return re.compile(rb"(?:-0|-1|-1/2|\*)\s++(?=1\.)")


class Entries:
    """A file that is mapped into memory takes none of it for long."""

    def __init__(self, data: bytes | mmap.mmap, boundary: re.Pattern[bytes]) -> None:
        self._data, ends = data, (match.end() for match in boundary.finditer(data))
        parts = [np.zeros(1, np.int64)]
        while len(parts[-1]):
            parts.append(np.fromiter(itertools.islice(ends, _AT_A_TIME), np.int64))
            self._let_go()
        self._edges = np.concatenate([*parts, [len(data)]])
        if boundary is LINES and not LINES.match(b"\n" + data[: min(self._edges[1], 4096)]):
            self._edges = self._edges[1:]  # the file starts with a comment, or a blank line

    def __len__(self) -> int:
        return len(self._edges) - 1

    def text(self, place: int) -> str:
        start, end = self._edges[place : place + 2]
        if end - start > _LONGEST_ENTRY:
            raise InputError(f"over {_LONGEST_ENTRY >> 20} MB pass without a new line or game")
        data = self._data[start:end]
        self._let_go()
        return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def line(self, place: int) -> int:
        """Return an entry's first line. This reads all that comes before it."""
        return 1 + sum(chunk.count(b"\n") for chunk in self._chunks(self._edges[place]))

    def _chunks(self, end: int) -> Iterator[bytes]:
        for start in range(0, end, _CHUNK_BYTES):
            yield self._data[start : min(start + _CHUNK_BYTES, end)]
            self._let_go()

    def _let_go(self) -> None:
        if isinstance(self._data, mmap.mmap):
            self._data.madvise(mmap.MADV_DONTNEED)
