"""The Parquet files of a run are read here, as Arrow tables."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from analysis.runs.format import COLUMNS, FRAMES, DamagedShard, own_columns, trial_kind_of
from analysis.runs.manifest import factor_defaults

ARROW_TYPES = {
    "text": pa.string(),
    "int": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "ints": pa.list_(pa.int64()),
    "texts": pa.list_(pa.string()),
}


def schema_of(frame: str, manifest: Mapping[str, Any]) -> pa.Schema:
    """Return `study` and `trial`, then the factors, then the frame's own columns."""
    factors = manifest["factors"][trial_kind_of(COLUMNS[frame])]
    columns = {"study": "text", "trial": "text", **factors}
    columns |= own_columns(frame, manifest["counters"])
    return pa.schema({name: ARROW_TYPES[type_name] for name, type_name in columns.items()})


def shard_names(folder: Path, kind: str) -> list[str]:
    return sorted(path.name for path in (folder / FRAMES[kind].main).glob("[0-9]*.parquet"))


class Shard(NamedTuple):
    name: str
    main: pa.Table
    detail: pa.Table


class ShardReader:
    """All reading of stored rows goes through here, for one kind of trial at a time."""

    def __init__(self, folder: Path, manifest: Mapping[str, Any], kind: str) -> None:
        self._folder, self._defaults = folder, factor_defaults(manifest)
        self.frames = FRAMES[kind]
        self.schemas = {frame: schema_of(frame, manifest) for frame in self.frames}
        self.damaged: list[Path] = []

    def sound_shards(self, names: Iterable[str]) -> Iterator[Shard]:
        """Read each shard in full, since damage may lie anywhere. Note the damaged ones."""
        for name in names:
            try:
                main, detail = (self.read(frame, name) for frame in self.frames)
            except DamagedShard as error:
                self.damaged.append(error.path)
            else:
                yield Shard(name, main, detail)

    def read(self, frame: str, name: str, columns: Iterable[str] | None = None) -> pa.Table:
        """Read one file. A column that it was written without is its default, or else null."""
        path, schema = self._folder / frame / name, self.schemas[frame]
        if columns is not None:
            schema = pa.schema([schema.field(column) for column in columns])
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                rows = file.read(columns=schema.names, use_threads=False)
            rows.validate(full=True)
            stored = set(rows.column_names)
            if "trial" not in stored:
                raise DamagedShard(path)
            filled = [
                rows[field.name]
                if field.name in stored
                else pa.repeat(pa.scalar(self._defaults.get(field.name), field.type), len(rows))
                for field in schema
            ]
            return pa.table(filled, schema=schema)
        except (OSError, UnicodeError, pa.ArrowException) as error:
            raise DamagedShard(path) from error
