"""Read the Parquet files of a run as Arrow tables."""

import binascii
import contextlib
import os
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from analysis.runs.encoding import BATCH_ROWS, DICTIONARY, RowChoice, encoded, is_among
from analysis.runs.format import (
    COLUMNS,
    DETAIL_CHECKSUM,
    FAILED_SUFFIX,
    FRAMES,
    DamagedShard,
    own_columns,
    trial_kind_of,
)
from analysis.runs.manifest import Manifest, RowFormat, factor_defaults
from analysis.runs.trial_ids import id_numbers

ARROW_TYPES = {
    "text": pa.string(),
    "int": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "ints": pa.list_(pa.int64()),
    "texts": pa.list_(pa.string()),
}
#: With the factors and the counters, these columns have few values or none.
_REPETITIVE = (
    *("study", "stop", "error", "why_interpreted", "side", "move", "host", "seconds_allowed"),
    *("outcome", "plies_to_end", "true_outcome", "true_value", "true_plies_to_end", "move_value"),
    *("fault_side", "seconds_waited", "adjudication", "fault", "fault_detail", "minimax_value"),
    *("fault_trace", "visits", "mean_values", "clock_marks"),
    *("tree_seed", "ending", "mistake", "compiled", "solved"),
)


def schema_of(frame: str, manifest: RowFormat) -> pa.Schema:
    """Return `study` and `trial`, then the factors, then the frame's own columns."""
    factors = manifest["factors"][trial_kind_of(COLUMNS[frame])]
    columns = {"study": "text", "trial": "text", **factors}
    columns |= own_columns(frame, manifest["counters"])
    return pa.schema({name: ARROW_TYPES[type_name] for name, type_name in columns.items()})


def shard_names(folder: Path, kind: str) -> list[str]:
    """List the shards, which hold every trial that was stored before the call.

    A listing made during a merge can miss both the old files and the new one. The old files are
    then in the listing before it, so that is how it is told.
    """
    earlier = _listing(folder / FRAMES[kind].main)
    while not earlier <= (names := _listing(folder / FRAMES[kind].main)):
        earlier = names
    return sorted(names)


def _listing(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("[0-9]*.parquet")}


@contextlib.contextmanager
def opened_shard(path: Path, plain: Collection[str]) -> Iterator[pq.ParquetFile]:
    """Open one file of a shard, to be read with its checksums tested.

    Text comes as dictionaries, which is many times faster, but for the `plain` columns.
    """
    with _told_as_damage(path), pa.OSFile(os.fsencode(path)) as source:
        footer = pq.ParquetFile(source)
        types = {field.name: field.type for field in footer.schema_arrow}
        if "trial" not in types:
            raise DamagedShard(path)
        texts = [name for name in types if types[name] == pa.string() and name not in plain]
        yield pq.ParquetFile(
            source, metadata=footer.metadata, read_dictionary=texts, page_checksum_verification=True
        )


@contextlib.contextmanager
def _told_as_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError, binascii.Error, pa.ArrowException) as error:
        raise DamagedShard(path) from error


class ShardReader:
    """Stored rows are read here, for one kind of trial at a time, with what repeats encoded."""

    def __init__(self, folder: Path, manifest: Manifest, kind: str) -> None:
        self._folder, self._kind, self._defaults = folder, kind, factor_defaults(manifest)
        self.frames = FRAMES[kind]
        self.schemas = {frame: schema_of(frame, manifest) for frame in self.frames}
        self.damaged: list[Path] = []
        repetitive = {*_REPETITIVE, *manifest["factors"][kind], *manifest["counters"]}
        self._encoded = dict.fromkeys(self.frames, repetitive)
        if kind == "search":  # where a search started is seldom a factor, and so may never repeat
            repetitive.discard("position")
        else:  # a pair has dozens of moves
            self._encoded[self.frames.detail] = {*repetitive, "trial"}

    def sound_shards(
        self, columns: Collection[str], choice: RowChoice | None = None, *, with_failed: bool = True
    ) -> Iterator[tuple[str, pa.Table]]:
        """Yield each shard's name and these columns of its main file, `trial` among them.

        Note the damaged ones. Both files are tested in full, since damage may lie anywhere. During
        a merge a trial may come twice, but none is missed.
        """
        tried: set[str] = set()
        is_complete = False
        while not is_complete:
            is_complete = True
            for name in shard_names(self._folder, self._kind):
                if name in tried or (name.endswith(FAILED_SUFFIX) and not with_failed):
                    continue
                tried.add(name)
                try:
                    main = self.read(self.frames.main, name, columns, choice, in_full=True)
                    with _told_as_damage(self._folder / self.frames.main / name):
                        id_numbers(main["trial"])
                    if not self._has_its_checksum(name):
                        self.read(self.frames.detail, name, (), in_full=True)
                except DamagedShard as error:
                    if self.is_gone(name):  # so its trials are in a shard that is not listed yet
                        is_complete = False
                    else:
                        self.damaged.append(error.path)
                else:
                    yield name, main

    def _has_its_checksum(self, name: str) -> bool:
        """Say whether the detail file is as it was written. A shard of an early release cannot."""
        main, detail = (self._folder / frame / name for frame in self.frames)
        with _told_as_damage(main), pa.OSFile(os.fsencode(main)) as source:
            written = (pq.read_metadata(source).metadata or {}).get(DETAIL_CHECKSUM)
        with _told_as_damage(detail):
            return bool(written and written == b"%d" % zlib.crc32(detail.read_bytes()))

    def is_gone(self, name: str) -> bool:
        return not os.path.lexists(self._folder / self.frames.main / name)

    def read(
        self,
        frame: str,
        name: str,
        columns: Collection[str],
        choice: RowChoice | None = None,
        *,
        in_full: bool = False,
    ) -> pa.Table:
        """Read these columns of one file. With `in_full`, the others are tested for damage."""
        schema, choice = self.schemas[frame], choice or {}
        decoded = schema.names if in_full else list(dict.fromkeys([*columns, *choice]))
        plain = set(columns) - self._encoded[frame]
        parts = []
        with opened_shard(self._folder / frame / name, plain) as file:
            if set(decoded).isdisjoint(file.schema_arrow.names):  # one must give the rows' number
                decoded = ["trial"]
            for batch in file.iter_batches(BATCH_ROWS, columns=decoded, use_threads=False):
                batch.validate(full=True)
                rows = _with_types(batch, schema)
                for column, values in choice.items():
                    rows = rows.filter(is_among(self._column(frame, rows, column), values))
                parts.append(self._table(frame, rows, columns))
        return pa.concat_tables(parts) if parts else self.no_rows(frame, columns)

    def no_rows(self, frame: str, columns: Collection[str]) -> pa.Table:
        return self._table(frame, pa.record_batch([]), columns)

    def _table(self, frame: str, rows: pa.RecordBatch, columns: Collection[str]) -> pa.Table:
        return pa.table({name: self._column(frame, rows, name) for name in columns})

    def _column(self, frame: str, rows: pa.RecordBatch, name: str) -> pa.Array:
        """A column that the file was written without is its default, or else null."""
        arrow_type = self.schemas[frame].field(name).type
        if (place := rows.schema.get_field_index(name)) >= 0:
            column = rows.column(place)
        else:
            column = pa.repeat(pa.scalar(self._defaults.get(name), arrow_type), len(rows))
        if name in self._encoded[frame]:
            return encoded(column)
        return column.dictionary_decode() if column.type == DICTIONARY else column


def _with_types(rows: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """Give the columns today's types. A factor of whole numbers may since have gained fractions."""
    types = dict(zip(schema.names, schema.types, strict=True))
    for place, field in enumerate(rows.schema):
        wanted = types[field.name]
        if field.type != wanted and (field.type, wanted) != (DICTIONARY, pa.string()):
            rows = rows.set_column(place, field.name, rows.column(place).cast(wanted))
    return rows
