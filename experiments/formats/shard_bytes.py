"""A shard as the bytes of its two Parquet files. Workers make them, and the driver writes them."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analysis.runs.format import DETAIL_CHECKSUM


class Shard(NamedTuple):
    """One piece of a run's rows: its trials' own, and their iterations or moves."""

    kind: str  # of its trials
    has_failed: bool
    main: bytes
    detail: bytes
    rows: int  # in both files


class ShardEncoder:
    """It takes a shard's rows a group at a time, and keeps them only encoded."""

    def __init__(self, kind: str, has_failed: bool) -> None:
        self._kind, self._has_failed = kind, has_failed
        self._contents = pa.BufferOutputStream(), pa.BufferOutputStream()
        self._writers: list[pq.ParquetWriter] = []
        self._rows = 0

    def add(self, main: pa.Table, detail: pa.Table) -> None:
        if not self._writers:
            self._writers = list(map(_writer, self._contents, (main.schema, detail.schema)))
        for writer, rows in zip(self._writers, (main, detail), strict=True):
            writer.write_table(rows)
            self._rows += len(rows)

    def finish(self) -> Shard:
        main, detail = self._writers
        detail.close()
        detail_bytes = self._contents[1].getvalue().to_pybytes()
        main.add_key_value_metadata({DETAIL_CHECKSUM: b"%d" % zlib.crc32(detail_bytes)})
        main.close()
        main_bytes = self._contents[0].getvalue().to_pybytes()
        return Shard(self._kind, self._has_failed, main_bytes, detail_bytes, self._rows)


def _writer(content: pa.BufferOutputStream, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        content,
        schema,
        compression="zstd",
        write_page_checksum=True,
        write_statistics=False,
        store_schema=False,  # so that text is read as text, however it was held
    )


def merged(shards: Sequence[Shard]) -> Shard | None:
    """Join shards that have the same columns. Return None if one is damaged."""
    try:
        main = _decoded(shard.main for shard in shards)
        detail = _decoded(shard.detail for shard in shards)
    except (OSError, UnicodeError, pa.ArrowException):
        return None
    return _encoded(shards[0], main, detail)


def pairs_before(shard: Shard, number: int) -> Shard:
    """Return the shard without the pairs of this number and later ones."""
    frames = (_decoded([content]) for content in (shard.main, shard.detail))
    return _encoded(shard, *(rows.filter(pc.less(rows["pair"], number)) for rows in frames))


def _decoded(contents: Iterable[bytes]) -> pa.Table:
    rows = pa.concat_tables(map(_rows_in, map(pa.py_buffer, contents))).combine_chunks()
    rows.validate(full=True)
    return rows


def _rows_in(content: pa.Buffer) -> pa.Table:
    footer = pq.read_metadata(content)
    texts = [field.name for field in footer.schema.to_arrow_schema() if field.type == pa.string()]
    file = pq.ParquetFile(
        content, metadata=footer, read_dictionary=texts, page_checksum_verification=True
    )
    return file.read(use_threads=False).replace_schema_metadata()


def _encoded(like: Shard, main: pa.Table, detail: pa.Table) -> Shard:
    encoder = ShardEncoder(like.kind, like.has_failed)
    encoder.add(main, detail)
    return encoder.finish()
