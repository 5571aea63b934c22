"""The Parquet files of a run, as Arrow tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from analysis.runs.format import COLUMNS, TABLES, DamagedShard

ARROW_TYPES = {
    "text": pa.string(),
    "int": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "ints": pa.list_(pa.int64()),
    "texts": pa.list_(pa.string()),
}


def schema_of(table: str, manifest: Mapping[str, Any]) -> pa.Schema:
    """`study` and `trial`, then the factors, then the table's own columns."""
    kind = next(kind for kind, tables in TABLES.items() if table in tables)
    columns = {"study": "text", "trial": "text", **manifest["factors"][kind], **COLUMNS[table]}
    return pa.schema({name: ARROW_TYPES[type_name] for name, type_name in columns.items()})


def shard_names(folder: Path, kind: str) -> list[str]:
    return sorted(path.name for path in (folder / TABLES[kind].main).glob("[0-9]*.parquet"))


def read_shard(path: Path, schema: pa.Schema) -> pa.Table:
    """The shard's columns that are in `schema`, with nulls for any that it was written without."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            rows = file.read(columns=schema.names, use_threads=False)
        rows.validate(full=True)
        stored = set(rows.column_names)
        if "trial" not in stored:
            raise DamagedShard(path)
        columns = [
            rows[field.name] if field.name in stored else pa.nulls(len(rows), field.type)
            for field in schema
        ]
        return pa.table(columns, schema=schema)
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise DamagedShard(path) from error
