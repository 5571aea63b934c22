"""Turn the stored rows of one kind of trial into its two frames."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.runs.conversion import to_frame
from analysis.runs.encoding import RowChoice, filtered
from analysis.runs.factors import factors_of
from analysis.runs.format import FAILED_SUFFIX, DamagedShard
from analysis.runs.shards import ShardReader
from analysis.stats.samples import start_column

#: Rows arrive in any order. Sorted by their factors and then by these, any run's are the same.
_ROW_ORDER = {
    "searches": {"repeat": True, "position": True},
    "iterations": {"repeat": True, "position": True, "depth": True},
    "games": {"pair": True, "moved_first": False},
    "moves": {"pair": True, "moved_first": False, "ply": True},
}


class TrialRows:
    """It reads the `main` frame at once, and the far larger detail frame when that is asked for.

    Damaged shards are left out of both, and a trial counts once even if its shard was copied, or
    is merged meanwhile. `compact` frames have the same columns and values, but store what repeats
    only once, and so must not be changed. `only` may give the values of `study` or `trial` to
    keep, and `columns` may name those of the main frame.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Mapping[str, Any],
        kind: str,
        *,
        compact: bool = False,
        only: Mapping[str, Collection[str]] | None = None,
        columns: Sequence[str] | None = None,
    ) -> None:
        self._reader, self._is_compact = ShardReader(folder, manifest, kind), compact
        self._frames = self._reader.frames
        # In a search's row, `position` is where it started, whether that was a factor or not.
        self._factors = [
            name for name in manifest["factors"][kind] if name not in _ROW_ORDER[self._frames.main]
        ]
        self._columns: dict[str, pd.Series] = {}
        #: These are the trials that are taken from each shard, and the shards that hold others too.
        self._trials: dict[str, pa.ChunkedArray] = {}
        self._partly_taken: set[str] = set()
        choice = {name: pa.array(values, pa.string()) for name, values in (only or {}).items()}
        self.main = self._read_main(columns or self._names(self._frames.main), choice)
        self.damaged = [str(path.relative_to(folder)) for path in self._reader.damaged]

    def detail(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """Return the detail frame in order, with these columns or with all."""
        names = columns or self._names(self._frames.detail)
        ascending = self._ascending(self._frames.detail)
        parts = self._detail_parts(list(dict.fromkeys([*names, *ascending])))
        return to_frame(parts, names, ascending, self._is_compact)

    def detail_columns(self, names: Iterable[str]) -> pd.DataFrame:
        """Return these columns alone. A trial's rows are in order, and the trials in any."""
        names = list(names)
        # If the shards are merged meanwhile, the columns read earlier are forgotten and read again.
        while missing := [name for name in names if name not in self._columns]:
            found = to_frame(self._detail_parts(missing), missing, {}, self._is_compact)
            self._columns.update(found.items())
        return pd.DataFrame({name: self._columns[name] for name in names}, copy=False)

    def detail_of(self, trial: str) -> list[dict[str, Any]]:
        """Return one trial's rows in order, with None in their gaps."""
        parts = self._detail_parts(self._names(self._frames.detail), trial)
        return list(pa.concat_tables(parts).to_pylist())

    def _names(self, frame: str) -> list[str]:
        return list(self._reader.schemas[frame].names)

    def _ascending(self, frame: str) -> dict[str, bool]:
        return dict.fromkeys(["study", *self._factors], True) | _ROW_ORDER[frame]

    def _read_main(self, names: Sequence[str], choice: RowChoice) -> pd.DataFrame:
        frame, converted = self._frames.main, list(names)
        if "start_key" in names:
            converted += _same_start(pd.DataFrame(columns=self._names(frame)))
            converted = list(dict.fromkeys(converted))
        read = list(dict.fromkeys(["trial", *converted, *self._ascending(frame)]))
        mains = {name: rows for name, rows in self._reader.sound_shards(read, choice) if len(rows)}
        self._partly_taken = {*_drop_copies(mains), *(mains if choice else ())}
        self._trials = {name: rows["trial"] for name, rows in mains.items()}
        parts = [self._reader.no_rows(frame, read), *mains.values()]
        mains.clear()
        rows = to_frame(parts, converted, self._ascending(frame), self._is_compact)
        if "start_key" in names:
            rows = _with_start_keys(rows)
        return rows if converted == list(names) else rows.drop(columns=converted[len(names) :])

    def _detail_parts(self, names: list[str], trial: str | None = None) -> list[pa.Table]:
        """Read these columns of every trial's detail, or of one's, wherever that is by now."""
        frame = self._frames.detail
        while True:
            parts = [self._reader.no_rows(frame, names)]
            try:
                for shard, trials in self._trials.items():
                    if trial is None:
                        choice = {"trial": trials} if shard in self._partly_taken else {}
                    elif trials.index(trial).as_py() >= 0:
                        choice = {"trial": pa.array([trial])}
                    else:
                        continue
                    parts.append(self._reader.read(frame, shard, names, choice))
            except DamagedShard:
                if not self._follow_merge():
                    raise
            else:
                return parts

    def _follow_merge(self) -> bool:
        """Find the trials of the shards that have gone, and say whether that mends anything."""
        gone = [shard for shard in self._trials if self._reader.is_gone(shard)]
        # Failed trials are not moved but run again, and the new detail is not that of the old row.
        if not gone or any(shard.endswith(FAILED_SUFFIX) for shard in gone):
            return False
        lost = pc.unique(_joined(self._trials[shard] for shard in gone))
        trials = {shard: own for shard, own in self._trials.items() if shard not in gone}
        for shard, rows in self._reader.sound_shards(["trial"], with_failed=False):
            is_here = pc.is_in(lost, rows["trial"])
            if len(found := pa.chunked_array([lost.filter(is_here)])):
                trials[shard] = _joined([trials[shard], found] if shard in trials else [found])
                self._partly_taken.add(shard)
                lost = lost.filter(pc.invert(is_here))
        if len(lost):
            return False
        self._trials = trials
        self._columns.clear()
        return True


def _joined(columns: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())


def _same_start(rows: pd.DataFrame) -> list[str]:
    """Return the columns in which two trials agree if they start alike."""
    return [*factors_of(rows, "game"), "tree_seed", start_column(rows)]


def _with_start_keys(rows: pd.DataFrame) -> pd.DataFrame:
    """Give rows from the first release the `start_key` of any later row that starts as they do."""
    keys = rows["start_key"]
    if keys.notna().all() or keys.isna().all():
        return rows
    alike = rows.groupby(_same_start(rows), dropna=False, observed=True)
    return rows.assign(start_key=keys.fillna(alike["start_key"].transform("first")))


def _drop_copies(shards: dict[str, pa.Table]) -> list[str]:
    """Leave each trial to the first shard that has it, and name the shards that lost any."""
    distinct = {name: pc.unique(rows["trial"]) for name, rows in shards.items()}
    everywhere = pa.chunked_array(list(distinct.values()), pa.string())
    if pc.count_distinct(everywhere).as_py() == len(everywhere):
        return []
    seen: set[str] = set()
    changed = []
    for name, trials in distinct.items():
        if copies := seen.intersection(own := trials.to_pylist()):
            is_copy = pc.is_in(shards[name]["trial"], pa.array(list(copies), pa.string()))
            shards[name] = filtered(shards[name], pc.invert(is_copy))
            changed.append(name)
        seen.update(own)
    return changed
