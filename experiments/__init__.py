"""Turn a config into a run folder, draw a search, or check a student's."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experiments.cli.homework.command import check_algorithm
    from experiments.cli.trees.command import draw_tree
    from experiments.sweep import run

__all__ = ["check_algorithm", "draw_tree", "run"]
_MODULES = {
    "check_algorithm": "experiments.cli.homework.command",
    "draw_tree": "experiments.cli.trees.command",
    "run": "experiments.sweep",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `plylab --help` and the workers start quickly.
    if name in _MODULES:
        return getattr(importlib.import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'experiments' has no attribute {name!r}")
