"""Find which trials a run folder holds already."""

import dataclasses
import functools
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.runs.format import DAMAGED, FAILED_SUFFIX, FRAMES, TROUBLES
from analysis.runs.manifest import Manifest
from analysis.runs.shards import ShardReader, shard_names
from analysis.runs.trial_ids import id_numbers


class TrialIds:
    """A set of ids, in eight bytes each."""

    def __init__(self, groups: Iterable[NDArray[np.int64]] = ()) -> None:
        numbers = np.sort(np.concatenate([np.empty(0, np.int64), *groups]))
        self.numbers = numbers[np.append(True, numbers[1:] != numbers[:-1])[: len(numbers)]]

    @classmethod
    def in_several(cls, sets: Iterable["TrialIds"]) -> "TrialIds":
        """Return the ids that more than one of these sets has."""
        numbers = np.sort(np.concatenate([np.empty(0, np.int64), *(ids.numbers for ids in sets)]))
        return cls([numbers[1:][numbers[1:] == numbers[:-1]]])

    def has(self, numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
        if not len(self):
            return np.zeros(len(numbers), bool)
        nearest = self.numbers[np.minimum(self.numbers.searchsorted(numbers), len(self) - 1)]
        return np.asarray(nearest == numbers)

    def overlaps(self, other: "TrialIds") -> bool:
        return bool(other.has(self.numbers).any())

    def is_within(self, other: "TrialIds") -> bool:
        return bool(other.has(self.numbers).all())

    def __len__(self) -> int:
        return len(self.numbers)

    def __contains__(self, trial_id: str) -> bool:
        return bool(self.has(id_numbers([trial_id]))[0])


@dataclasses.dataclass
class Stored:
    """`damaged` and `failed` list the files of the shards whose trials must be run again.

    Their paths start inside the run folder.
    """

    #: By kind and by name, the trials of each of the other shards.
    sound: dict[str, dict[str, TrialIds]] = dataclasses.field(default_factory=dict)
    #: By study, the highest number of a pair or a repeat.
    highest: dict[str, int] = dataclasses.field(default_factory=dict)
    has_troubles: bool = False  # among those trials
    damaged: list[list[Path]] = dataclasses.field(default_factory=list)
    failed: list[list[Path]] = dataclasses.field(default_factory=list)

    @functools.cached_property
    def ids(self) -> TrialIds:
        return TrialIds(ids.numbers for kind in self.sound.values() for ids in kind.values())

    @classmethod
    def joined(cls, parts: Iterable["Stored"]) -> "Stored":
        whole = cls({kind: {} for kind in FRAMES})
        for part in parts:
            for kind, shards in part.sound.items():
                whole.sound[kind] |= shards
            for study, highest in part.highest.items():
                whole.highest[study] = max(whole.highest.get(study, 0), highest)
            whole.has_troubles |= part.has_troubles
            whole.damaged += part.damaged
            whole.failed += part.failed
        return whole


def survey(folder: Path, manifest: Manifest) -> Stored:
    """Test every shard, and change nothing."""
    stored = Stored()
    for kind, frames in FRAMES.items():
        reader, names = ShardReader(folder, manifest, kind), shard_names(folder, kind)
        number, end = ("pair", "ending") if kind == "match" else ("repeat", "stop")
        stored.sound[kind] = {}
        for name, rows in reader.sound_shards(["study", "trial", number, end], with_failed=False):
            stored.sound[kind][name] = TrialIds([id_numbers(rows["trial"])])
            stored.has_troubles |= not set(TROUBLES).isdisjoint(pc.unique(rows[end]).to_pylist())
            studies = rows["study"].cast(pa.string())
            for study in pc.unique(studies).to_pylist():
                highest = pc.max(rows[number].filter(pc.equal(studies, study))).as_py()
                stored.highest[study] = max(stored.highest.get(study, 0), highest)
        failed = [name for name in names if name.endswith(FAILED_SUFFIX)]
        stored.failed += [[Path(frame, name) for frame in frames] for name in failed]
        stored.damaged += [[Path(frame, path.name) for frame in frames] for path in reader.damaged]
    return stored


def clear_for_rerun(folder: Path, stored: Stored) -> None:
    """Remove the failed and damaged shards. The main file goes first, so none is half there."""
    for path in (folder / path for files in stored.failed for path in files):
        path.unlink(missing_ok=True)
    for path in filter(Path.exists, (folder / path for files in stored.damaged for path in files)):
        (folder / DAMAGED).mkdir(exist_ok=True)
        path.replace(folder / DAMAGED / f"{path.parent.name}-{path.name}.bad")
