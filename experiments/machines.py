"""Describe this machine, and the code and libraries that it has."""

import contextlib
import hashlib
import os
import platform
import re
import socket
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import psutil

from analysis.runs.manifest import MachineEntry
from experiments.progress import note
from search.engines.engine import command_of
from search.jit.kernel_cache import source_hash
from search.plugins.bundles import hash_of
from search.runtime.clock_faults import cpu_tick_ms

#: With `search`, the modules that decide what a trial's rows are.
_TRIAL_MODULES = (
    "planning/cell.py",
    "planning/openings.py",
    "planning/study.py",
    "planning/trial_plan.py",
    "execution/columns.py",
    "execution/move_rows.py",
    "execution/setups.py",
    "execution/trials.py",
    "execution/worker.py",
)
#: plylab uses private names of these libraries.
NEWEST_TESTED = {"numba": (0, 68), "ray": (2, 61)}
_version = cache(metadata.version)
_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_LIBRARIES = ("plylab", "numba", "numpy", "ray", "hydra-core", "pyarrow", "pandas", "scipy")


@cache  # so that a program which runs many sweeps is told once
def note_if_untested(library: str) -> None:
    """Tell the user if this library is newer than any that plylab was tested with."""
    version, newest = metadata.version(library), NEWEST_TESTED[library]
    if tuple(map(int, re.findall("[0-9]+", version)[:2])) > newest:
        note(
            f"note: {library} {version} is newer than those that plylab was tested with; if it "
            f"gives trouble, install {library}=={newest[0]}.{newest[1]}.*"
        )


def library_versions(extras: Iterable[str]) -> dict[str, str]:
    """Return the versions of Python, of the libraries that every run uses, and of these."""
    versions = {}
    for library in (*_LIBRARIES, *extras):
        with contextlib.suppress(metadata.PackageNotFoundError):  # a reproduction needs no Optuna
            versions[library] = metadata.version(library)
    return {"python": platform.python_version(), **versions}


class Needs(NamedTuple):
    """What a run needs of each machine, beside plylab."""

    libraries: tuple[str, ...]
    #: Each engine's command, with the files that it is told of.
    engines: tuple[tuple[str, tuple[str, ...]], ...]


def engine_hashes(needs: Needs) -> dict[str, str]:
    """Return the hash of each engine's program, and of each file that it is told of, by name."""
    hashes = {}
    for command, files in needs.engines:
        hashes[command] = hash_of(Path(command_of(command)[0]))
        hashes |= {file: hash_of(Path(file)) for file in filter(os.path.isfile, files)}
    return hashes


def installation(needs: Needs) -> dict[str, str]:
    """Describe what must be the same on every node of a cluster."""
    versions = {library: _version(library) for library in needs.libraries}
    return {"search code": code_hash(), **versions, **engine_hashes(needs)}


def mismatch(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    """Say how one `installation` differs from another. The text is empty if they are the same."""
    return "; ".join(
        f"{name} is {theirs.get(name, 'missing')[:16]} there and {version[:16]} here"
        for name, version in ours.items()
        if theirs.get(name) != version
    )


@cache
def code_hash() -> str:
    """Return a hash of all of plylab's code that can change a trial's rows."""
    digest = hashlib.sha256(source_hash().encode())
    for name in _TRIAL_MODULES:
        digest.update((Path(__file__).parent / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def usable_cores() -> int:
    """Count the cores of this process's container or SLURM job, or else of the machine."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1, *_slurm("SLURM_CPUS_PER_TASK"), *_slurm("SLURM_CPUS_ON_NODE")]
    for folder in _control_groups("cpu"):
        share = _numbers(folder, "cpu.max") or _numbers(
            folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        limits += [share[0] // share[1]] if share else []
    return max(min(limits), 1)


def usable_memory() -> int:
    """Return the bytes of this process's container or SLURM job, or else of the machine."""
    megabytes = [*_slurm("SLURM_MEM_PER_NODE")]
    megabytes += [each * usable_cores() for each in _slurm("SLURM_MEM_PER_CPU")]
    limits = [psutil.virtual_memory().total, *(size * 2**20 for size in megabytes)]
    for folder in _control_groups("memory"):
        limits += _numbers(folder, "memory.max") or _numbers(folder, "memory.limit_in_bytes")
    return int(min(limits))


def _slurm(variable: str) -> list[int]:
    value = os.environ.get(variable, "")
    return [int(value)] if value.isdecimal() and int(value) else []  # 0 asks for all there is


def _control_groups(controller: str) -> Iterator[Path]:
    """Yield the folder of this process's cgroup and of each one above it, in version 1 or 2."""
    with contextlib.suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                root, inner = _GROUPS / (controllers and controller), Path(group.lstrip("/"))
                yield from (root / folder for folder in [inner, *inner.parents])


def _numbers(folder: Path, *files: str) -> list[int]:
    """Read a limit. It is empty if there is none, which the files write as `max` or -1."""
    try:
        words = [word for file in files for word in (folder / file).read_text().split()]
    except OSError:
        return []
    return [int(word) for word in words] if all(map(str.isdecimal, words)) else []


def this_machine() -> MachineEntry:
    """Describe this machine, for a manifest."""
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    machine: MachineEntry = {
        "host": socket.gethostname(),
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": next(models, platform.machine()),
        "cores": usable_cores(),
    }
    if tick := cpu_tick_ms():
        machine["cpu_tick_ms"] = tick
    return machine
