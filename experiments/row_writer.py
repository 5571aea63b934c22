"""Writing rows to Parquet as they arrive."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from analysis.run_format import COLUMNS, TABLES, write_atomically
from analysis.shards import read_shard, schema_of, shard_names
from experiments.plan import Trial
from experiments.trials import Finished

FLUSH_SECONDS = 2.0


class RowWriter:
    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        self._folder, self._manifest = folder, manifest
        self._waiting: dict[str, list[tuple[Trial, Finished]]] = {kind: [] for kind in TABLES}
        self._last_flush = time.monotonic()
        self._last_shard = 0
        #: The ids of the trials that were in the folder already.
        self.stored: set[str] = set()
        for kind, tables in TABLES.items():
            for name in shard_names(folder, kind):
                ids = read_shard(folder / tables.main / name, pa.schema({"trial": pa.string()}))
                self.stored.update(ids["trial"].to_pylist())
                self._last_shard = max(self._last_shard, int(Path(name).stem))

    def add(self, results: list[tuple[Trial, Finished]]) -> None:
        for trial, finished in results:
            self._waiting[trial.cell.kind].append((trial, finished))
        if time.monotonic() - self._last_flush >= FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        for kind, tables in TABLES.items():
            # Taken first: an interruption may then lose these rows, but never store them twice.
            results, self._waiting[kind] = self._waiting[kind], []
            if results:
                self._last_shard += 1
                self._write(tables.detail, [(trial, it.detail) for trial, it in results])
                self._write(tables.main, [(trial, it.main) for trial, it in results])
        self._last_flush = time.monotonic()

    def _write(self, table: str, results: list[tuple[Trial, list[dict[str, Any]]]]) -> None:
        schema = schema_of(table, self._manifest)
        cells = {trial.cell.identity: trial.cell for trial, _ in results}
        place = {identity: index for index, identity in enumerate(cells)}
        factors = [cell.factors | {"study": cell.study} for cell in cells.values()]
        rows = [row for _, own in results for row in own]
        row_cells = pa.array(
            [place[trial.cell.identity] for trial, own in results for _ in own], pa.int64()
        )

        def column(name: str, kind: pa.DataType) -> pa.Array:
            if name == "trial":
                return pa.array([trial.id for trial, own in results for _ in own], kind)
            if name in COLUMNS[table] and name != "study":
                return pa.array([row.get(name) for row in rows], kind)
            levels = [cell.get(name) for cell in factors]
            if kind == pa.string():  # a plug-in's setting may be a word here and a number there
                levels = [None if level is None else str(level) for level in levels]
            return pa.array(levels, kind).take(row_cells)

        content = pa.BufferOutputStream()
        columns = pa.table([column(field.name, field.type) for field in schema], schema=schema)
        pq.write_table(columns, content, compression="zstd", write_page_checksum=True)
        path = self._folder / table / f"{self._last_shard:06}.parquet"
        write_atomically(path, content.getvalue().to_pybytes())
