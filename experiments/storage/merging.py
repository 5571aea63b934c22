"""A finished run's many small shards are merged into a few, which are far quicker to read.

A merged shard is written in full, under a new name, before any that it replaces is deleted. So a
crash or a reader can find a trial in two shards, where it counts once, but never in none.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from analysis.runs.format import FAILED_SUFFIX, FRAMES, DamagedShard, write_atomically
from analysis.runs.shards import opened_shard, shard_names
from experiments.progress import note
from experiments.storage.stored_trials import TrialIds

#: A shard with this many rows in its two files is left alone. A merged one has under twice as many.
LARGE_ROWS = 100_000
#: Arrow needs about 100 kB for a table however few its rows, so this many are joined into one.
_MOST_PIECES = 64
#: A file of any other name is not ours to delete.
_OUR_NAME = re.compile(r"[0-9]+\.parquet")


class _Shard(NamedTuple):
    main: pa.Table
    detail: pa.Table


def merge_shards(folder: Path) -> None:
    """Merge the small shards of a run, whose lock the caller holds.

    Those of failed trials, and damaged ones, are left for the next run to deal with.
    """
    try:
        for kind in FRAMES:
            _Merge(folder, kind).run()
    except OSError as error:  # such as a full disk, which has cost the run nothing
        note(f"note: the run is whole, but its shards could not be merged: {error}")


class _Group:
    """These shards have the same columns and types, and are to become one."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.rows = 0
        self._pieces: list[_Shard] = []

    def add(self, name: str, shard: _Shard) -> None:
        self.names.append(name)
        self.rows += len(shard.main) + len(shard.detail)
        self._pieces.append(shard)
        if len(self._pieces) >= _MOST_PIECES:
            self._pieces = [self.joined()]

    def joined(self) -> _Shard:
        frames = zip(*self._pieces, strict=True)
        return _Shard(*(pa.concat_tables(pieces).combine_chunks() for pieces in frames))


class _Merge:
    def __init__(self, folder: Path, kind: str) -> None:
        self._folder, self._kind = folder, kind
        self._main, self._detail = (folder / frame for frame in FRAMES[kind])
        names = (name for own in FRAMES for name in shard_names(folder, own))
        self._last_number = max((int(re.split("[^0-9]", name)[0]) for name in names), default=0)

    def run(self) -> None:
        self._delete_orphans()
        large, small = self._by_size()
        if not small:
            return
        # Rows are copied as they are stored, so shards from before a run gained a factor, or a
        # newer plylab gave it a column, are merged only with their like.
        groups: dict[tuple[str, ...], _Group] = {}
        for name, shard in self._sound_shards(self._without_copies(large, small)):
            layout = tuple(str(list(rows.schema)) for rows in shard)
            group = groups.setdefault(layout, _Group())
            group.add(name, shard)
            if group.rows >= LARGE_ROWS:
                self._replace(groups.pop(layout))
        for group in groups.values():
            self._replace(group)

    def _by_size(self) -> tuple[list[str], list[str]]:
        """Return the shards to leave alone and those to merge, from their footers alone."""
        large: list[str] = []
        small: list[str] = []
        for name in shard_names(self._folder, self._kind):
            if name.endswith(FAILED_SUFFIX):
                continue
            try:
                rows = sum(pq.read_metadata(path).num_rows for path in self._files(name))
            except (OSError, UnicodeError, pa.ArrowException):
                continue
            (small if rows < LARGE_ROWS and _OUR_NAME.fullmatch(name) else large).append(name)
        return large, small

    def _without_copies(self, large: list[str], small: list[str]) -> list[str]:
        """Delete the small shards that an unfinished merge replaced, and return those to merge.

        No trial may be twice in one shard, so any other that shares a trial is left as it is.
        """
        trials = {name: self._trials_in(name) for name in [*large, *small]}
        shared = TrialIds.in_several(trials.values())
        if not len(shared):
            return small
        # A merged shard has all the trials of each that it replaced, and so is the largest.
        sharing = [name for name, own in trials.items() if own.overlaps(shared)]
        kept: list[str] = []
        for name in sorted(sharing, key=lambda name: len(trials[name]), reverse=True):
            holders = (other for other in kept if trials[name].is_within(trials[other]))
            if name in small and any(holders):
                self._delete(name)
                del trials[name]
            elif self._is_sound(name):
                kept.append(name)
        shared = TrialIds.in_several(trials.values())
        return [name for name in small if name in trials and not trials[name].overlaps(shared)]

    def _trials_in(self, name: str) -> TrialIds:
        try:
            with opened_shard(self._main / name, plain=["trial"]) as file:
                return TrialIds([file.read(["trial"], use_threads=False)["trial"].to_pylist()])
        except DamagedShard:
            return TrialIds()

    def _is_sound(self, name: str) -> bool:
        try:
            for path in self._files(name):
                with opened_shard(path) as file:
                    for batch in file.iter_batches(use_threads=False):
                        batch.validate(full=True)
        except DamagedShard:
            return False
        _sync(self._detail, self._main)  # a merge that was killed may not have got that far
        return True

    def _sound_shards(self, names: list[str]) -> Iterator[tuple[str, _Shard]]:
        for name in names if len(names) > 1 else ():
            try:
                shard = _Shard(*map(_stored_rows, self._files(name)))
            except DamagedShard:
                continue
            yield name, shard

    def _replace(self, group: _Group) -> None:
        if len(group.names) < 2:
            return
        self._last_number += 1  # so that no name which a reader has seen gets other rows
        name, shard = f"{self._last_number:06}.parquet", group.joined()
        # The shard exists once its main file does, so that is written last and deleted first.
        for folder, rows in [(self._detail, shard.detail), (self._main, shard.main)]:
            content = pa.BufferOutputStream()
            options = {"compression": "zstd", "write_page_checksum": True, "store_schema": False}
            pq.write_table(rows, content, **options)
            write_atomically(folder / name, content.getvalue().to_pybytes())
            _sync(folder)
        for replaced in group.names:
            self._delete(replaced)

    def _delete(self, name: str) -> None:
        for path in self._files(name):
            path.unlink()

    def _delete_orphans(self) -> None:
        """Delete the detail files whose main file a crash left unwritten, or had just deleted."""
        for path in list(self._detail.glob("*.parquet")):
            if _OUR_NAME.fullmatch(path.name) and not os.path.lexists(self._main / path.name):
                path.unlink()

    def _files(self, name: str) -> tuple[Path, Path]:
        return self._main / name, self._detail / name


def _stored_rows(path: Path) -> pa.Table:
    with opened_shard(path) as file:
        rows = file.read(use_threads=False)
        rows.validate(full=True)
    return rows


def _sync(*folders: Path) -> None:
    """Put the folders' lists of files on the disk, or a power cut could keep only the deletions."""
    for folder in folders:
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
