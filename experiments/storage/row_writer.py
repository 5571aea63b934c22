"""Rows are written to Parquet here as they arrive."""

import re
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from analysis.runs.format import FAILED_SUFFIX, FRAMES, own_columns, write_atomically
from analysis.runs.shards import schema_of, shard_names
from experiments.planning.trial_plan import Result, Row, Trial

FLUSH_SECONDS = 2.0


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
                self._write(
                    FRAMES[kind].detail,
                    name,
                    [(trial, finished.detail) for trial, finished in results],
                )
                self._write(
                    FRAMES[kind].main, name, [(trial, finished.main) for trial, finished in results]
                )
        self._last_flush = time.monotonic()

    def _write(self, frame: str, file: str, results: list[tuple[Trial, list[Row]]]) -> None:
        schema = schema_of(frame, self._manifest)
        own_names = own_columns(frame, self._manifest["counters"])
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
            if name in own_names and name != "study":
                return pa.array([row.get(name) for row in rows], kind)
            levels = [cell.get(name) for cell in factors]
            if kind == pa.string():  # a plug-in's setting may be a word here and a number there
                levels = [None if level is None else str(level) for level in levels]
            return pa.array(levels, kind).take(row_cells)

        content = pa.BufferOutputStream()
        columns = pa.table([column(field.name, field.type) for field in schema], schema=schema)
        pq.write_table(columns, content, compression="zstd", write_page_checksum=True)
        write_atomically(self._folder / frame / file, content.getvalue().to_pybytes())
