"""Write the shards that workers return, and delete those that a merged one replaces."""

import os
import re
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from analysis.runs.format import FAILED_SUFFIX, FRAMES, write_atomically
from analysis.runs.shards import shard_names
from experiments.formats.shard_bytes import Shard

#: A write mostly waits for the disk, so several go on at once.
_THREADS, _MOST_WRITES_WAITING = 16, 64

#: This is given a write that has ended, whose result is the shard's name.
Then = Callable[[Future[str]], object]


class ShardWriter:
    """The caller holds the folder's lock, and calls `close` however it ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        names = (name for kind in FRAMES for name in shard_names(folder, kind))
        self._last_number = max((int(re.split("[^0-9]", name)[0]) for name in names), default=0)
        #: No other writer gives a shard the same name, even where the folder's lock fails.
        self._mark = secrets.token_hex(4)
        self._threads = ThreadPoolExecutor(_THREADS)
        self._writes: deque[tuple[Future[str], Then]] = deque()

    def write(self, shard: Shard, then: Then, replacing: Iterable[str] = ()) -> None:
        """Start to write it. Once that has ended, a later `settle` gives `then` its outcome."""
        write = self._threads.submit(self._write, self._new_name(shard), shard, list(replacing))
        self._writes.append((write, then))
        self.settle(_MOST_WRITES_WAITING)

    def write_now(self, shard: Shard, replacing: list[str]) -> str:
        return self._write(self._new_name(shard), shard, replacing)

    def _new_name(self, shard: Shard) -> str:
        self._last_number += 1
        ending = FAILED_SUFFIX if shard.has_failed else ".parquet"
        return f"{self._last_number:06}-{self._mark}{ending}"

    def delete(self, kind: str, name: str) -> None:
        for path in self.files(kind, name):
            path.unlink(missing_ok=True)

    def settle(self, may_wait: int = 0) -> None:
        """Wait until no more than so many writes are unfinished."""
        while self._writes and (len(self._writes) > may_wait or self._writes[0][0].done()):
            written, then = self._writes.popleft()
            then(written)

    def close(self) -> None:
        self._threads.shutdown()

    def files(self, kind: str, name: str) -> list[Path]:
        return [self.folder / frame / name for frame in FRAMES[kind]]

    def _write(self, name: str, shard: Shard, replaced: list[str]) -> str:
        # The shard exists once its main file does, so that is written last and deleted first.
        main, detail = self.files(shard.kind, name)
        for path, content in [(detail, shard.detail), (main, shard.main)]:
            write_atomically(path, content)
            if replaced:
                sync_listing(path.parent)
        for old in replaced:
            self.delete(shard.kind, old)
        return name


def sync_listing(folder: Path) -> None:
    """Put a folder's list of files on the disk, or a power cut could keep only the deletions."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
