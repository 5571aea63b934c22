"""From a run folder to frames, statistics, claims and a report."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.loading import load_run

__all__ = ["load_run"]


def __getattr__(name: str) -> Any:
    # Imported on first use: workers need only the run format, and pandas is slow to load.
    if name == "load_run":
        from analysis.loading import load_run

        return load_run
    raise AttributeError(f"module 'analysis' has no attribute {name!r}")
