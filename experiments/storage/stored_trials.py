"""Which trials a run folder holds already."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from analysis.runs.format import DAMAGED, FAILED_SUFFIX, TABLES, DamagedShard
from analysis.runs.shards import read_shard, schema_of, shard_names


class TrialIds:
    """A set of ids, in eight bytes each."""

    def __init__(self, groups: Iterable[Iterable[str]] = ()) -> None:
        arrays = [np.array([int(it, 16) for it in group], np.uint64) for group in groups]
        self._sorted = np.unique(np.concatenate([np.empty(0, np.uint64), *arrays]))

    def __len__(self) -> int:
        return len(self._sorted)

    def __contains__(self, trial_id: object) -> bool:
        if not len(self._sorted):
            return False
        number = np.uint64(int(str(trial_id), 16))
        place = self._sorted.searchsorted(number)
        return bool(place < len(self._sorted) and self._sorted[place] == number)


@dataclasses.dataclass
class Stored:
    """`damaged` and `failed` list the files of the shards whose trials must be run again."""

    ids: TrialIds = dataclasses.field(default_factory=TrialIds)
    damaged: list[list[Path]] = dataclasses.field(default_factory=list)
    failed: list[list[Path]] = dataclasses.field(default_factory=list)


def survey(folder: Path, manifest: Mapping[str, Any]) -> Stored:
    """Reads every shard in full, since damage may lie anywhere, and changes nothing."""
    stored = Stored()

    def sound_shards() -> Iterable[list[str]]:
        for kind, tables in TABLES.items():
            for name in shard_names(folder, kind):
                files = [folder / table / name for table in tables]
                if name.endswith(FAILED_SUFFIX):
                    stored.failed.append(files)
                    continue
                try:
                    main, _ = (read_shard(it, schema_of(it.parent.name, manifest)) for it in files)
                except DamagedShard:
                    stored.damaged.append(files)
                else:
                    yield main["trial"].to_pylist()

    stored.ids = TrialIds(sound_shards())
    return stored


def clear_for_rerun(folder: Path, stored: Stored) -> None:
    """The main file goes first, so a shard is never half there."""
    for path in (path for files in stored.failed for path in files):
        path.unlink(missing_ok=True)
    for path in (path for files in stored.damaged for path in files if path.exists()):
        (folder / DAMAGED).mkdir(exist_ok=True)
        path.replace(folder / DAMAGED / f"{path.parent.name}-{path.name}.bad")
