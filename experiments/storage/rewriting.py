"""Write stored shards again: without some entries' games, or with the columns that a run now has.

As in a merge, the new shard is on the disk before the old one is deleted.
"""

import contextlib
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analysis.runs.encoding import without_runs
from analysis.runs.manifest import Manifest
from analysis.runs.shards import ShardReader
from analysis.runs.trial_ids import id_numbers
from analysis.wording import SIDES
from experiments.formats.shard_bytes import ShardEncoder
from experiments.storage.shard_writer import ShardWriter
from experiments.storage.stored_trials import Stored, TrialIds
from search.settings import PLUGIN_SETTINGS

_PLUGIN_COLUMNS = ["game", *(f"{side}_{name}" for side in SIDES for name in PLUGIN_SETTINGS)]


def rewrite_shards(
    folder: Path, manifest: Manifest, stored: Stored, without: Collection[str] = ()
) -> Stored:
    """Give each shard the manifest's columns, and drop the trials of the plug-ins `without`.

    Other tools take a folder's columns and their types from its first file.
    """
    sound: dict[str, dict[str, TrialIds]] = {}
    with contextlib.closing(ShardWriter(folder)) as writer:
        for kind, shards in stored.sound.items():
            reader, sound[kind] = ShardReader(folder, manifest, kind), dict(shards)
            for name in shards:
                if _needs_rewriting(reader, writer.files(kind, name), without):
                    main, detail = (_rows(reader, frame, name, without) for frame in reader.frames)
                    del sound[kind][name]
                    if not len(main):
                        writer.delete(kind, name)
                        continue
                    (encoder := ShardEncoder(kind, has_failed=False)).add(main, detail)
                    new_name = writer.write_now(encoder.finish(), replacing=[name])
                    sound[kind][new_name] = TrialIds([id_numbers(main["trial"])])
    return Stored(sound, stored.highest, stored.has_troubles)


def _needs_rewriting(reader: ShardReader, files: list[Path], without: Collection[str]) -> bool:
    for file, schema in zip(files, reader.schemas.values(), strict=True):
        if not pq.read_schema(file).equals(schema):
            return True
    columns = [name for name in _PLUGIN_COLUMNS if name in reader.schemas[reader.frames.main].names]
    if not (without and columns):
        return False
    rows = reader.read(reader.frames.main, files[0].name, columns)
    return len(_kept(rows, without)) < len(rows)


def _rows(reader: ShardReader, frame: str, name: str, without: Collection[str]) -> pa.Table:
    schema = reader.schemas[frame]
    columns = map(without_runs, reader.read(frame, name, schema.names).columns)
    return _kept(pa.table(list(columns), schema.names).cast(schema), without)


def _kept(rows: pa.Table, without: Collection[str]) -> pa.Table:
    for column in (name for name in _PLUGIN_COLUMNS if name in rows.column_names):
        is_dropped = pc.is_in(rows[column].cast(pa.string()), pa.array(list(without), pa.string()))
        rows = rows.filter(pc.invert(is_dropped))
    return rows
