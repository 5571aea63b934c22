"""Find which trials a run folder holds already."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from analysis.runs.format import DAMAGED, FAILED_SUFFIX, FRAMES
from analysis.runs.shards import ShardReader, shard_names
from analysis.stats.pairs import ScoredPair
from analysis.traits import Traits
from experiments.planning.study import Study
from experiments.planning.trial_sources import DoneBefore


class TrialIds:
    """A set of ids, in eight bytes each."""

    def __init__(self, groups: Iterable[Iterable[str]] = ()) -> None:
        arrays = [
            np.array([int(trial_id, 16) for trial_id in group], np.uint64) for group in groups
        ]
        self._sorted = np.unique(np.concatenate([np.empty(0, np.uint64), *arrays]))

    @classmethod
    def in_several(cls, sets: Iterable["TrialIds"]) -> "TrialIds":
        """Return the ids that more than one of these sets has."""
        found = cls()
        numbers = np.sort(np.concatenate([found._sorted, *(own._sorted for own in sets)]))
        found._sorted = np.unique(numbers[1:][numbers[1:] == numbers[:-1]])
        return found

    def overlaps(self, other: "TrialIds") -> bool:
        return bool(np.isin(self._sorted, other._sorted, kind="sort").any())

    def is_within(self, other: "TrialIds") -> bool:
        return bool(np.isin(self._sorted, other._sorted, kind="sort").all())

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
    """Read every shard in full, and change nothing."""
    stored = Stored()

    def sound_ids() -> Iterable[list[str]]:
        for kind, frames in FRAMES.items():
            reader, names = ShardReader(folder, manifest, kind), shard_names(folder, kind)
            failed = [name for name in names if name.endswith(FAILED_SUFFIX)]
            for _, rows in reader.sound_shards(["trial"], with_failed=False):
                yield rows["trial"].to_pylist()
            stored.failed += [[folder / frame / name for frame in frames] for name in failed]
            stored.damaged += [
                [folder / frame / path.name for frame in frames] for path in reader.damaged
            ]

    stored.ids = TrialIds(sound_ids())
    return stored


def done_before(folder: Path, manifest: Mapping[str, Any], ids: TrialIds) -> DoneBefore:
    """Describe the folder's trials to their sources. Its games are read only if one asks."""

    @functools.cache
    def games() -> Any:
        from analysis.runs.trial_rows import TrialRows  # pandas is slow to import

        return TrialRows(folder, manifest, "match", compact=True).main

    def pairs_of(study: Study) -> Mapping[str, ScoredPair]:
        if not len(ids):
            return {}
        from analysis.stats.matches import pairs_in_order

        return pairs_in_order(games()[games()["study"] == study.name], Traits(manifest["traits"]))

    return DoneBefore(ids, pairs_of)


def clear_for_rerun(folder: Path, stored: Stored) -> None:
    """Remove the failed and damaged shards.

    The main file goes first, so none is ever half there.
    """
    for path in (path for files in stored.failed for path in files):
        path.unlink(missing_ok=True)
    for path in (path for files in stored.damaged for path in files if path.exists()):
        (folder / DAMAGED).mkdir(exist_ok=True)
        path.replace(folder / DAMAGED / f"{path.parent.name}-{path.name}.bad")
