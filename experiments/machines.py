"""This module describes the machine that it runs on, and the code that it has."""

import contextlib
import hashlib
import os
import platform
import socket
from functools import cache
from pathlib import Path
from typing import Any

from search.jit.kernels import source_hash

#: With `search`, the modules that decide what a trial's rows are.
_TRIAL_MODULES = (
    "planning/openings.py",
    "planning/study.py",
    "planning/trial_plan.py",
    "execution/worker.py",
)


@cache
def code_hash() -> str:
    digest = hashlib.sha256(source_hash().encode())
    for name in _TRIAL_MODULES:
        digest.update((Path(__file__).parent / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with contextlib.suppress(OSError, ValueError):  # a container's share; "max" if it has none
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores or 1, int(quota) // int(period))
    return max(cores or 1, 1)


def this_machine() -> dict[str, Any]:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "host": socket.gethostname(),
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": next(models, platform.machine()),
        "cores": usable_cores(),
    }
