"""Write rows to Parquet as they arrive."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from analysis.runs.format import FAILED_SUFFIX, FRAMES, own_columns, write_atomically
from analysis.runs.shards import schema_of, shard_names
from experiments.planning.trial_plan import Result
from experiments.storage.columns import Columns, detail_table, main_table

FLUSH_SECONDS = 2.0
#: So many trials are made into columns at a time, which bounds the memory.
_TRIALS_A_GROUP = 1000

_AsTable = Callable[[Columns, Sequence[Result]], pa.Table]


class RowWriter:
    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        self._folder, self._manifest = folder, manifest
        self._waiting: dict[tuple[str, bool], list[Result]] = defaultdict(list)
        self._last_flush = time.monotonic()
        numbers = (
            re.match("[0-9]+", name) for kind in FRAMES for name in shard_names(folder, kind)
        )
        self._last_shard = max((int(number[0]) for number in numbers if number), default=0)

    def add(self, results: list[Result]) -> None:
        for trial, finished in results:
            self._waiting[trial.cell.trial_kind, finished.has_failed].append((trial, finished))
        if time.monotonic() - self._last_flush >= FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        for (kind, has_failed), waiting in self._waiting.items():
            if waiting:
                self._last_shard += 1
                name = f"{self._last_shard:06}{FAILED_SUFFIX if has_failed else '.parquet'}"
                # Taken first: an interruption may then lose these rows, but never store them twice.
                results, waiting[:] = waiting[:], []
                main, detail = FRAMES[kind]
                self._write(detail, name, detail_table, results)
                self._write(main, name, main_table, results)
        self._last_flush = time.monotonic()

    def _write(self, frame: str, file: str, as_table: _AsTable, results: list[Result]) -> None:
        schema, content = schema_of(frame, self._manifest), pa.BufferOutputStream()
        columns = Columns(schema, own_columns(frame, self._manifest["counters"]).keys() - {"study"})
        options = {"compression": "zstd", "write_page_checksum": True, "write_statistics": False}
        with pq.ParquetWriter(content, schema, **options) as writer:
            for start in range(0, len(results), _TRIALS_A_GROUP):
                writer.write_table(as_table(columns, results[start : start + _TRIALS_A_GROUP]))
        write_atomically(self._folder / frame / file, content.getvalue().to_pybytes())
