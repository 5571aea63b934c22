"""A run folder as DataFrames."""

import dataclasses
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from analysis.run_format import COLUMNS, TABLES, read_manifest
from analysis.shards import read_shard, schema_of, shard_names

#: After the factors. Rows arrive in any order, and this one is the same for any worker count.
_ROW_ORDER = {
    "searches": {"repeat": True, "position": True},
    "iterations": {"repeat": True, "position": True, "depth": True},
    "games": {"pair": True, "moved_first": False},
    "moves": {"pair": True, "moved_first": False, "ply": True},
}
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


@dataclasses.dataclass(frozen=True, eq=False)
class Run:
    """The four frames of a run, as `run.searches` or `run["searches"]`, and its manifest."""

    searches: pd.DataFrame
    iterations: pd.DataFrame
    games: pd.DataFrame
    moves: pd.DataFrame
    manifest: dict[str, Any]

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in COLUMNS:
            raise KeyError(f"{name!r} is not a frame; choose from {', '.join(COLUMNS)}")
        return getattr(self, name)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(self[name]):,} {name}" for name in COLUMNS)
        return f"<Run {self.manifest['name']}: {sizes}>"


def load_run(folder: str | Path) -> Run:
    """The rows of the run in `folder`."""
    folder = Path(folder).expanduser()
    manifest = read_manifest(folder)
    frames = {}
    for kind, tables in TABLES.items():
        names = shard_names(folder, kind)
        for table in tables:
            schema = schema_of(table, manifest)
            shards = [read_shard(folder / table / name, schema) for name in names]
            rows = pa.concat_tables([schema.empty_table(), *shards])
            factors = [name for name in manifest["factors"][kind] if name not in COLUMNS[table]]
            ascending = dict.fromkeys(["study", *factors], True) | _ROW_ORDER[table]
            order = [(name, "ascending" if up else "descending") for name, up in ascending.items()]
            frames[table] = _frame(rows.sort_by(order))
    return Run(**frames, manifest=manifest)


def _frame(rows: pa.Table) -> pd.DataFrame:
    """Integers and booleans stay so: with gaps they take pandas's nullable types, not floats."""
    return pd.DataFrame(
        {
            name: column.to_pandas(types_mapper=_NULLABLE.get if column.null_count else None)
            for name, column in zip(rows.column_names, rows.columns, strict=True)
        }
    )
