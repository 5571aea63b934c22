"""What a run folder says about itself: its plan, its code and its machines."""

import hashlib
import platform
import socket
from importlib import metadata
from pathlib import Path
from typing import Any

from analysis.run_format import FORMAT, TABLES
from experiments.config.experiment import Experiment
from experiments.local_ray import usable_cores
from experiments.study import Study
from search.jit.kernels import source_hash

_LIBRARIES = ("plylab", "numba", "numpy", "ray", "hydra-core", "pyarrow", "pandas", "scipy")
#: With `search`, the modules that decide what a trial's rows are.
_TRIAL_MODULES = ("openings.py", "plan.py", "study.py", "trials.py")
#: The types of factors that may be unset in every cell of a run.
_UNSET_TYPES = {
    "time_ms": "float",
    "game_time_ms": "float",
    "game_win_chance": "float",
    "position": "text",
    "positions": "text",
}
_TYPE_NAMES = {bool: "bool", int: "int", float: "float"}


def code_hash() -> str:
    digest = hashlib.sha256(source_hash().encode())
    for name in _TRIAL_MODULES:
        digest.update(Path(__file__).with_name(name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def new_manifest(experiment: Experiment) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "name": experiment.name,
        "description": experiment.description,
        "code": code_hash(),
        "versions": {"python": platform.python_version()}
        | {library: metadata.version(library) for library in _LIBRARIES},
        "machines": [this_machine()],
        "studies": {
            study.name: {
                "kind": study.kind,
                "description": study.description,
                "cells": len(study.cells),
                "trials": study.trial_count,
            }
            for study in experiment.studies
        },
        "factors": {
            kind: _factor_types([study for study in experiment.studies if study.kind == kind])
            for kind in TABLES
        },
    }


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


def _factor_types(studies: list[Study]) -> dict[str, str]:
    seen: dict[str, set[str]] = {}
    for cell in (cell for study in studies for cell in study.cells):
        for name, value in cell.factors.items():
            types = seen.setdefault(name, set())
            if value is not None:
                types.add(_TYPE_NAMES.get(type(value), "text"))
    sections = ["game", "agent", "opponent"]
    names = sorted(seen, key=lambda it: [*sections, it.split("_")[0]].index(it.split("_")[0]))
    return {name: _common_type(name, seen[name]) for name in names}


def _common_type(name: str, types: set[str]) -> str:
    if not types:
        return _UNSET_TYPES.get(name.removeprefix("agent_").removeprefix("opponent_"), "int")
    return types.pop() if len(types) == 1 else "float" if types == {"int", "float"} else "text"
