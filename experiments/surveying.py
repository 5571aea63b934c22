"""Have workers test a large run's shards. They are sent the bytes, since they share no disk."""

import contextlib
import functools
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from analysis.runs.format import FRAMES
from analysis.runs.manifest import Manifest
from analysis.runs.shards import shard_names
from experiments.execution.executors import Executor, InProcess
from experiments.execution.jobs import Chores, Job
from experiments.storage.stored_trials import Stored, survey

#: A job is sent about so many bytes. A run of no more than a few such is surveyed here.
BYTES_A_JOB, _FEW_JOBS = 10 * 2**20, 4


def survey_on(workers: Executor, folder: Path, manifest: Manifest) -> Stored:
    """Return what `survey` would."""
    by_job, size = defaultdict[int, list[Path]](list), 0
    for kind, frames in FRAMES.items():
        for name in shard_names(folder, kind):
            paths = [Path(frame, name) for frame in frames]
            size += sum(_size(folder / path) for path in paths)
            by_job[size // BYTES_A_JOB] += paths
    jobs = list(by_job.values())
    if isinstance(workers, InProcess) or len(jobs) <= _FEW_JOBS:
        return survey(folder, manifest)
    chores, parts = Chores(), list[Stored]()

    def next_job() -> Job | None:
        if not (lost := chores.take()) and jobs:  # its files are read only now
            files = {path: _content(folder / path) for path in jobs.pop()}
            chores.add(
                "the stored shards", functools.partial(_survey_of, files, manifest), parts.append
            )
        return lost or chores.take()

    list(workers.run(next_job))
    return Stored.joined(parts)


def _survey_of(files: Mapping[Path, bytes], manifest: Manifest) -> Stored:
    with tempfile.TemporaryDirectory(prefix="plylab-") as scratch:
        for path, content in files.items():
            (scratch / path.parent).mkdir(exist_ok=True)
            (scratch / path).write_bytes(content)
        return survey(Path(scratch), manifest)


def _size(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.stat().st_size
    return 0


def _content(path: Path) -> bytes:
    """A file that cannot be read is sent empty, and so is found to be damaged."""
    with contextlib.suppress(OSError):
        return path.read_bytes()
    return b""
