"""A run's small shards are merged into a few, which are far quicker to read.

A merged shard is written in full, under a new name, before any that it replaces is deleted. So a
crash or a reader can find a trial in two shards, where it counts once, but never in none.
"""

import contextlib
import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from analysis.runs.format import FRAMES
from experiments.formats.shard_bytes import Shard, merged
from experiments.progress import note
from experiments.storage.shard_writer import ShardWriter, sync_listing
from experiments.storage.stored_trials import TrialIds

#: A shard with this many rows in its two files is left alone.
LARGE_ROWS = 50_000
#: Small ones are merged as soon as there are so many, or they have so many rows together.
MOST_PIECES, _MERGED_ROWS = 64, 150_000
#: A file of any other name is not ours to delete.
_OUR_NAME = re.compile(r"[0-9]+(-[0-9a-f]{8})?\.parquet")
_OUR_LITTER = re.compile(r"\.?[0-9]+(-[0-9a-f]{8})?(-failed)?\.parquet(\.part)?")


class Merge(NamedTuple):
    call: Callable[[], Shard | None]  # for a worker to make
    hand_in: Callable[[Shard | None], None]


class ShardStore:
    """It writes a run's new shards, and says which to merge. Failed trials' are left apart."""

    def __init__(self, writer: ShardWriter, sound: Mapping[str, Mapping[str, TrialIds]]) -> None:
        """`sound` has the trials of each undamaged shard that is there already, by kind."""
        self._writer, self._can_merge = writer, True
        self._small: dict[str, dict[str, int]] = defaultdict(dict)  # by kind, each one's rows
        self._first_litter = self._litter()
        with self._merging():
            for kind, trials in sound.items():
                self._adopt(kind, trials)

    def add(self, shard: Shard) -> None:
        if shard.has_failed or shard.rows >= LARGE_ROWS:
            self._writer.write(shard, Future.result)  # which raises if it failed
            return
        self._writer.write(shard, functools.partial(self._note_written, shard.kind, shard.rows))

    def merges_due(self, *, is_last: bool = False) -> list[Merge]:
        """Return those that are worth a worker's while; or at the end of a run, any."""
        merges = []
        with self._merging():
            for kind, small in self._small.items():
                while self._can_merge and len(names := _group(small, is_last)) > 1:
                    merges.append(self._merge(kind, {name: small.pop(name) for name in names}))
        return merges

    def _merge(self, kind: str, rows: Mapping[str, int]) -> Merge:
        def read(name: str) -> Shard:
            main, detail = (path.read_bytes() for path in self._writer.files(kind, name))
            return Shard(kind, False, main, detail, rows[name])

        def hand_in(shard: Shard | None) -> None:
            if shard:  # or else one was damaged meanwhile, and the next run will deal with it
                self._writer.write(shard, functools.partial(written, shard.rows), replacing=rows)

        def written(total: int, write: Future[str]) -> None:
            with self._merging():
                self._note_written(kind, total, write)

        return Merge(functools.partial(merged, list(map(read, rows))), hand_in)

    def _note_written(self, kind: str, rows: int, write: Future[str]) -> None:
        name = write.result()
        if rows < LARGE_ROWS:
            self._small[kind][name] = rows

    @contextlib.contextmanager
    def _merging(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:  # such as a full disk, which has cost the run nothing
            if self._can_merge:
                note(f"note: no row is lost, but the run's shards could not be merged: {error}")
            self._can_merge = False

    def _adopt(self, kind: str, trials: Mapping[str, TrialIds]) -> None:
        small: dict[str, int] = {}
        for name in filter(_OUR_NAME.fullmatch, trials):
            footers = map(pq.read_metadata, self._writer.files(kind, name))
            if (rows := sum(footer.num_rows for footer in footers)) < LARGE_ROWS:
                small[name] = rows
        if len(shared := TrialIds.in_several(trials.values())):
            trials = self._without_copies(kind, dict(trials), shared)
            shared = TrialIds.in_several(trials.values())
        # No trial may be twice in one shard, so one that shares a trial is left as it is.
        for name, rows in small.items():
            if name in trials and not trials[name].overlaps(shared):
                self._small[kind][name] = rows

    def _without_copies(
        self, kind: str, trials: dict[str, TrialIds], shared: TrialIds
    ) -> dict[str, TrialIds]:
        """Delete the shards that an unfinished merge replaced."""
        sharing = [name for name, ids in trials.items() if ids.overlaps(shared)]
        # A merged shard has all the trials of each that it replaced, and so is the largest.
        kept: list[str] = []
        for name in sorted(sharing, key=lambda name: len(trials[name]), reverse=True):
            files = self._writer.files(kind, name)
            if _OUR_NAME.fullmatch(name) and any(trials[name].is_within(trials[k]) for k in kept):
                for path in files:
                    path.unlink()
                del trials[name]
            else:
                kept.append(name)
                for path in files:  # a merge that was killed may not have got that far
                    sync_listing(path.parent)
        return trials

    def _litter(self) -> set[Path]:
        """Find half-written files, and detail files whose main file a crash left missing."""
        litter = set()
        for frames in FRAMES.values():
            main, detail = (self._writer.folder / frame for frame in frames)
            for path in (*main.glob(".*.part"), *detail.glob("*")):
                is_unfinished = path.suffix == ".part" or not os.path.lexists(main / path.name)
                litter |= {path} if is_unfinished and _OUR_LITTER.fullmatch(path.name) else set()
        return litter

    def delete_litter(self) -> None:
        """Delete what has lain there all through this run, and so is no other writer's work."""
        with self._merging():
            for path in self._first_litter & self._litter():
                path.unlink()


def _group(small: Mapping[str, int], is_last: bool) -> list[str]:
    """Return the first shards, if there are enough to merge."""
    names, rows = [], 0
    for name, size in small.items():
        names.append(name)
        if (rows := rows + size) >= _MERGED_ROWS or len(names) >= MOST_PIECES:
            return names
    return names if is_last else []
