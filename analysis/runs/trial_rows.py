"""The stored rows of one kind of trial become its two frames here."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.runs.conversion import compacted, decoded, to_frame
from analysis.runs.factors import factors_of
from analysis.runs.shards import Shard, ShardReader, shard_names
from analysis.stats.samples import start_column

#: Rows arrive in any order. Sorted by their factors and then by these, any run's are the same.
_ROW_ORDER = {
    "searches": {"repeat": True, "position": True},
    "iterations": {"repeat": True, "position": True, "depth": True},
    "games": {"pair": True, "moved_first": False},
    "moves": {"pair": True, "moved_first": False, "ply": True},
}
#: With the factors and the counters, these columns have few values or none.
_REPETITIVE = (
    *("study", "stop", "error", "why_interpreted", "side", "move", "host", "seconds_allowed"),
    *("outcome", "plies_to_end", "true_outcome", "true_value", "true_plies_to_end", "move_value"),
    *("fault_side", "seconds_waited", "adjudication", "fault", "fault_detail", "minimax_value"),
)


class TrialRows:
    """It reads the `main` frame at once, and the far larger detail frame when that is asked for.

    Damaged shards are left out of both, and a trial counts once even if its shard was copied.
    `compact` frames have the same columns and values, but store what repeats only once, and so
    must not be changed. With `keep_detail`, the files are read once and not twice, and `only`
    may name the trials to keep.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Mapping[str, Any],
        kind: str,
        *,
        compact: bool = False,
        keep_detail: bool = False,
        only: Collection[str] | None = None,
    ) -> None:
        self._reader, self._is_compact = ShardReader(folder, manifest, kind), compact
        self._frames = self._reader.frames
        # In a search's row, `position` is where it started, whether that was a factor or not.
        self._factors = [
            name for name in manifest["factors"][kind] if name not in _ROW_ORDER[self._frames.main]
        ]
        self._repetitive = {*_REPETITIVE, *self._factors, *manifest["counters"]} if compact else ()
        self._kept: dict[str, pa.Table] = {}
        self._columns: dict[str, pd.Series] = {}
        mains = {}
        for shard in self._reader.sound_shards(shard_names(folder, kind)):
            if only is not None:
                wanted = pc.field("trial").isin(pa.array(only, pa.string()))
                shard = Shard(shard.name, shard.main.filter(wanted), shard.detail.filter(wanted))
            mains[shard.name] = compacted(shard.main, self._repetitive)
            if keep_detail:
                self._kept[shard.name] = shard.detail
        self.damaged = [str(path.relative_to(folder)) for path in self._reader.damaged]
        self._trials = {name: rows["trial"] for name, rows in mains.items()}
        self._has_copies = _drop_copies(self._trials)
        parts = [self._without_copies(name, mains.pop(name)) for name in self._trials]
        self.main = _with_start_keys(self._frame(self._frames.main, parts))

    def detail(self) -> pd.DataFrame:
        return self._frame(self._frames.detail, list(map(self._detail_part, self._trials)))

    def detail_columns(self, names: Iterable[str]) -> pd.DataFrame:
        """Return these columns alone. A trial's rows are in order, and the trials in any."""
        names = list(names)
        if missing := [name for name in names if name not in self._columns]:
            parts = [self._detail_part(shard, missing) for shard in self._trials]
            parts = parts or [self._no_rows(self._frames.detail).select(missing)]
            self._columns |= dict(to_frame(parts, {}, self._is_compact).items())
        return pd.DataFrame({name: self._columns[name] for name in names}, copy=False)

    def detail_of(self, trial: str) -> list[dict[str, Any]]:
        """Return one trial's rows in order, with None in their gaps."""
        shard = next(name for name, ids in self._trials.items() if ids.index(trial).as_py() >= 0)
        rows = self._reader.read(self._frames.detail, shard)
        return list(rows.filter(pc.field("trial") == trial).to_pylist())

    def _detail_part(self, shard: str, columns: list[str] | None = None) -> pa.Table:
        rows = self._kept.pop(shard, None)
        if rows is None:
            wanted = columns and dict.fromkeys(["trial", *columns])
            rows = self._reader.read(self._frames.detail, shard, wanted)
        rows = self._without_copies(shard, rows)
        return compacted(rows.select(columns or rows.column_names), self._repetitive)

    def _without_copies(self, shard: str, rows: pa.Table) -> pa.Table:
        if not self._has_copies:
            return rows
        own = decoded(rows).filter(pc.is_in(rows["trial"], self._trials[shard].combine_chunks()))
        return compacted(own, self._repetitive)

    def _no_rows(self, frame: str) -> pa.Table:
        return compacted(self._reader.schemas[frame].empty_table(), self._repetitive)

    def _frame(self, frame: str, parts: list[pa.Table]) -> pd.DataFrame:
        ascending = dict.fromkeys(["study", *self._factors], True) | _ROW_ORDER[frame]
        parts.insert(0, self._no_rows(frame))  # a lone shard would stay in Arrow's read-only memory
        return to_frame(parts, ascending, self._is_compact)


def _with_start_keys(rows: pd.DataFrame) -> pd.DataFrame:
    """Give rows from the first release the `start_key` of any later row that starts as they do."""
    keys = rows["start_key"]
    if keys.notna().all() or keys.isna().all():
        return rows
    same = [*factors_of(rows, "game"), "tree_seed", start_column(rows)]
    known = rows.groupby(same, dropna=False, observed=True)["start_key"].transform("first")
    return rows.assign(start_key=keys.fillna(known))


def _drop_copies(trials: dict[str, pa.ChunkedArray]) -> bool:
    """Leave each trial to the first shard that has it, and say whether any was in two."""
    distinct = [pc.unique(ids) for ids in trials.values()]
    if pc.count_distinct(pa.chunked_array(distinct, pa.string())).as_py() == sum(
        map(len, distinct)
    ):
        return False
    seen: set[str] = set()
    for shard, ids in zip(trials, distinct, strict=True):
        trials[shard] = pa.chunked_array([list(set(ids.to_pylist()) - seen)], pa.string())
        seen.update(ids.to_pylist())
    return True
