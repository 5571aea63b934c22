"""Turn a config into a run folder, over Ray. The command line is here too."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.sweep import run

__all__ = ["run"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `plylab --help` and the workers start quickly.
    if name == "run":
        from experiments.sweep import run

        return run
    raise AttributeError(f"module 'experiments' has no attribute {name!r}")
